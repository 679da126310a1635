"""The box structure that HEIF, AVIF, CR3, JPEG XL and video files share."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from sorter.imaging.limits import HOLE

_ESSENTIAL = (b"meta", b"moov", b"mdat", b"jxlc", b"jxlp")


class Box(NamedTuple):
    kind: bytes
    start: int
    """Where the content begins, after the header."""
    end: int


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[Box]:
    """The boxes between two offsets. The last may claim to reach past `end`."""
    while start + 8 <= end:
        file.seek(start)
        header = file.read(16).ljust(16, b"\0")
        size, kind, long_size = struct.unpack(">I4sQ", header)
        content = start + (16 if size == 1 else 8)
        size = long_size if size == 1 else size or end - start
        if start + size < content:
            return
        yield Box(kind, content, start + size)
        start += size


def is_cut_short(file: BinaryIO, start: int = 0) -> bool:
    """Whether a box that matters overruns the file. Some phones append what is no box."""
    end = file.seek(0, io.SEEK_END)
    return any(box.kind in _ESSENTIAL and box.end > end for box in boxes(file, start, end))


def is_ragged_video(file: BinaryIO, start: int = 0) -> bool:
    """Whether a video has media without an index, or the reverse, or ends in unwritten space."""
    end = file.seek(0, io.SEEK_END)
    kinds = {box.kind for box in boxes(file, start, end)}
    file.seek(max(0, end - len(HOLE)))
    return (b"mdat" in kinds) != (b"moov" in kinds) or file.read() == HOLE
