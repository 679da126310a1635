"""Where the common kinds of RAW keep their previews. LibRaw would hand over only the largest."""

import contextlib
import functools
import struct
from collections.abc import Iterator

import numpy as np

from sorter.imaging import boxes, chunks, exif, signatures, tiff
from sorter.imaging.content import Content, Extent
from sorter.imaging.jpeg import Jpeg, preview_source
from sorter.imaging.jpeg_header import Header
from sorter.imaging.limits import UnreadableError
from sorter.imaging.pixels import Pixels
from sorter.imaging.previews import AMPLE_SIDE, PreviewSource

_PANASONIC_PREVIEW = 0x2E
_PICTURE_OR_REDUCED_PICTURE = (0, 1)
_UNCOMPRESSED, _JPEG_COMPRESSIONS = 1, (6, 7)
_UNSTATED, _RGB, _YCBCR = 0, 2, 6
_MAX_BITMAP_BYTES = 1 << 20
_CR3_PREVIEW_UUID = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16")
# Both boxes begin with fields that give the size of the JPEG that follows.
_CR3_FIELDS_BYTES = 16


def largest_preview(content: Content) -> Jpeg | None:
    """It stands for the picture, with the others as its thumbnails. None unless it is ample."""
    with contextlib.suppress(struct.error, LookupError):
        orientation, jpegs, bitmaps = _listed(content)
        jpegs = sorted(set(jpegs), key=lambda extent: extent[1] - extent[0])
        while jpegs:
            part = content.part(*jpegs.pop())
            smaller = [*bitmaps, *(preview_source(content, extent) for extent in jpegs)]
            with contextlib.suppress(UnreadableError):
                if _is_ample(part):
                    return Jpeg(part, orientation, smaller)
    return None


def _is_ample(jpeg: Content) -> bool:
    """A JPEG that is neither sequential nor progressive is sensor data."""
    if jpeg[:3] != chunks.JPEG_START:
        return False
    header = Header(jpeg)
    is_picture = header.is_sequential or header.is_progressive
    return is_picture and min(header.width, header.height) >= AMPLE_SIDE


def _listed(content: Content) -> tuple[int, list[Extent], list[PreviewSource]]:
    """The RAW's orientation, its JPEG previews, and its uncompressed ones."""
    head = content.head()
    if head.startswith(signatures.RAF):
        start, length = struct.unpack_from(">II", head, exif.RAF_PREVIEW_OFFSET)
        return 1, [(start, start + length)], []
    if signatures.is_cr3(head):
        tags = exif.canon_box(content, b"CMT1")
        orientation = tags and tiff.Directory.first(content, tags.start).number(tiff.ORIENTATION)
        return orientation or 1, list(_in_cr3(content)), []
    if head.startswith(tiff.READABLE_STARTS):
        directories = list(tiff.directories(content))
        if _is_from_a_sensor(head, directories):
            jpegs = [extent for directory in directories for extent in _jpegs(directory)]
            bitmaps = [
                functools.partial(_bitmap, content, it) for it in directories if _is_bitmap(it)
            ]
            return directories[0].number(tiff.ORIENTATION, 1), jpegs, [*bitmaps]
    return 1, [], []


def _is_from_a_sensor(head: bytes, directories: list[tiff.Directory]) -> bool:
    """An ordinary TIFF may have previews too, but its own picture can be read."""
    return (
        signatures.is_raw(head)
        or signatures.is_cr2(head)
        or any(it.number(tiff.PHOTOMETRIC) in tiff.SENSOR_DATA for it in directories)
    )


def _in_cr3(content: Content) -> Iterator[Extent]:
    holder = boxes.find_uuid(content, _CR3_PREVIEW_UUID)
    preview = holder and boxes.find(content, b"PRVW", holder._replace(start=holder.start + 8))
    for box in (exif.canon_box(content, b"THMB"), preview):
        if box:
            yield box.start + _CR3_FIELDS_BYTES, box.end


def _jpegs(directory: tiff.Directory) -> Iterator[Extent]:
    """Masks, depth maps and gain maps are of other kinds, or in other colours."""
    if _PANASONIC_PREVIEW in directory:
        start = directory.position(_PANASONIC_PREVIEW)
        yield start, start + directory.count(_PANASONIC_PREVIEW)
    if directory.number(tiff.SUBFILE_KIND) not in _PICTURE_OR_REDUCED_PICTURE:
        return
    yield from directory.extents(tiff.JPEG)
    is_jpeg = directory.number(tiff.COMPRESSION) in _JPEG_COMPRESSIONS
    is_in_colour = directory.number(tiff.PHOTOMETRIC) in (_UNSTATED, _RGB, _YCBCR)
    if is_jpeg and is_in_colour and len(strips := directory.extents(tiff.STRIPS)) == 1:
        yield from strips


def _is_bitmap(directory: tiff.Directory) -> bool:
    return (
        directory.number(tiff.COMPRESSION) == _UNCOMPRESSED
        and directory.number(tiff.PHOTOMETRIC) == _RGB
        and directory.numbers(tiff.BITS) == (8, 8, 8)
        and directory.number(tiff.PLANES, 1) == 1
        and 0 < 3 * directory.number(tiff.WIDTH) * directory.number(tiff.HEIGHT) < _MAX_BITMAP_BYTES
    )


def _bitmap(content: Content, directory: tiff.Directory, _side: int) -> Pixels:
    width, height = directory.number(tiff.WIDTH), directory.number(tiff.HEIGHT)
    data = b"".join(content[start:end] for start, end in directory.extents(tiff.STRIPS))
    if len(data) != 3 * width * height:
        raise UnreadableError("the preview is damaged")
    return np.frombuffer(data, np.uint8).reshape(height, width, 3)
