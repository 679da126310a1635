"""When a MOV or MP4 video was taken. Its header is in UTC, so each maker adds a local time."""

import io
import re
import struct
from collections.abc import Iterator
from datetime import datetime, timedelta

from sorter.imaging import boxes, chunks, exif, quicktime, times, xmp
from sorter.imaging.boxes import Box
from sorter.imaging.files import Seekable, read_at, unless_damaged
from sorter.naming.dates import local_by_name, zone_between

_APPLE_TIME = b"com.apple.quicktime.creationdate"
_ZONE_KEYS = (b"com.samsung.android.utc_offset", b"com.android.utc_offset")
_ZONE = re.compile(rb"([-+])(0\d|1[0-4]):?([0-5]\d)")
_IN_UTC = re.compile(rb"(?:Z|\+00:?00)\0*$")
_SONY_TIME = re.compile(rb'<CreationDate value="([^"]+)"')
_NIKON_TIME = 0x12
_THUMBNAIL_HOLDERS = (b"CNTH", b"PANA", b"PENT", b"OLYM", b"TAGS", b"thmb")
_MAKERS_BYTES = 128 << 10


def taken_at(file: Seekable, movie: Box, name: str) -> datetime | None:
    return next(filter(None, _best_first(file, movie, name)), None)


def _best_first(file: Seekable, movie: Box, name: str) -> Iterator[datetime | None]:
    yield times.parsed(unless_damaged(quicktime.key_value, file, movie, _APPLE_TIME) or b"")
    in_xmp = xmp.dates(unless_damaged(xmp.embedded, file) or b"")
    yield in_xmp.taken
    for makers_time in (_of_thumbnail, _of_nikon, _of_sony):
        yield unless_damaged(makers_time, file, movie)
    text = unless_damaged(_date_text, file, movie) or b""
    written = times.parsed(text)
    has_clock = b":" in text[10:]
    if has_clock and not _IN_UTC.search(text):
        yield written
    header = unless_damaged(quicktime.created_utc, file, movie)
    if utc := (written if has_clock else None) or header:
        if (zone := unless_damaged(_stated_zone, file, movie)) is not None:
            yield utc + zone
        if in_xmp.digitized and zone_between(in_xmp.digitized, utc):
            yield in_xmp.digitized
        seconds = unless_damaged(quicktime.seconds, file, movie)
        yield local_by_name(utc, name, seconds or 0) or utc
    yield written or in_xmp.digitized


def _date_text(file: Seekable, movie: Box) -> bytes:
    texts = (quicktime.user_text(file, movie, kind) for kind in (b"IDIT", b"date", b"\xa9day"))
    return next(filter(None, texts), b"") or quicktime.key_value(file, movie, b"date")


def _stated_zone(file: Seekable, movie: Box) -> timedelta | None:
    for key in _ZONE_KEYS:
        if found := _ZONE.match(quicktime.key_value(file, movie, key)):
            zone = timedelta(hours=int(found[2]), minutes=int(found[3]))
            return -zone if found[1] == b"-" else zone
    return None


def _of_thumbnail(file: Seekable, movie: Box) -> datetime | None:
    """Canon, Panasonic and others include a JPEG, with the EXIF that a photo would have."""
    for parent in (boxes.find(file, b"udta", movie), boxes.find_uuid(file, exif.CANON_UUID, movie)):
        for box in boxes.children(file, parent) if parent else ():
            if box.kind in _THUMBNAIL_HOLDERS:
                data = read_at(file, box.start, min(box.end - box.start, _MAKERS_BYTES))
                jpeg = data[max(0, data.find(chunks.JPEG_START)) :]
                if first := exif.first_directory(io.BytesIO(jpeg)):
                    return exif.time(first, exif.TIME_ORIGINAL)
    return None


def _of_nikon(file: Seekable, movie: Box) -> datetime | None:
    """Nikon lists tags, each with a type and a count."""
    data = boxes.content(file, boxes.descend(file, movie, b"udta", b"NCDT", b"NCTG"))
    _, found, rest = data.partition(struct.pack(">IHH", _NIKON_TIME, 2, 20))
    return times.parsed(rest[:20]) if found else None


def _of_sony(file: Seekable, _movie: Box) -> datetime | None:
    found = _SONY_TIME.search(boxes.content(file, boxes.find(file, b"meta")))
    return times.parsed(found[1]) if found else None
