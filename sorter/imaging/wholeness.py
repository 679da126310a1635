"""Tells a whole file from part of one by its structure, without decoding a picture."""

import contextlib
import struct

from sorter.imaging import boxes, chunks, crw, signatures, tiff, video_wholeness
from sorter.imaging.containers import container_of
from sorter.imaging.content import Content
from sorter.imaging.disk import opened
from sorter.imaging.files import Seekable
from sorter.imaging.items import Items
from sorter.imaging.jpeg import Jpeg
from sorter.imaging.limits import EMPTY, INCOMPLETE, MAX_BYTES, UnreadableError

_WEBP_PICTURE_CHUNKS = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
_UNKNOWN_WAV_SIZES = (0, 0x7FFFFFFF, 0xFFFFFFFF)
_PANASONIC_STRIP = (0x118, 279)
_MAX_PADDING_BYTES = 4096


def check_undecoded(path: str) -> bool:
    """Check a RAW, video or sidecar by its structure. Returns whether it may be unfinished."""
    with opened(path) as file:
        if not (head := file.head()):
            raise UnreadableError(EMPTY)
        cut_short = False
        maybe_unfinished = head.startswith(bytes(16)) or file.ends_in_hole()
        if container := container_of(head):
            maybe_unfinished = video_wholeness.check(file, container)
        elif head[4:8] in boxes.FIRST_KINDS:
            cut_short = _are_boxes_cut_short(file)
            maybe_unfinished = boxes.video_looks_unfinished(file)
        elif head.startswith(tiff.STARTS) or signatures.is_raw(head):
            cut_short = is_cut_short(file.part(0, MAX_BYTES))
        elif head.startswith(chunks.JPEG_START):
            maybe_unfinished = Jpeg(file.part(0, MAX_BYTES)).maybe_unfinished
        elif signatures.is_wav(head):
            maybe_unfinished = _check_wav(file, len(file)) or maybe_unfinished
    if cut_short:
        raise UnreadableError(INCOMPLETE)
    return maybe_unfinished


def is_cut_short(content: Content) -> bool:
    """For any format but JPEG, whose reader has its own checks."""
    head = content.head()
    if content.ends_in_hole() and _would_paint_zeros(content):
        return True
    if signatures.is_webp(head):
        return 8 + int.from_bytes(head[4:8], "little") > len(content)
    if head.startswith(tiff.STARTS):
        return tiff.is_cut_short(content)
    if signatures.has_brands(head) or signatures.is_boxed_jxl(head):
        return _are_boxes_cut_short(content)
    return signatures.is_raw(head) and _is_raw_cut_short(content)


def _are_boxes_cut_short(content: Content) -> bool:
    """A CR3 that stops among its previews has no sensor data to overrun the file."""
    lacks_sensor_data = signatures.is_cr3(content.head()) and not boxes.find(content, b"mdat")
    return lacks_sensor_data or boxes.is_cut_short(content)


def _would_paint_zeros(content: Content) -> bool:
    """Some decoders make pixels of zeros, which no encoder leaves at the end of a picture.

    If anything is written after the picture, the zeros belong to that, as padding in EXIF does.
    """
    head, size = content.head(), len(content)
    if signatures.is_webp(head):
        ends = [box.end for box in chunks.riff_chunks(content) if box.kind in _WEBP_PICTURE_CHUNKS]
    elif head.startswith(signatures.JXL):
        ends = [box.end for box in boxes.children(content) if box.kind in boxes.JXL_PICTURE]
    elif signatures.is_avif(head):
        ends = _avif_picture_ends(content)
    else:
        return False
    return len(content.whole().rstrip(b"\0")) <= max(ends, default=size)


def _avif_picture_ends(file: Seekable) -> list[int]:
    meta = boxes.find(file, b"meta")
    # An animation's items cover only its first frame.
    if meta and not boxes.find(file, b"moov"):
        with contextlib.suppress(LookupError):
            return [end for _, end in Items(file, meta).extents(b"av01")]
    return []


def _is_raw_cut_short(content: Content) -> bool:
    head = content.head()
    if head.startswith(signatures.RAF):
        return int.from_bytes(head[100:104]) + int.from_bytes(head[104:108]) > len(content)
    if head.startswith(signatures.X3F):  # Its last four bytes point to its directory.
        directory = int.from_bytes(content[-4:], "little")
        return content[directory : directory + 4] != b"SECd"
    if signatures.is_crw(head):
        return not crw.ends_in_its_table(content)
    if content.at_rest and head.startswith(tiff.ORF_RW2_STARTS) and _ends_with_its_strips(content):
        return False
    from sorter.imaging.raw import runs_out  # The rest do not tell how long they should be.

    return runs_out(content.whole())


def _ends_with_its_strips(content: Content) -> bool:
    """The length that an ORF or RW2 states may be wrong, but not by chance that of the file."""
    with contextlib.suppress(struct.error):
        first = tiff.Directory.first(content)
        ends = [
            end for tags in (tiff.STRIPS, _PANASONIC_STRIP) for _, end in first.extents(tags)[-1:]
        ]
        is_accounted_for = any(0 <= len(content) - end < _MAX_PADDING_BYTES for end in ends)
        return is_accounted_for and not content.ends_in_hole()
    return False


def _check_wav(file: Seekable, size: int) -> bool:
    """Returns whether it may be unfinished: a recorder fills in the length last, if ever."""
    sound = boxes.first_of_kind(chunks.riff_chunks(file), b"data")
    if not sound or sound.end - sound.start in _UNKNOWN_WAV_SIZES:
        return True
    if sound.end > size:
        raise UnreadableError(INCOMPLETE)
    return False
