"""HEIC, HEIF and HIF: the picture, and a thumbnail checked against one tile of it."""

import io
import struct
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image

from sorter.imaging.boxes import Box, boxes
from sorter.imaging.common import flattened
from sorter.imaging.limits import HOLE, INCOMPLETE, UnreadableError, check_size
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels, confirms

pillow_heif.options.DECODE_THREADS = 1
pillow_heif.options.DEPTH_IMAGES = pillow_heif.options.AUX_IMAGES = False


class Heif(Photo):
    def __init__(self, data: bytes) -> None:
        self.data = data
        container = pillow_heif.open_heif(data)
        self._image = container[container.primary_index]
        check_size(*self._image.size)
        self._items = _Items(data)
        # Coded HEVC never holds a run of zeros, and the decoder would paint over one.
        if any(
            end > len(data) or data.find(HOLE, start, end) >= 0
            for start, end in self._items.coded_extents()
        ):
            raise UnreadableError(INCOMPLETE)

    def picture(self, side: int) -> Pixels:
        return _pixels(self._image, side)

    def thumbnail(self, side: int) -> Pixels | None:
        info: dict[str, Any] = self._image.info
        tiling, sizes = info.get("tiling"), info["thumbnails"]
        if not tiling or not sizes:
            return None  # An untiled picture decodes whole or not at all, so there is no check.
        try:
            thumbnail = _pixels(self._image.get_thumbnail(sizes.index(min(sizes))), side)
            tiles = self._items.tiles()
            honest = any(
                self._tile_confirms(thumbnail, tiles, share, tiling) for share in (0.5, 0.3)
            )
        except (ValueError, RuntimeError, EOFError, SyntaxError, LookupError, struct.error):
            return None
        return thumbnail if honest and min(thumbnail.shape[:2]) >= side else None

    def _tile_confirms(
        self, thumbnail: Pixels, tiles: list[int], share: float, tiling: dict[str, int]
    ) -> bool:
        """Compare the tile `share` of the way along the diagonal with that part of `thumbnail`."""
        width, height = self._image.size
        columns = tiling["num_columns"]
        # Tiles are stored before the picture's turns and mirrorings, so undo those.
        for kind, value, *_ in reversed(self._image._c_image.transformations):
            if kind == "imir":
                thumbnail = np.flip(thumbnail, value)
            elif kind == "irot":
                thumbnail = np.rot90(thumbnail, -value // 90)
                if value % 180:
                    width, height, columns = height, width, len(tiles) // columns
        scale = thumbnail.shape[1] / width
        if abs(height * scale - len(thumbnail)) > 2:
            return False
        row, column = int((len(tiles) // columns - 1) * share), int((columns - 1) * share)
        alone = pillow_heif.open_heif(self._items.showing(tiles[row * columns + column]))
        tile = _pixels(alone[alone.primary_index], max(width, height))
        top, left = row * tile.shape[0], column * tile.shape[1]
        tile = tile[: height - top, : width - left]
        rows = slice(round(top * scale), round((top + tile.shape[0]) * scale))
        across = slice(round(left * scale), round((left + tile.shape[1]) * scale))
        return bool(confirms(tile, np.ascontiguousarray(thumbnail[rows, across])))


def _pixels(image: pillow_heif.heif.BaseImage, side: int) -> Pixels:
    data = image.data
    mode = "RGBA" if image.mode == "RGBa" else image.mode
    return flattened(Image.frombytes(mode, image.size, data, "raw", image.mode, image.stride), side)


class _Items:
    """The `meta` box's tables, as far as pillow-heif does not show them."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._file = io.BytesIO(data)
        meta = next(box for box in boxes(self._file, 0, len(data)) if box.kind == b"meta")
        self._tables = {box.kind: box for box in boxes(self._file, meta.start + 4, meta.end)}
        table = self._tables[b"iinf"]
        first = table.start + (8 if data[table.start] else 6)
        self._coded = {}
        for entry in boxes(self._file, first, table.end):
            item = self._read(4 if self._enter(entry) > 2 else 2)
            if self._file.read(6)[2:] == b"hvc1":
                self._coded[item] = entry

    def _enter(self, box: Box) -> int:
        """Move to a box's fields, and return its version."""
        self._file.seek(box.start + 4)
        return self.data[box.start]

    def _read(self, size: int) -> int:
        if len(field := self._file.read(size)) < size:
            raise UnreadableError(INCOMPLETE)
        return int.from_bytes(field)

    def coded_extents(self) -> list[tuple[int, int]]:
        """Where each HEVC picture starts and ends in the file."""
        version = self._enter(self._tables[b"iloc"])
        offset_size, length_size = divmod(self._read(1), 16)
        base_size, index_size = divmod(self._read(1), 16)
        item_size = 4 if version > 1 else 2
        extents = []
        for _ in range(self._read(item_size)):
            item, in_file = self._read(item_size), not self._read(2 if version else 0)
            self._read(2)
            base = self._read(base_size)
            for _ in range(self._read(2)):
                self._read(index_size if version else 0)
                start, length = base + self._read(offset_size), self._read(length_size)
                if in_file and item in self._coded:
                    extents.append((start, start + length))
        return extents

    def tiles(self) -> list[int]:
        """The primary picture's tiles, row by row."""
        primary = self._read(4 if self._enter(self._tables[b"pitm"]) else 2)
        table = self._tables[b"iref"]
        size = 4 if self._enter(table) else 2
        for reference in boxes(self._file, table.start + 4, table.end):
            self._file.seek(reference.start)
            if reference.kind == b"dimg" and self._read(size) == primary:
                return [self._read(size) for _ in range(self._read(2))]
        raise LookupError(primary)

    def showing(self, tile: int) -> bytes:
        """The file with one tile as its primary picture: the way to decode only that tile."""
        changed = bytearray(self.data)
        primary = self._tables[b"pitm"]
        at, size = primary.start + 4, 4 if self._enter(primary) else 2
        changed[at : at + size] = tile.to_bytes(size)
        changed[self._coded[tile].start + 3] = 0  # The flag that hides it.
        return bytes(changed)
