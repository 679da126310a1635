"""The directory structure that TIFF, EXIF and most camera RAW files share."""

import struct
from collections.abc import Iterator

from sorter.imaging.content import Content
from sorter.imaging.files import Seekable, read_at

STARTS = (b"II*\0", b"MM\0*")
BIG = (b"II+\0", b"MM\0+")
ORF_RW2_STARTS = (b"IIRO", b"IIRS", b"MMOR", b"IIU\0")
READABLE_STARTS = STARTS + ORF_RW2_STARTS
"""Those whose directories this module can read."""
ORIENTATION, SUB_DIRECTORIES, DNG_VERSION = 274, 330, 50706
WIDTH, HEIGHT, COMPRESSION, PHOTOMETRIC = 256, 257, 259, 262
SUBFILE_KIND, BITS, CHANNELS, PLANES, PREDICTOR = 254, 258, 277, 284, 317
COLOUR_MAP, TILE_WIDTH = 320, 322
SENSOR_DATA = (32803, 34892)
"""The values of PHOTOMETRIC that only a RAW has."""
STRIPS, TILES, JPEG = (273, 279), (324, 325), (513, 514)
"""Pairs of tags: where each piece of a picture begins, and how long it is."""
_INTEGER_CODES = {1: "B", 3: "H", 4: "I", 13: "I"}
_ENTRY_BYTES = 12
_MAX_DIRECTORIES = 1000


def byte_order(head: bytes) -> str:
    """As `struct` writes it."""
    return "<" if head.startswith(b"II") else ">"


class Directory:
    """One table of tags. Raises struct.error where the table or a value lies past the end.

    Offsets count from `base`, and `order` is a byte order as `struct` writes it.
    """

    def __init__(self, file: Seekable, base: int, order: str, offset: int) -> None:
        self._file, self._base, self.order = file, base, order
        (count,) = struct.unpack(order + "H", read_at(file, base + offset, 2))
        self._start = base + offset + 2
        self._entries = file.read(count * _ENTRY_BYTES)
        self._tags = struct.unpack(order + "H10x" * count, self._entries)

    @classmethod
    def first(cls, file: Seekable, base: int = 0) -> "Directory":
        """The directory that the header at `base` points to."""
        header = read_at(file, base, 8)
        order = byte_order(header)
        return cls(file, base, order, struct.unpack_from(order + "I", header, 4)[0])

    def at(self, offset: int) -> "Directory":
        return Directory(self._file, self._base, self.order, offset)

    def next_offset(self) -> int:
        """Where the next directory lies, or 0 after the last."""
        link = read_at(self._file, self._start + len(self._entries), 4)
        return int(struct.unpack(self.order + "I", link)[0])

    def __contains__(self, tag: int) -> bool:
        return tag in self._tags

    def numbers(self, tag: int) -> tuple[int, ...]:
        """Empty unless the tag is there, and holds integers."""
        kind, count, start = self._entry(tag)
        if kind not in _INTEGER_CODES:
            return ()
        layout = struct.Struct(f"{self.order}{count}{_INTEGER_CODES[kind]}")
        return layout.unpack(read_at(self._file, start, layout.size))

    def number(self, tag: int, default: int = 0) -> int:
        return next(iter(self.numbers(tag)), default)

    def extents(self, tags: tuple[int, int]) -> list[tuple[int, int]]:
        """The start and end of each piece that is not empty."""
        pieces = zip(self.numbers(tags[0]), self.numbers(tags[1]), strict=False)
        return [(offset, offset + length) for offset, length in pieces if length]

    def text(self, tag: int) -> bytes:
        """Empty unless the tag is there."""
        _, count, start = self._entry(tag)
        return read_at(self._file, start, count).partition(b"\0")[0]

    def count(self, tag: int) -> int:
        """How many values a tag holds."""
        return self._entry(tag)[1]

    def position(self, tag: int) -> int:
        """Where in the file a tag's value begins."""
        return self._entry(tag)[2]

    def _entry(self, tag: int) -> tuple[int, int, int]:
        """A tag's type, its count, and the position of its value. Zeros if it is not there."""
        if tag not in self._tags:
            return 0, 0, 0
        at = self._tags.index(tag) * _ENTRY_BYTES
        kind, count, offset = struct.unpack_from(self.order + "HII", self._entries, at + 2)
        fits_in_entry = count * struct.calcsize(_INTEGER_CODES.get(kind, "B")) <= 4
        return kind, count, self._start + at + 8 if fits_in_entry else self._base + offset


def directories(file: Seekable) -> Iterator[Directory]:
    """The directory of each picture in the file, previews included."""
    directory = Directory.first(file)
    waiting: list[int] = []
    seen = {0}
    while len(seen) < _MAX_DIRECTORIES:
        yield directory
        for offset in (directory.next_offset(), *directory.numbers(SUB_DIRECTORIES)):
            if offset not in seen:
                seen.add(offset)
                waiting.append(offset)
        if not waiting:
            return
        directory = directory.at(waiting.pop(0))


def is_cut_short(content: Content) -> bool:
    """Whether a directory, strip, tile or preview lies past the end of the file."""
    try:
        return any(
            end > len(content)
            for directory in directories(content)
            for tags in (STRIPS, TILES, JPEG)
            for _, end in directory.extents(tags)
        )
    except struct.error:
        return True
