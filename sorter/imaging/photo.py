"""What every format's reader offers."""

from abc import ABC, abstractmethod

from sorter.imaging.pixels import Pixels


class Photo(ABC):
    """An opened file whose structure is sound. Pixels are decoded on request."""

    ragged: bool = False
    """The picture is whole, but the file ends as if its writer had more to add."""

    @abstractmethod
    def picture(self, side: int) -> Pixels:
        """The real picture, upright, reduced cheaply but to no less than `side` a side."""

    def thumbnail(self, side: int) -> Pixels | None:
        """An embedded thumbnail of at least `side` a side, if real pixels confirm it."""
        return None
