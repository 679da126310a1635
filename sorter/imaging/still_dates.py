"""When a picture was taken: by its EXIF, or else by what other metadata it has."""

import io
import re
from collections.abc import Iterator
from datetime import datetime

from sorter.imaging import chunks, crw, exif, png_text, signatures, tiff, times, xmp
from sorter.imaging.files import Seekable, read_at, unless_damaged

_IPTC_DATE = re.compile(rb"\x1c\x02\x37\0\x08(\d{8})")
_IPTC_TIME = re.compile(rb"\x1c\x02\x3c\0.(\d{6})", re.DOTALL)
_PNG_TIME = b"Creation Time"


def taken_at(file: Seekable, first: tiff.Directory | None) -> datetime | None:
    """`first` is the first directory of the file's EXIF, if it has any."""
    return next(filter(None, _best_first(file, first)), None)


def _best_first(file: Seekable, first: tiff.Directory | None) -> Iterator[datetime | None]:
    """Each is read only if those before it gave nothing. The time of the last edit is never one."""
    head = read_at(file, 0, 16)
    is_png = head.startswith(chunks.PNG_START)
    if is_png and not first:
        first = unless_damaged(_exif_in_texts, file)
    if first:
        yield exif.time(first, exif.TIME_ORIGINAL)
    if signatures.is_crw(head):
        yield unless_damaged(crw.taken_at, file)
    in_xmp = xmp.dates(unless_damaged(xmp.embedded, file) or b"")
    yield in_xmp.taken
    if head.startswith(chunks.JPEG_START):
        yield unless_damaged(_of_iptc, file)
    if first:
        yield exif.time(first, exif.TIME_DIGITIZED)
    yield in_xmp.digitized
    if is_png:
        yield unless_damaged(lambda: times.parsed(png_text.Texts(file).get(_PNG_TIME)))


def _exif_in_texts(file: Seekable) -> tiff.Directory | None:
    texts = png_text.Texts(file)
    data = texts.profile(b"exif") or texts.profile(b"APP1")
    return exif.first_directory(io.BytesIO(data.removeprefix(chunks.EXIF_PREFIX + b"\0")))


def _of_iptc(file: Seekable) -> datetime | None:
    records = chunks.jpeg_application_data(file, chunks.PHOTOSHOP_PREFIX)
    day, clock = _IPTC_DATE.search(records), _IPTC_TIME.search(records)
    return times.parsed(day[1] + b" " + (clock[1] if clock else b"")) if day else None
