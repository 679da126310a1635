"""What every format's reader offers."""

from abc import ABC, abstractmethod

from sorter.imaging.capture import Capture, read_capture
from sorter.imaging.content import Content
from sorter.imaging.pixels import Pixels, sampled


class Photo(ABC):
    """An opened file whose structure is sound. Pixels are decoded on request, and only once."""

    file: Content = Content.of(b"")
    """What `open_photo` made it from. It can be read until that closes it."""
    name: str = ""
    """That file's name."""
    maybe_unfinished: bool = False
    """The picture is whole, but the file ends as if its writer had more to add."""

    @property
    def capture(self) -> Capture:
        return read_capture(self.file, self.name)

    @abstractmethod
    def picture(self, side: int) -> Pixels:
        """The real picture, upright, reduced cheaply but to no less than `side` a side."""

    def frames(self) -> list["Photo"]:
        """What there is to judge: the picture itself, or a few frames from across a video."""
        return [self]

    def thumbnail(self, side: int) -> Pixels | None:
        """A cheap stand-in for the picture, upright and at least `side` a side, if there is one.

        It is the smallest preview that real pixels confirm, or else a part of the real pixels.
        """
        return None


class Decoded(Photo):
    """Pixels that came out of another file, such as a RAW's preview."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels

    def picture(self, side: int) -> Pixels:
        return sampled(self._pixels, side)
