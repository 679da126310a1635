"""The keywords, captions and XMP inside a photo or video. Only headers are read."""

import contextlib
import struct
from dataclasses import dataclass, field

from sorter.filing.keywords import blocks
from sorter.imaging import exif, tiff, xmp
from sorter.imaging.disk import opened
from sorter.imaging.files import LimitedFile, Seekable, read_at, unless_damaged
from sorter.imaging.limits import UnreadableError

_MAX_READ_BYTES = 8 << 20

_IPTC_MARKER, _IPTC_APPLICATION_RECORD = 0x1C, 2
_IPTC_FIELDS = {
    5: "dc:title",
    25: "dc:subject",
    40: "photoshop:Instructions",
    80: "dc:creator",
    85: "photoshop:AuthorsPosition",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    103: "photoshop:TransmissionReference",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
    122: "photoshop:CaptionWriter",
}
_EXIF_FIELDS = {0x010E: "dc:description", 0x013B: "dc:creator", 0x8298: "dc:rights"}
_RATING, _USER_COMMENT, _WINDOWS_KEYWORDS = 0x4746, 0x9286, 0x9C9E


@dataclass
class Embedded:
    packets: list[bytes] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    """From IPTC and then EXIF, under their names in XMP."""
    has_exif_date: bool = False

    def add_packet(self, packet: bytes) -> None:
        if packet and packet not in self.packets:
            self.packets.append(packet)

    def add(self, tag: str, text: str) -> None:
        if text := text.strip("\0 \t\r\n"):
            self.fields.setdefault(tag, []).append(text)


def embedded_in(path: str) -> Embedded:
    """Damage hides only the part that it is in. Raises OSError if the file cannot be read."""
    found = Embedded()
    with contextlib.suppress(UnreadableError), opened(path) as file:
        for read in (_read_xmp, _read_blocks, _read_exif):
            unless_damaged(read, LimitedFile(file, _MAX_READ_BYTES), found)
    return found


def _read_xmp(file: Seekable, found: Embedded) -> None:
    found.add_packet(xmp.embedded(file))


def _read_blocks(file: Seekable, found: Embedded) -> None:
    for kind, data in blocks.in_file(file):
        if kind == "xmp":
            found.add_packet(data)
        elif kind == "iptc":
            _read_iptc(data, found)
        else:
            for word in decoded(data).split(","):
                found.add("dc:subject", word)


def _read_iptc(data: bytes, found: Embedded) -> None:
    at = 0
    while at + 5 <= len(data) and data[at] == _IPTC_MARKER:
        record, number, size = struct.unpack_from(">BBH", data, at + 1)
        at += 5
        if record == _IPTC_APPLICATION_RECORD and number in _IPTC_FIELDS:
            found.add(_IPTC_FIELDS[number], decoded(data[at : at + size]))
        at += size


def _read_exif(file: Seekable, found: Embedded) -> None:
    if not (first := exif.first_directory(file)):
        return
    found.has_exif_date = exif.time(first, exif.TIME_ORIGINAL) is not None
    for word in _value(file, first, _WINDOWS_KEYWORDS).decode("utf-16-le", "ignore").split(";"):
        found.add("dc:subject", word)
    for number, tag in _EXIF_FIELDS.items():
        if number in first:
            found.add(tag, decoded(first.text(number)))
    if rating := first.number(_RATING):
        found.add("xmp:Rating", str(rating))
    details = exif.details(first)
    comment = _value(file, details, _USER_COMMENT)
    if comment.startswith(b"ASCII\0"):
        found.add("exif:UserComment", decoded(comment[8:].partition(b"\0")[0]))
    elif comment.startswith(b"UNICODE\0"):
        encoding = "utf-16-le" if details.order == "<" else "utf-16-be"
        found.add("exif:UserComment", comment[8:].decode(encoding, "ignore"))


def _value(file: Seekable, directory: tiff.Directory, tag: int) -> bytes:
    return read_at(file, directory.position(tag), directory.count(tag))


def decoded(text: bytes) -> str:
    """Writers seldom say which encoding they use, but other text is hardly ever valid UTF-8."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")
