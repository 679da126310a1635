"""Canon's oldest RAW format: a heap of heaps, each of which ends with the offset of its table."""

import io
import struct
from datetime import datetime

from sorter.imaging import tiff, times
from sorter.imaging.content import Content
from sorter.imaging.files import Seekable, read_at

_PROPERTIES, _TIME = 0x300A, 0x180E
_FOOTER_BYTES = 64


def taken_at(file: Seekable) -> datetime | None:
    order = tiff.byte_order(read_at(file, 0, 2))

    def number(code: str, at: int) -> int:
        return int(struct.unpack(order + code, read_at(file, at, struct.calcsize(code)))[0])

    start, end = number("I", 2), file.seek(0, io.SEEK_END)
    for wanted in (_PROPERTIES, _TIME):
        table = start + number("I", end - 4)
        entries = struct.iter_unpack(order + "HII", file.read(10 * number("H", table)))
        size, offset = {tag: place for tag, *place in entries}[wanted]
        start, end = start + offset, start + offset + size
    return times.counted(number("I", start), times.UNIX_EPOCH)  # It counts in local time.


def ends_in_its_table(content: Content) -> bool:
    """A CRW ends with a count, ten bytes an entry, and the offset of that count from its header."""
    order = tiff.byte_order(content[:2])
    try:
        header_size, offset = struct.unpack(order + "II", content[2:6] + content[-4:])
        (count,) = struct.unpack(order + "H", read_at(content, header_size + offset, 2))
    except struct.error:
        return False
    spare_bytes: int = len(content) - (header_size + offset + 2 + 10 * count + 4)
    # Canon's editor and exiftool put a trailer after the entries, and repeat the offset.
    has_trailer = content[-_FOOTER_BYTES:].startswith(b"CANON OPTIONAL DATA")
    return offset > 0 and spare_bytes >= 0 and (spare_bytes < 16 or has_trailer)
