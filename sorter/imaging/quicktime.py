"""What a MOV or MP4 video says about itself."""

import struct
from collections.abc import Iterator
from datetime import datetime

from sorter.imaging import times
from sorter.imaging.boxes import Box, boxes, children, content, descend, find, of_kind
from sorter.imaging.files import Seekable, read_at

_EPOCH = datetime(1904, 1, 1)
_UNKNOWN_LENGTHS = (0, (1 << 32) - 1, (1 << 64) - 1)


def created_utc(file: Seekable, movie: Box) -> datetime | None:
    return times.counted(_header(file, movie)[0], _EPOCH)


def seconds(file: Seekable, movie: Box) -> float | None:
    _, units_a_second, length = _header(file, movie)
    return length / units_a_second if units_a_second and length not in _UNKNOWN_LENGTHS else None


def _header(file: Seekable, movie: Box) -> tuple[int, ...]:
    """When the movie was made, its units a second, and its length in those."""
    fields = content(file, find(file, b"mvhd", movie))
    return struct.unpack_from(">4xQ8xIQ" if fields.startswith(b"\1") else ">4xI4xII", fields)


def tracks(file: Seekable, movie: Box) -> Iterator[Box]:
    return of_kind(children(file, movie), b"trak")


def sample_descriptions(file: Seekable, movie: Box) -> Iterator[bytes]:
    """How each track is coded."""
    for track in tracks(file, movie):
        yield content(file, descend(file, track, b"mdia", b"minf", b"stbl", b"stsd"))


def refers_to_other_files(file: Seekable, movie: Box) -> bool:
    """Whether it is a reference movie, whose tracks have their data elsewhere."""
    tables = (descend(file, it, b"mdia", b"minf", b"dinf", b"dref") for it in tracks(file, movie))
    places = [
        content(file, place)
        for table in filter(None, tables)
        for place in boxes(file, table.start + 8, table.end)
    ]
    # The lowest flag says that the data is in this file. Some writers just leave the name out.
    is_elsewhere = [len(place) > 5 and not place[3] & 1 for place in places]
    return bool(find(file, b"rmra", movie) or (places and all(is_elsewhere)))


def user_text(file: Seekable, movie: Box, kind: bytes) -> bytes:
    """A text such as ©day, or nothing. MOV keeps it in the user data, and MP4 in a list there."""
    if text := content(file, descend(file, movie, b"udta", kind)):
        return text[4:] if text.startswith(b"\0") else text  # Past its length and language.
    meta = descend(file, movie, b"udta", b"meta")
    return _value(file, _past_version(file, meta), kind) if meta else b""


def key_value(file: Seekable, movie: Box, key: bytes) -> bytes:
    """The value of a metadata key, or nothing. Apple keeps them in the movie, FFmpeg deeper."""
    for parent in (movie, find(file, b"udta", movie)):
        meta = parent and find(file, b"meta", parent)
        if meta and (value := _look_up(file, meta, key)):
            return value
    return b""


def _look_up(file: Seekable, meta: Box, key: bytes) -> bytes:
    meta = _past_version(file, meta)
    if keys := find(file, b"keys", meta):
        for number, name in enumerate(boxes(file, keys.start + 8, keys.end), 1):
            if content(file, name) == key:
                return _value(file, meta, number.to_bytes(4))
    return b""


def _past_version(file: Seekable, meta: Box) -> Box:
    """MP4 has a version here, and MOV has none."""
    has_version = read_at(file, meta.start, 4) == bytes(4)
    return meta._replace(start=meta.start + 4) if has_version else meta


def _value(file: Seekable, meta: Box, kind: bytes) -> bytes:
    return content(file, descend(file, meta, b"ilst", kind, b"data"))[8:]  # Past type and locale.
