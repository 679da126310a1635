"""JPEG XL. Its decoder has no way to read only the header, so the size is read here."""

import functools
import io
import math

import numpy as np
from pillow_jxl import Decoder

from sorter.imaging import boxes, signatures
from sorter.imaging.capture import Capture, read_capture
from sorter.imaging.content import Content
from sorter.imaging.jpeg import Jpeg
from sorter.imaging.limits import HOLE, check_size
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels
from sorter.imaging.tones import flattened_samples

_SAMPLE_TYPES = {1: np.uint8, 2: np.uint16, 4: np.float32}
_RATIOS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)


class JpegXl(Photo):
    """By the decoder itself: its Pillow plugin leans on internals that Pillow 13.1 changed."""

    def __init__(self, data: bytes) -> None:
        self.maybe_unfinished = data.endswith(HOLE)
        check_size(*_size(data))
        self._is_jpeg, self._info, self._decoded, self._profile, *_ = Decoder(num_threads=0)(data)

    @functools.cached_property
    def _unpacked(self) -> Jpeg:
        return Jpeg(Content.of(bytes(self._decoded)))

    @property
    def capture(self) -> Capture:
        """A packed JPEG has its metadata compressed, and only the decoder can unpack that."""
        own = super().capture
        if own.taken_at or not self._is_jpeg:
            return own
        return read_capture(io.BytesIO(self._decoded))

    def picture(self, side: int) -> Pixels:
        if self._is_jpeg:  # Only unpacked. Other pictures come decoded, and upright.
            return self._unpacked.picture(side)
        info = self._info
        shape = (info.height, info.width, info.num_channels + info.has_alpha_channel)
        # The decoder's `mode` hides the depth of grey with alpha, but the length tells it.
        sample_type = _SAMPLE_TYPES[len(self._decoded) // math.prod(shape)]
        samples = np.frombuffer(self._decoded, sample_type).reshape(shape)
        # A lossy file that had an ICC profile comes out in linear light, and `_profile` says so.
        return flattened_samples(samples, side, bytes(self._profile))


def _size(data: bytes) -> tuple[int, int]:
    start = 0
    listed = boxes.children(io.BytesIO(data)) if signatures.is_boxed_jxl(data) else ()
    if box := boxes.first_of_kind(listed, *boxes.JXL_PICTURE):
        start = box.start + (4 if box.kind == b"jxlp" else 0)
    bits = int.from_bytes(data[start + 2 : start + 12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if small else take((9, 13, 18, 30)[take(2)]) + 1

    small = take(1)
    height, ratio = side(), take(3)
    return int(height * _RATIOS[ratio - 1]) if ratio else side(), height
