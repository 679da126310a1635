"""HEIC, HEIF and HIF: the picture, and a thumbnail checked against one tile of it."""

import contextlib
import functools
import struct
from collections.abc import Collection
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image

from sorter.imaging import boxes
from sorter.imaging.content import Content
from sorter.imaging.items import Items
from sorter.imaging.likeness import confirms
from sorter.imaging.limits import HOLE, INCOMPLETE, UnreadableError, check_size
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels
from sorter.imaging.previews import AMPLE_SIDE
from sorter.imaging.tones import flattened

pillow_heif.options.DECODE_THREADS = 1
pillow_heif.options.DEPTH_IMAGES = pillow_heif.options.AUX_IMAGES = False

_CODED_PICTURE = b"hvc1"
_DESCRIBING_BOXES = (b"ftyp", b"meta", b"moov")
# How far along the diagonal to take a tile; the second if the first proves nothing.
_TILE_PLACES = (0.5, 0.3)
_DAMAGE = (ValueError, RuntimeError, EOFError, SyntaxError, LookupError, struct.error)


class Heif(Photo):
    def __init__(self, content: Content) -> None:
        self._content = content
        if not (meta := boxes.find(content, b"meta")):
            raise UnreadableError("the file is incomplete, or is not a picture")
        self._items = Items(content, meta)
        self._check_whole()
        self._outline = _primary(self._copy_with(self._items.thumbnails()))
        """The picture's description and thumbnails, without its own pixels."""
        check_size(*self._outline.size)
        self._info: dict[str, Any] = self._outline.info
        self._thumbnails: dict[int, Pixels | None] = {}
        self._tiles: dict[int, Pixels] = {}

    def _check_whole(self) -> None:
        content, extents = self._content, self._items.extents(_CODED_PICTURE)
        if any(end > len(content) for _, end in extents):
            raise UnreadableError(INCOMPLETE)
        # A file at rest that ends in zeros may have been given its size and then abandoned.
        if not content.at_rest or content.ends_in_hole():
            data = content.whole()
            # Coded HEVC never holds a run of zeros, and the decoder would paint over one.
            if any(data.find(HOLE, start, end) >= 0 for start, end in extents):
                raise UnreadableError(INCOMPLETE)

    def _copy_with(self, pictures: Collection[int]) -> bytearray:
        """The file with zeros for all other coded pictures, which therefore need not be read."""
        copy = bytearray(len(self._content))
        extents = self._items.extents_of({*pictures, *self._items.other_than(_CODED_PICTURE)})
        header = 0
        for box in boxes.children(self._content):
            extents.append((header, box.end if box.kind in _DESCRIBING_BOXES else box.start))
            header = box.end
        for start, end in sorted(extents):
            copy[start:end] = self._content[start:end]
        return copy

    def picture(self, side: int) -> Pixels:
        return _pixels(self._image, side)

    @functools.cached_property
    def _image(self) -> pillow_heif.HeifImage:
        return _primary(self._content.whole())

    def thumbnail(self, side: int) -> Pixels | None:
        if not self._info.get("tiling"):
            return None  # An untiled picture decodes whole or not at all, so there is no check.
        shape = min(self._outline.size) / max(self._outline.size)
        for longer, index in sorted(
            (it, index) for index, it in enumerate(self._info["thumbnails"])
        ):
            if longer * shape + 1 < side:
                continue
            if index not in self._thumbnails:
                self._thumbnails[index] = self._confirmed(index, max(side, AMPLE_SIDE))
            thumbnail = self._thumbnails[index]
            if thumbnail is not None and min(thumbnail.shape[:2]) >= side:
                return thumbnail
        return None

    def _confirmed(self, index: int, side: int) -> Pixels | None:
        with contextlib.suppress(*_DAMAGE):
            thumbnail = _pixels(self._outline.get_thumbnail(index), side)
            if any(self._tile_confirms(thumbnail, place) for place in _TILE_PLACES):
                return thumbnail
        return None

    def _tile_confirms(self, thumbnail: Pixels, place: float) -> bool:
        width, height = self._outline.size
        tiles, columns = self._items.tiles(), self._info["tiling"]["num_columns"]
        # Tiles are stored before the picture's turns and mirrorings, so undo those.
        for kind, value, *_ in reversed(self._outline._c_image.transformations):
            if kind == "imir":
                thumbnail = np.flip(thumbnail, value)
            elif kind == "irot":
                thumbnail = np.rot90(thumbnail, -value // 90)
                if value % 180:
                    width, height, columns = height, width, len(tiles) // columns
        if abs(height * thumbnail.shape[1] / width - len(thumbnail)) > 2:
            return False
        row, column = int((len(tiles) // columns - 1) * place), int((columns - 1) * place)
        tile = self._tile(tiles[row * columns + column])
        top, left = row * tile.shape[0], column * tile.shape[1]
        tile = tile[: height - top, : width - left]
        bottom, right = top + tile.shape[0], left + tile.shape[1]
        region = (left / width, top / height, right / width, bottom / height)
        return confirms(tile, np.ascontiguousarray(thumbnail), region)

    def _tile(self, item: int) -> Pixels:
        if item not in self._tiles:
            copy = self._copy_with([item])
            self._items.make_primary(item, copy)
            self._tiles[item] = _pixels(_primary(copy), max(self._outline.size))
        return self._tiles[item]


def _primary(data: bytes | bytearray) -> pillow_heif.HeifImage:
    container = pillow_heif.open_heif(data)
    return container[container.primary_index]


def _pixels(image: pillow_heif.heif.BaseImage, side: int) -> Pixels:
    data = image.data
    mode = "RGBA" if image.mode == "RGBa" else image.mode
    return flattened(Image.frombytes(mode, image.size, data, "raw", image.mode, image.stride), side)
