"""JPEG XL. Its decoder has no way to read only the header, so the size is read here."""

import io

import pillow_jxl.JpegXLImagePlugin

from sorter.imaging.boxes import boxes
from sorter.imaging.common import Common
from sorter.imaging.limits import check_size
from sorter.imaging.tiff import ORIENTATION

pillow_jxl.JpegXLImagePlugin.DECODE_THREADS = 0

_RATIOS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)


class JpegXl(Common):
    def __init__(self, data: bytes) -> None:
        check_size(*_size(data))
        super().__init__(data, formats=("JXL",))
        # The decoder turns the picture, unless it only unpacks a JPEG. EXIF must not turn it again.
        if not getattr(self._image, "jpeg", False):
            self._image.getexif().pop(ORIENTATION, None)


def _size(data: bytes) -> tuple[int, int]:
    start = 0
    if not data.startswith(b"\xff\x0a"):
        for box in boxes(io.BytesIO(data), 0, len(data)):
            if box.kind in (b"jxlc", b"jxlp"):
                start = box.start + (4 if box.kind == b"jxlp" else 0)
                break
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
