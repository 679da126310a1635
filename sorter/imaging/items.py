"""The tables in which HEIF and AVIF list their pictures and metadata."""

import functools
from collections.abc import Collection, Iterator

from sorter.imaging.boxes import Box, boxes
from sorter.imaging.content import Extent
from sorter.imaging.files import Seekable
from sorter.imaging.limits import INCOMPLETE, UnreadableError

_IN_FILE, _IN_TABLE = 0, 1


class Items:
    """The `meta` box, as far as pillow-heif does not show it."""

    def __init__(self, file: Seekable, meta: Box) -> None:
        self._file = file
        self._tables = {box.kind: box for box in boxes(file, meta.start + 4, meta.end)}
        table = self._tables[b"iinf"]
        first = table.start + (8 if self._enter(table) else 6)
        self._entries: dict[int, Box] = {}
        self._kinds: dict[int, bytes] = {}
        for entry in boxes(file, first, table.end):
            item = self._read(4 if self._enter(entry) > 2 else 2)
            self._entries[item], self._kinds[item] = entry, file.read(6)[2:]

    def _enter(self, box: Box) -> int:
        """Move to a box's fields, and return its version."""
        self._file.seek(box.start)
        return self._read(4) >> 24

    def _read(self, size: int) -> int:
        if len(field := self._file.read(size)) < size:
            raise UnreadableError(INCOMPLETE)
        return int.from_bytes(field)

    def extents(self, kind: bytes) -> list[Extent]:
        """Where each item of one kind starts and ends in the file."""
        return self.extents_of({item for item, its in self._kinds.items() if its == kind})

    def other_than(self, kind: bytes) -> set[int]:
        return {item for item, its in self._kinds.items() if its != kind}

    def extents_of(self, items: Collection[int]) -> list[Extent]:
        return [extent for item, extent in self._locations if item in items]

    @functools.cached_property
    def _locations(self) -> list[tuple[int, Extent]]:
        origins = {_IN_FILE: 0}
        if b"idat" in self._tables:
            origins[_IN_TABLE] = self._tables[b"idat"].start
        version = self._enter(self._tables[b"iloc"])
        offset_size, length_size = divmod(self._read(1), 16)
        base_size, index_size = divmod(self._read(1), 16)
        item_size = 4 if version > 1 else 2
        locations = []
        for _ in range(self._read(item_size)):
            item, place = self._read(item_size), self._read(2 if version else 0)
            self._read(2)
            base = self._read(base_size)
            for _ in range(self._read(2)):
                self._read(index_size if version else 0)
                offset, length = self._read(offset_size), self._read(length_size)
                if place in origins:
                    start = origins[place] + base + offset
                    locations.append((item, (start, start + length)))
        return locations

    def tiles(self) -> list[int]:
        """The primary picture's tiles, row by row."""
        return dict(self._references(b"dimg"))[self._primary()]

    def thumbnails(self) -> set[int]:
        """The primary picture's thumbnails, with their transparency and their own tiles."""
        primary = self._primary()
        items = {item for item, shown in self._references(b"thmb") if primary in shown}
        items |= {item for item, served in self._references(b"auxl") if items & set(served)}
        tiles = dict(self._references(b"dimg"))
        return items.union(*(tiles.get(item, ()) for item in items))

    def count_auxiliaries(self) -> int:
        """How many depth maps, gain maps and transparency masks there are."""
        return len(list(self._references(b"auxl")))

    def _primary(self) -> int:
        return self._read(4 if self._enter(self._tables[b"pitm"]) else 2)

    def _references(self, kind: bytes) -> Iterator[tuple[int, list[int]]]:
        """Each item that refers to others in one way, and those others."""
        if not (table := self._tables.get(b"iref")):
            return
        size = 4 if self._enter(table) else 2
        for reference in boxes(self._file, table.start + 4, table.end):
            if reference.kind == kind:
                self._file.seek(reference.start)
                yield self._read(size), [self._read(size) for _ in range(self._read(2))]

    def make_primary(self, tile: int, copy: bytearray) -> None:
        """Change a copy of the file to show one tile: the way to decode only that tile."""
        primary = self._tables[b"pitm"]
        at, size = primary.start + 4, 4 if self._enter(primary) else 2
        copy[at : at + size] = tile.to_bytes(size)
        copy[self._entries[tile].start + 3] = 0  # The flag that hides it.
