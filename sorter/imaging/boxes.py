"""The box structure that HEIF, AVIF, CR3, JPEG XL and video files share."""

import io
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sorter.imaging.files import Seekable, read_at
from sorter.imaging.limits import HOLE

FIRST_KINDS = (b"ftyp", b"wide", b"mdat", b"moov", b"free", b"skip", b"pnot")
"""What a file of boxes begins with. Old QuickTime has no `ftyp`."""
JXL_PICTURE = (b"jxlc", b"jxlp")
_ESSENTIAL = (b"meta", b"moov", b"mdat", *JXL_PICTURE)


class Box(NamedTuple):
    kind: bytes
    start: int
    """Where the content begins, after the header."""
    end: int


def boxes(file: Seekable, start: int, end: int) -> Iterator[Box]:
    """The boxes between two offsets. The last may claim to reach past `end`."""
    while start + 8 <= end:
        header = read_at(file, start, 16).ljust(16, b"\0")
        size, kind, long_size = struct.unpack(">I4sQ", header)
        content = start + (16 if size == 1 else 8)
        size = long_size if size == 1 else size or end - start
        if start + size < content:
            return
        yield Box(kind, content, start + size)
        start += size


def of_kind(listed: Iterable[Box], *kinds: bytes) -> Iterator[Box]:
    return (box for box in listed if box.kind in kinds)


def first_of_kind(listed: Iterable[Box], *kinds: bytes) -> Box | None:
    return next(of_kind(listed, *kinds), None)


def find(file: Seekable, kind: bytes, parent: Box | None = None) -> Box | None:
    """The first box of a kind, in `parent` or else at the top of the file."""
    return first_of_kind(children(file, parent), kind)


def descend(file: Seekable, parent: Box | None, *kinds: bytes) -> Box | None:
    """The box at the end of a path of kinds, each inside the one before."""
    for kind in kinds:
        if not (parent := find(file, kind, parent)):
            break
    return parent


def content(file: Seekable, box: Box | None) -> bytes:
    """Empty for a box that was not found."""
    return read_at(file, box.start, box.end - box.start) if box else b""


def find_uuid(file: Seekable, uuid: bytes, parent: Box | None = None) -> Box | None:
    """Like `find`, for a maker's own box. Its content begins after the identifier."""
    for box in children(file, parent):
        if box.kind == b"uuid" and read_at(file, box.start, len(uuid)) == uuid:
            return box._replace(start=box.start + len(uuid))
    return None


def children(file: Seekable, parent: Box | None = None) -> Iterator[Box]:
    """The boxes in `parent`, or else at the top of the file."""
    start, end = (parent.start, parent.end) if parent else (0, file.seek(0, io.SEEK_END))
    return boxes(file, start, end)


def is_cut_short(file: Seekable, start: int = 0) -> bool:
    """Whether a box that matters overruns the file. Some phones append what is no box."""
    end = file.seek(0, io.SEEK_END)
    return any(box.kind in _ESSENTIAL and box.end > end for box in boxes(file, start, end))


def video_looks_unfinished(file: Seekable, start: int = 0) -> bool:
    """Whether a video has media without an index, or the reverse, or ends in unwritten space."""
    end = file.seek(0, io.SEEK_END)
    kinds = {box.kind for box in boxes(file, start, end)}
    tail = read_at(file, max(0, end - len(HOLE)), len(HOLE))
    return (b"mdat" in kinds) != (b"moov" in kinds) or tail == HOLE
