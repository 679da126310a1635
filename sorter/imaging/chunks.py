"""The flat lists that JPEG, PNG and RIFF (WebP, WAV) files are made of."""

import struct
from collections.abc import Iterator

from sorter.imaging.boxes import Box
from sorter.imaging.files import Seekable, read_at

JPEG_START, PNG_START, RIFF_START = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"RIFF"
JPEG_SCAN, _JPEG_APP1 = b"\xff\xda", b"\xff\xe1"
EXIF_PREFIX = b"Exif\0"
"""With one byte of padding, this comes before a JPEG's EXIF. Some writers put it in any format."""
PHOTOSHOP_PREFIX = b"Photoshop 3.0\0"
"""This comes before a JPEG's IPTC."""


def jpeg_segments(file: Seekable, start: int = 0) -> Iterator[Box]:
    """The segments of the JPEG at `start`, up to the header of its first scan."""
    at = start + 2
    while len(header := read_at(file, at, 4)) == 4:
        if header[0] != 0xFF or header[1] in (0x00, 0xFF):  # Decoders skip stray bytes.
            stray, _, _ = read_at(file, at + 1, 256).partition(b"\xff")
            at += 1 + len(stray)
            continue
        segment = Box(header[:2], at + 4, at + 2 + int.from_bytes(header[2:]))
        yield segment
        if segment.kind == JPEG_SCAN:
            return
        at = segment.end


def is_jpeg_exif(file: Seekable, segment: Box) -> bool:
    if segment.kind != _JPEG_APP1:
        return False
    return read_at(file, segment.start, len(EXIF_PREFIX)) == EXIF_PREFIX


def jpeg_application_data(file: Seekable, prefix: bytes) -> bytes:
    """What follows `prefix` in the first segment that begins with it, or nothing."""
    for _, start, end in jpeg_segments(file):
        if read_at(file, start, len(prefix)) == prefix:
            return file.read(max(0, end - start - len(prefix)))
    return b""


def png_chunks(file: Seekable) -> Iterator[Box]:
    """Each chunk's content, without the checksum that follows it."""
    at = len(PNG_START)
    while len(header := read_at(file, at, 8)) == 8:
        size, kind = struct.unpack(">I4s", header)
        if not kind.isalpha():
            return
        yield Box(kind, at + 8, at + 8 + size)
        at += 12 + size


def riff_chunks(file: Seekable) -> Iterator[Box]:
    at = 12
    while len(header := read_at(file, at, 8)) == 8 and any(header):
        kind, size = struct.unpack("<4sI", header)
        yield Box(kind, at + 8, at + 8 + size)
        at += 8 + size + size % 2
