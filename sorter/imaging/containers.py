"""Tells a video's container by its first bytes."""

import re
from enum import Enum

from sorter.imaging import boxes, chunks, signatures, tiff

_ASF_START = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
# HEIF, AVIF and CR3 are made of the same boxes as a video.
_PICTURE_BRAND = re.compile(rb"mif\d|msf1|hei[cxms]|hev[cxms]|avi[fs]|crx ")
_PACKETS_CHECKED = 4


class Container(Enum):
    """The values are FFmpeg's names for their readers."""

    QUICKTIME = "mov"
    MATROSKA = "matroska"
    AVI = "avi"
    ASF = "asf"
    FLV = "flv"
    MPEG_TRANSPORT = "mpegts"
    MPEG_PROGRAM = "mpeg"
    MPEG_BARE = "mpegvideo"


_STARTS = {
    b"\x1a\x45\xdf\xa3": Container.MATROSKA,
    _ASF_START: Container.ASF,
    b"FLV\1": Container.FLV,
    b"\0\0\1\xba": Container.MPEG_PROGRAM,
    b"\0\0\1\xb3": Container.MPEG_BARE,
}


def container_of(head: bytes) -> Container | None:
    """None for all that is no video, such as a picture or a playlist."""
    if head.startswith(chunks.JPEG_START):
        return None
    if signatures.has_brands(head):
        is_picture = _PICTURE_BRAND.search(head, 8, int.from_bytes(head[:4]))
        return None if is_picture else Container.QUICKTIME
    if head[4:8] in boxes.FIRST_KINDS:
        return Container.QUICKTIME
    if head.startswith(chunks.RIFF_START):
        return Container.AVI if head.startswith(b"AVI ", 8) else None
    for start, container in _STARTS.items():
        if head.startswith(start):
            return container
    return Container.MPEG_TRANSPORT if _has_packets(head) else None


def _has_packets(head: bytes) -> bool:
    """Each packet of a transport stream begins with a G. Camcorders put four bytes before it."""
    if head.startswith((b"GIF8", b"BM", *tiff.STARTS)):  # A flat colour may be all Gs.
        return False
    return any(marks.startswith(b"G" * _PACKETS_CHECKED) for marks in (head[::188], head[4::192]))
