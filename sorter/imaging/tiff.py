"""The directory structure that TIFF, EXIF and most camera RAW files share."""

import struct
from collections.abc import Iterator

Directory = dict[int, tuple[int, ...]]

ORIENTATION, SUB_DIRECTORIES, JPEG_OFFSET, JPEG_LENGTH, DNG_VERSION = 274, 330, 513, 514, 50706
_EXTENTS = ((273, 279), (324, 325), (JPEG_OFFSET, JPEG_LENGTH))
_WANTED = {ORIENTATION, SUB_DIRECTORIES, DNG_VERSION, *(tag for pair in _EXTENTS for tag in pair)}
_INTEGER_CODES = {1: "B", 3: "H", 4: "I", 13: "I"}
_MAX_DIRECTORIES = 1000


def directories(data: bytes) -> Iterator[Directory]:
    """The layout tags of each directory. Raises struct.error where one lies past the end."""
    order = "<" if data[:2] == b"II" else ">"
    waiting = list(struct.unpack_from(order + "I", data, 4))
    seen = {0}
    while waiting and len(seen) < _MAX_DIRECTORIES:
        if (start := waiting.pop(0)) in seen:
            continue
        seen.add(start)
        end = start + 2 + 12 * struct.unpack_from(order + "H", data, start)[0]
        found: Directory = {}
        for entry in range(start + 2, end, 12):
            tag, kind, count, offset = struct.unpack_from(order + "HHII", data, entry)
            if tag in _WANTED and kind in _INTEGER_CODES and count:
                layout = struct.Struct(f"{order}{count}{_INTEGER_CODES[kind]}")
                found[tag] = layout.unpack_from(data, entry + 8 if layout.size <= 4 else offset)
        yield found
        waiting += [*struct.unpack_from(order + "I", data, end), *found.get(SUB_DIRECTORIES, ())]


def is_cut_short(data: bytes) -> bool:
    """Whether a directory, strip, tile or preview lies past the end of the file."""
    try:
        return any(
            length and offset + length > len(data)
            for directory in directories(data)
            for offsets, lengths in _EXTENTS
            for offset, length in zip(
                directory.get(offsets, ()), directory.get(lengths, ()), strict=False
            )
        )
    except struct.error:
        return True
