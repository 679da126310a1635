"""TIFF pictures: by Pillow, or by OpenCV where Pillow has no mode, as for colour in floats."""

import functools
import io
import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import TiffImagePlugin as tags

from sorter.imaging import tiff
from sorter.imaging.content import Content
from sorter.imaging.limits import HOLE, UnknownFormatError, UnreadableError, check_size
from sorter.imaging.photo import Photo
from sorter.imaging.pillow_picture import PillowPicture
from sorter.imaging.pixels import Pixels, upright
from sorter.imaging.tones import flattened_samples

_Layout = dict[int, tuple[int, ...]]

_UNREADABLE = "the TIFF is damaged, or of a kind that sorter does not read"
_PIECE_TAGS = (*tiff.STRIPS, *tiff.TILES)
_LAYOUT_TAGS = (
    *_PIECE_TAGS,
    *(tiff.WIDTH, tiff.HEIGHT, tags.ROWSPERSTRIP, tags.TILEWIDTH, tags.TILELENGTH),
    *(tags.BITSPERSAMPLE, tags.SAMPLEFORMAT, tags.SAMPLESPERPIXEL, tags.EXTRASAMPLES),
    *(tags.COMPRESSION, tags.PREDICTOR, tags.PHOTOMETRIC_INTERPRETATION),
)
_UNSIGNED, _FLOAT = 1, 3
_SEPARATE_PLANES, _GREY, _LONG = 2, 1, 4


def open_tiff(content: Content) -> Photo:
    try:
        return PillowPicture(content)
    except UnknownFormatError:
        return _DeepTiff(content.whole())


class _DeepTiff(Photo):
    """OpenCV garbles separate planes and refuses half floats, so it is shown a simpler file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.maybe_unfinished = data.endswith(HOLE)
        self._tags = tags.ImageFileDirectory_v2(data[: 16 if data.startswith(tiff.BIG) else 8])
        file = io.BytesIO(data)
        file.seek(self._tags.next)
        self._tags.load(file)
        if tiff.WIDTH not in self._tags or tiff.HEIGHT not in self._tags:
            raise UnreadableError(_UNREADABLE)
        check_size(self._tags[tiff.WIDTH], self._tags[tiff.HEIGHT])

    def picture(self, side: int) -> Pixels:
        picture = flattened_samples(self._samples, side, self._tags.get(tags.ICCPROFILE, b""))
        return upright(picture, self._tags.get(tiff.ORIENTATION, 1))

    @functools.cached_property
    def _samples(self) -> NDArray[Any]:
        layout = {
            tag: tuple(np.atleast_1d(self._tags[tag])) for tag in _LAYOUT_TAGS if tag in self._tags
        }
        is_float = _FLOAT in layout.get(tags.SAMPLEFORMAT, ())
        is_half_float = is_float and 16 in layout.get(tags.BITSPERSAMPLE, ())
        if is_half_float:
            layout[tags.SAMPLEFORMAT] = (_UNSIGNED,)
        if self._tags.get(tags.PLANAR_CONFIGURATION) == _SEPARATE_PLANES:
            samples = np.dstack([self._decoded(plane) for plane in _planes(layout)])
        else:
            samples = self._decoded(layout)
        return samples.view(np.float16) if is_half_float else samples

    def _decoded(self, layout: _Layout) -> NDArray[Any]:
        """(height, width, channels), with colours in RGB order."""
        data = np.frombuffer(_with_directory(self._data, layout), np.uint8)
        if (decoded := cv2.imdecode(data, cv2.IMREAD_UNCHANGED)) is None:
            raise UnreadableError(_UNREADABLE)
        if decoded.ndim == 3:
            decoded[..., :3] = decoded[..., 2::-1].copy()
        return np.atleast_3d(decoded)


def _planes(layout: _Layout) -> list[_Layout]:
    """Each channel as a grey picture. The pieces of one are listed before those of the next."""
    (count,) = layout.get(tags.SAMPLESPERPIXEL, (1,))
    grey = {tag: values[:1] for tag, values in layout.items() if tag != tags.EXTRASAMPLES}
    grey |= {tags.SAMPLESPERPIXEL: (1,), tags.PHOTOMETRIC_INTERPRETATION: (_GREY,)}
    shares = {tag: np.array_split(layout[tag], count) for tag in _PIECE_TAGS if tag in layout}
    return [
        grey | {tag: tuple(share[plane]) for tag, share in shares.items()}
        for plane in range(min(count, 4))
    ]


def _with_directory(data: bytes, layout: _Layout) -> bytes:
    """The same file, with a header that points to a new directory at its end."""
    order = tiff.byte_order(data)
    start = tiff.STARTS[0] if order == "<" else tiff.STARTS[1]
    entries = arrays = b""
    for tag, values in sorted(layout.items()):
        offset = len(data) + len(arrays)
        arrays += struct.pack(f"{order}{len(values)}I", *values)
        value = values[0] if len(values) == 1 else offset
        entries += struct.pack(order + "HHII", tag, _LONG, len(values), value)
    header = start + struct.pack(order + "I", len(data) + len(arrays))
    directory = struct.pack(order + "H", len(layout)) + entries + bytes(4)
    return b"".join([header, memoryview(data)[8:], arrays, directory])
