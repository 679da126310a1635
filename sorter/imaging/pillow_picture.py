"""PNG, TIFF, GIF, BMP, AVIF, and animated or transparent WebP, by way of Pillow."""

import contextlib
import io
import struct

from PIL import Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from sorter.imaging import tiff
from sorter.imaging.content import Content
from sorter.imaging.limits import UnknownFormatError, check_size
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels, upright
from sorter.imaging.tones import flattened

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is below what phones make; `check_size` has ours.

BAD_METADATA = (SyntaxError, ValueError, TypeError, OSError, LookupError, struct.error)
"""What Pillow raises for damaged EXIF or text."""
_FORMATS = ("PNG", "WEBP", "GIF", "BMP", "AVIF", "TIFF")


class PillowPicture(Photo):
    def __init__(self, content: Content) -> None:
        self._content = content
        try:
            self._image = image = Image.open(content.stream(), formats=_FORMATS)
        except UnidentifiedImageError:
            raise UnknownFormatError(
                "not a picture or video in any format that sorter reads"
            ) from None
        check_size(*image.size)
        tail = content.tail()
        if image.format == "GIF" and (tail.endswith(bytes(512)) or not tail.endswith(b"\0;")):
            self.maybe_unfinished = True
            self._check_last_frame()
        else:
            self.maybe_unfinished = content.ends_in_hole()

    def _check_last_frame(self) -> None:
        image = Image.open(io.BytesIO(self._content.whole()), formats=["GIF"])
        image.seek(getattr(image, "n_frames", 1) - 1)
        image.load()

    def picture(self, side: int) -> Pixels:
        self._content.whole()  # In one read, which then serves Pillow's many small ones.
        self._image.load()
        self._mend_palette()
        picture = flattened(self._image, side)
        # Asked only now: loading a TIFF turns it and drops the tag.
        with contextlib.suppress(*BAD_METADATA):
            return upright(picture, self._image.getexif().get(tiff.ORIENTATION, 1))
        return picture

    def _mend_palette(self) -> None:
        """A TIFF's palette should hold 16-bit values. Some scanners write 8, which look black."""
        if isinstance(self._image, TiffImageFile) and self._image.mode in ("P", "PA"):
            palette = self._image.tag_v2[tiff.COLOUR_MAP]
            if max(palette) < 256:
                self._image.putpalette(bytes(palette), "RGB;L")
