"""When a video was taken and how long it runs, for the containers other than MOV and MP4."""

import re
import struct
from datetime import datetime

from sorter.imaging import boxes, matroska, times
from sorter.imaging.containers import Container
from sorter.imaging.files import Seekable, read_at
from sorter.naming.dates import local_by_name

Facts = tuple[datetime | None, float | None]
"""The local time, and the length in seconds."""

_HEAD_BYTES = 64 << 10
_MATROSKA_DATE, _MATROSKA_LENGTH, _MATROSKA_UNIT = b"\x44\x61", b"\x44\x89", b"\x2a\xd7\xb1"
_MATROSKA_EPOCH, _ASF_EPOCH = datetime(2001, 1, 1), datetime(1601, 1, 1)
ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
# After the count of tags: the zone, century, year and month; then the day and the time.
_AVCHD_TIME = re.compile(rb"MDPM.\x18.(...)\x19(....)", re.DOTALL)
_EXIF_TIME = re.compile(rb"\d{4}:\d\d:\d\d \d\d:\d\d:\d\d")


def facts(file: Seekable, container: Container, name: str) -> Facts:
    match container:
        case Container.MATROSKA:
            return _localised(_of_matroska(file), name)
        case Container.ASF:
            return _localised(_of_asf(read_at(file, 0, _HEAD_BYTES)), name)
        case Container.AVI:
            return _of_avi(read_at(file, 0, _HEAD_BYTES))
        case Container.MPEG_TRANSPORT:
            return _of_avchd(read_at(file, 0, _HEAD_BYTES)), None
    return None, None


def _localised(in_utc: Facts, name: str) -> Facts:
    utc, seconds = in_utc
    return utc and (local_by_name(utc, name, seconds or 0) or utc), seconds


def _of_matroska(file: Seekable) -> Facts:
    info = matroska.info(file)
    date, length, unit = (
        boxes.content(file, info.get(kind))
        for kind in (_MATROSKA_DATE, _MATROSKA_LENGTH, _MATROSKA_UNIT)
    )
    seconds = None
    if len(length) in (4, 8):
        (units,) = struct.unpack(">f" if len(length) == 4 else ">d", length)
        seconds = units * (int.from_bytes(unit) or 10**6) / 10**9
    utc = times.counted(int.from_bytes(date, signed=True) // 10**9, _MATROSKA_EPOCH)
    return utc, seconds if seconds and 0 < seconds < 10**7 else None


def _of_asf(head: bytes) -> Facts:
    """It counts in tenths of a microsecond, but the lead-in in milliseconds."""
    properties = head.index(ASF_PROPERTIES)
    created, length, lead_in = struct.unpack_from("<Q8xQ8xQ", head, properties + 48)
    seconds = length / 10**7 - lead_in / 1000
    return times.counted(created // 10**7, _ASF_EPOCH), seconds if seconds > 0 else None


def _of_avi(head: bytes) -> Facts:
    """Cameras write local time, in a chunk of its own or among EXIF in the stream's data."""
    headers = head.partition(b"movi")[0]

    def chunk(kind: bytes) -> bytes:
        rest = headers.partition(kind)[2]
        return rest[4 : 4 + int.from_bytes(rest[:4], "little")]

    texts = (chunk(b"IDIT"), *_EXIF_TIME.findall(headers), chunk(b"ICRD"))
    microseconds_a_frame, frames = struct.unpack_from("<I12xI", chunk(b"avih"))
    taken_at = next(filter(None, map(times.parsed, texts)), None)
    return taken_at, microseconds_a_frame * frames / 10**6 or None


def _of_avchd(head: bytes) -> datetime | None:
    """Camcorders put local time in the video stream, two decimal digits a byte."""
    # H.264 breaks up each run of zeros with a 3.
    found = _AVCHD_TIME.search(head.replace(b"\0\0\3", b"\0\0"))
    if not found:
        return None
    digits = (found[1] + found[2]).hex()
    return times.parsed(f"{digits[:8]} {digits[8:]}".encode())
