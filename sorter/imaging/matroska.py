"""The elements that MKV and WebM files are made of."""

import io
from collections.abc import Iterator

from sorter.imaging.boxes import Box, first_of_kind
from sorter.imaging.files import Seekable, read_at

SEGMENT, INFO, CLUSTER = b"\x18\x53\x80\x67", b"\x15\x49\xa9\x66", b"\x1f\x43\xb6\x75"
UNKNOWN_END = 1 << 62
"""Where an element ends if it was written as a stream, with no going back to give its size."""


def elements(file: Seekable, parent: Box | None = None) -> Iterator[Box]:
    """Those in `parent`, or else at the top of the file. The last may claim to reach past it."""
    size = file.seek(0, io.SEEK_END)
    at, end = (parent.start, min(parent.end, size)) if parent else (0, size)
    while at < end:
        header = read_at(file, at, 12).ljust(12, b"\0")
        if (kind_bytes := _width(header[0])) > 4 or (size_bytes := _width(header[kind_bytes])) > 8:
            return
        all_ones = (1 << 7 * size_bytes) - 1
        length = int.from_bytes(header[kind_bytes : kind_bytes + size_bytes]) & all_ones
        start = at + kind_bytes + size_bytes
        at = UNKNOWN_END if length == all_ones else start + length
        yield Box(header[:kind_bytes], start, at)


def segment(file: Seekable) -> Box | None:
    """The element that holds all of the video."""
    return first_of_kind(elements(file), SEGMENT)


def info(file: Seekable) -> dict[bytes, Box]:
    """The elements that describe the video as a whole, by kind."""
    for element in elements(file, whole) if (whole := segment(file)) else ():
        if element.kind == INFO:
            return {it.kind: it for it in elements(file, element)}
        if element.kind == CLUSTER:
            break
    return {}


def _width(first_byte: int) -> int:
    """A number's leading zeros tell how many more bytes it has."""
    return 9 - first_byte.bit_length()
