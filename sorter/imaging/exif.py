"""Finds the EXIF in each kind of file."""

import contextlib
import struct
from datetime import datetime

from sorter.imaging import boxes, chunks, signatures, tiff, times
from sorter.imaging.files import Seekable, read_at, unless_damaged
from sorter.imaging.items import Items

RAF_PREVIEW_OFFSET = 84
_DETAILS, TIME_ORIGINAL, TIME_DIGITIZED = 0x8769, 0x9003, 0x9004
_MRW_HEAD_BYTES = 1024
CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")


def first_directory(file: Seekable) -> tiff.Directory | None:
    """None if the file has no EXIF. Damage may raise struct.error or LookupError."""
    if (start := _start(file)) is None:
        return None
    if read_at(file, start, len(chunks.EXIF_PREFIX)) == chunks.EXIF_PREFIX:
        start += len(chunks.EXIF_PREFIX) + 1
    return tiff.Directory.first(file, start)


def details(first: tiff.Directory) -> tiff.Directory:
    """The directory that describes the exposure. Some RAW files have it all in their first."""
    offset = unless_damaged(first.number, _DETAILS)
    return (unless_damaged(first.at, offset) if offset else None) or first


def time(first: tiff.Directory, tag: int) -> datetime | None:
    for directory in (details(first), first):
        if when := times.parsed(unless_damaged(directory.text, tag) or b""):
            return when
    return None


def orientation(file: Seekable) -> int:
    """Damaged metadata is common, and no reason to refuse a picture: it counts as upright."""
    with contextlib.suppress(struct.error, LookupError):
        if directory := first_directory(file):
            return directory.number(tiff.ORIENTATION, 1)
    return 1


def canon_box(file: Seekable, kind: bytes) -> boxes.Box | None:
    """A CR3 gives each directory a box of its own, and its thumbnail another."""
    movie = boxes.find(file, b"moov")
    canon = movie and boxes.find_uuid(file, CANON_UUID, movie)
    return canon and boxes.find(file, kind, canon)


def _start(file: Seekable) -> int | None:
    head = read_at(file, 0, 12)
    if head.startswith(chunks.JPEG_START):
        return _in_jpeg(file, 0)
    if head.startswith(tiff.READABLE_STARTS):
        return 0
    if head.startswith(signatures.RAF):
        return _in_jpeg(file, int.from_bytes(read_at(file, RAF_PREVIEW_OFFSET, 4)))
    if head.startswith(signatures.MRW):
        at = read_at(file, 0, _MRW_HEAD_BYTES).find(b"\0TTW")
        return at + 8 if at >= 0 else None
    if head.startswith(chunks.PNG_START):
        return next((box.start for box in chunks.png_chunks(file) if box.kind == b"eXIf"), None)
    if head.startswith(chunks.RIFF_START):
        return next((box.start for box in chunks.riff_chunks(file) if box.kind == b"EXIF"), None)
    if signatures.is_cr3(head):
        dates = canon_box(file, b"CMT2")
        return dates.start if dates else None
    if signatures.is_boxed_jxl(head) and (box := boxes.find(file, b"Exif")):
        return _after_padding(file, box.start)
    if signatures.has_brands(head) and (meta := boxes.find(file, b"meta")):
        extents = Items(file, meta).extents(b"Exif")
        return _after_padding(file, extents[0][0]) if extents else None
    return None


def _in_jpeg(file: Seekable, start: int) -> int | None:
    for segment in chunks.jpeg_segments(file, start):
        if chunks.is_jpeg_exif(file, segment):
            return segment.start
    return None


def _after_padding(file: Seekable, start: int) -> int:
    """In a box, EXIF opens with a count of bytes to skip. Some writers leave that out."""
    count = read_at(file, start, 4)
    return start if count in (*tiff.STARTS, b"Exif") else start + 4 + int.from_bytes(count)
