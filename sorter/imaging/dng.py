"""The previews in a DNG that LibRaw does not hand over: above all, those in JPEG XL."""

import contextlib

import numpy as np

from sorter.imaging import chunks, signatures, tiff
from sorter.imaging.content import Content
from sorter.imaging.jpeg import Jpeg
from sorter.imaging.limits import UnreadableError, check_size
from sorter.imaging.photo import Decoded, Photo
from sorter.imaging.pixels import Pixels, upright

_JPEG_OR_JXL = (7, 34892, 52546)
_GREY_RGB_OR_YCBCR = (1, 2, 6)
_AMPLE_SIDE = 512


def is_sensor_data_first(content: Content) -> bool:
    """If so, a TIFF reader would find no picture in the file either."""
    if not content.head().startswith(tiff.STARTS):
        return False
    return tiff.Directory.first(content).number(tiff.PHOTOMETRIC) in tiff.SENSOR_DATA


def preview(content: Content) -> Photo | None:
    """The smallest preview that is ample, or else the largest."""
    if not content.head().startswith(tiff.STARTS):
        return None
    directories = list(tiff.directories(content))
    if tiff.DNG_VERSION not in directories[0]:
        return None
    orientation = directories[0].number(tiff.ORIENTATION, 1)
    for directory in sorted(filter(_is_preview, directories), key=_preference):
        with contextlib.suppress(UnreadableError, RuntimeError, ValueError):
            return Decoded(upright(_assembled(content, directory), orientation))
    return None


def _is_preview(directory: tiff.Directory) -> bool:
    return (
        directory.number(tiff.COMPRESSION) in _JPEG_OR_JXL
        and directory.number(tiff.PHOTOMETRIC) in _GREY_RGB_OR_YCBCR
    )


def _preference(directory: tiff.Directory) -> tuple[bool, int]:
    side = min(directory.number(tiff.WIDTH), directory.number(tiff.HEIGHT))
    return side < _AMPLE_SIDE, abs(side - _AMPLE_SIDE)


def _assembled(content: Content, directory: tiff.Directory) -> Pixels:
    """Each strip or tile is a file of its own."""
    width, height = directory.number(tiff.WIDTH), directory.number(tiff.HEIGHT)
    check_size(width, height)
    extents = directory.extents(tiff.STRIPS) or directory.extents(tiff.TILES)
    pieces = [_piece(content[start:end]).picture(max(width, height)) for start, end in extents]
    across = len(range(0, width, directory.number(tiff.TILE_WIDTH, width)))
    rows = [np.hstack(pieces[first : first + across]) for first in range(0, len(pieces), across)]
    return np.vstack(rows)[:height, :width]


def _piece(data: bytes) -> Photo:
    if data.startswith(chunks.JPEG_START):
        return Jpeg(Content.of(data))
    if data.startswith(signatures.JXL):
        from sorter.imaging.jxl import JpegXl

        return JpegXl(data)
    raise UnreadableError("the preview is damaged")
