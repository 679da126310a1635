"""PNG, TIFF, GIF, BMP, AVIF, and animated or transparent WebP, by way of Pillow."""

import io

import numpy as np
from PIL import Image, UnidentifiedImageError

from sorter.imaging import tiff
from sorter.imaging.limits import HOLE, UnreadableError, check_size
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels, sampled_size, upright

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is below what phones make; `check_size` has ours.

_FORMATS = ("PNG", "WEBP", "GIF", "BMP", "AVIF", "TIFF")


class Common(Photo):
    def __init__(self, data: bytes) -> None:
        self.data = data
        try:
            self._image = image = Image.open(io.BytesIO(data), formats=_FORMATS)
        except UnidentifiedImageError:
            raise UnreadableError("not a picture in any format that sorter reads") from None
        check_size(*image.size)
        if image.format == "PNG":
            self.ragged = data.rfind(b"IEND") < 0
        elif image.format == "GIF" and (data.endswith(bytes(512)) or not data.endswith(b"\0;")):
            self.ragged = True
            self._check_last_frame()
        else:
            self.ragged = data.endswith(HOLE)

    def _check_last_frame(self) -> None:
        image = Image.open(io.BytesIO(self.data), formats=["GIF"])
        image.seek(getattr(image, "n_frames", 1) - 1)
        image.load()

    def picture(self, side: int) -> Pixels:
        picture = flattened(self._image, side)
        # Asked only now: loading a TIFF turns it and drops the tag.
        return upright(picture, self._image.getexif().get(tiff.ORIENTATION, 1))


def flattened(image: Image.Image, side: int) -> Pixels:
    """Any mode to 8-bit RGB, over white. Sampled first, so that a huge one is not copied."""
    image.load()
    image = image.resize(sampled_size(*image.size, side), Image.Resampling.NEAREST)
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        white = 65535 if image.mode.startswith("I;16") else max(1.0, float(values.max()))
        image = Image.fromarray((values * (255 / white)).clip(0, 255).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))
