"""What a file tells of being a screenshot, apart from its picture."""

import contextlib
import re
import struct
from enum import StrEnum

from sorter.imaging import boxes, chunks, exif
from sorter.imaging.files import DAMAGE, LimitedFile, Seekable, read_at

_MAX_READ_BYTES, _NOTE_BYTES = 256 << 10, 4096
_DESCRIPTION, _SOFTWARE, _EXPOSURE_TIME, _COMMENT = 270, 305, 33434, 37510
_JPEG_NOTES, _PNG_NOTES = (b"\xff\xe1", b"\xff\xfe"), (b"tEXt", b"iTXt")

# As Android, macOS, Windows, GNOME and KDE name them, in their commoner languages.
_NAME = re.compile(
    r"screen[ _-]?(shot|cap|grab)|bildschirmfoto|capture.d.{1,3}cran|captura.de.(pantalla|tela|ecr)"
    r"|schermata|schermafbeelding|sk.{1,2}rm(bild|avbild)|zrzut.ekranu|снимок.экрана"
    r"|スクリーンショット|截屏|截图|截圖|스크린샷",
    re.IGNORECASE,
)
# A field's whole value, or the tool that wrote the file. A caption may mention a screenshot.
_NOTE = re.compile(
    rb'(^|[\0>"])(screenshot([\0<"]|$)|(gnome|xfce4|mate)-screenshot|greenshot|spectacle\0?$)',
    re.IGNORECASE,
)
_SCREENS = {
    *((1280, 720), (1280, 800), (1280, 1024), (1366, 768), (1440, 900), (1536, 864), (1600, 900)),
    *((1680, 1050), (1920, 1080), (1920, 1200), (2560, 1080), (2560, 1440), (2560, 1600)),
    *((2560, 1664), (2880, 1800), (3024, 1964), (3440, 1440), (3456, 2234), (3840, 2160)),
    *((2048, 1536), (2160, 1620), (2360, 1640), (2388, 1668), (2732, 2048), (5120, 2880)),
}
_PHONE_WIDTHS = {640, 720, 750, 828, 1080, 1125, 1170, 1179, 1206, 1242, 1284, 1290, 1320, 1440}


class Origin(StrEnum):
    """The journal keeps these letters."""

    SCREENSHOT = "S"
    """Its name or its metadata says so."""
    SCREEN_SIZED = "s"
    """A PNG the size of a screen."""
    CAMERA = "c"
    """It records an exposure."""
    UNTOLD = "-"


def origin_of(file: Seekable, name: str) -> Origin:
    """Reads only headers. Damage in them tells nothing."""
    file, notes = LimitedFile(file, _MAX_READ_BYTES), []
    with contextlib.suppress(*DAMAGE):
        if first := exif.first_directory(file):
            details = exif.details(first)
            if _EXPOSURE_TIME in details:
                return Origin.CAMERA
            comment = read_at(file, details.position(_COMMENT), min(details.count(_COMMENT), 64))
            notes += [first.text(_DESCRIPTION), first.text(_SOFTWARE), comment[8:]]
    is_screen_sized = False
    with contextlib.suppress(*DAMAGE):
        is_screen_sized = _is_screen_sized_png(file)
        notes += _notes(file)
    if _NAME.search(name) or any(map(_NOTE.search, notes)):
        return Origin.SCREENSHOT
    return Origin.SCREEN_SIZED if is_screen_sized else Origin.UNTOLD


def _is_screen_sized_png(file: Seekable) -> bool:
    header = read_at(file, 0, 24)
    if not header.startswith(chunks.PNG_START):
        return False
    short, long = sorted(struct.unpack_from(">II", header, 16))
    return (long, short) in _SCREENS or (short in _PHONE_WIDTHS and 1.75 < long / short < 2.4)


def _notes(file: Seekable) -> list[bytes]:
    """The start of each comment, text chunk or XMP packet that comes before the picture."""
    head, notes = read_at(file, 0, 8), []
    if head.startswith(chunks.JPEG_START):
        notes = list(boxes.of_kind(chunks.jpeg_segments(file), *_JPEG_NOTES))
    elif head == chunks.PNG_START:
        for chunk in chunks.png_chunks(file):
            if chunk.kind == b"IDAT":
                break
            if chunk.kind in _PNG_NOTES:
                notes.append(chunk)
    return [read_at(file, note.start, min(note.end - note.start, _NOTE_BYTES)) for note in notes]
