"""What a JPEG says before its coded picture: its size, its layout, and where its previews are."""

import contextlib
import io
import struct

from sorter.imaging import chunks, tiff
from sorter.imaging.content import Content, Extent
from sorter.imaging.files import read_at
from sorter.imaging.limits import INCOMPLETE, UnreadableError, check_size

_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SEQUENTIAL, _PROGRESSIVE = (0xC0, 0xC1), 0xC2
_SCAN, _RESTART_INTERVAL, _JFIF, _APP2, _ADOBE = 0xDA, 0xDD, 0xE0, 0xE2, 0xEE
_MPF_PREFIX, _MPF_ENTRIES, _MPF_COUNT = b"MPF\0", 0xB002, 0xB001
# The class of large thumbnails. Gain maps, depth maps and stereo twins are of other classes.
_MPF_PREVIEW_CLASS = 1


class Header:
    def __init__(self, content: Content, orientation: int = 1) -> None:
        """`orientation` holds unless the JPEG has one of its own."""
        self.orientation = orientation
        self.previews: list[Extent] = []
        self.restart_interval = 0
        """The number of block groups (MCUs) between restart markers, if there are any."""
        self.scan_start = 0
        """Where the coded picture begins."""
        self._frame = self._scan = self._tables = b""
        self._read_segments(content)
        if len(self._frame) < 10 or len(self._scan) < 5:
            raise UnreadableError(INCOMPLETE)
        self.height, self.width = struct.unpack_from(">HH", self._frame, 5)
        check_size(self.width, self.height)
        self.is_sequential = self._frame[1] in _SEQUENTIAL
        self.is_progressive = self._frame[1] == _PROGRESSIVE
        self.first_scan_has_all_colours = self._scan[4] == self._frame[9]

    @property
    def mcu_size(self) -> tuple[int, int]:
        """The width and height of the group of blocks that is coded together."""
        samplings = self._frame[11::3]
        if len(samplings) <= 1:
            return 8, 8
        return 8 * max(it >> 4 for it in samplings), 8 * max(it & 15 for it in samplings)

    def with_height(self, height: int) -> bytes:
        """The header without its metadata, for a picture of another height."""
        frame = self._frame[:5] + height.to_bytes(2) + self._frame[7:]
        return chunks.JPEG_START[:2] + self._tables + frame + self._scan

    def _read_segments(self, content: Content) -> None:
        for segment in chunks.jpeg_segments(content):
            marker, start, end = segment.kind[1], segment.start, segment.end
            if marker in _FRAMES:
                self._frame = content[start - 4 : end]
            elif marker == _SCAN:
                self._scan, self.scan_start = content[start - 4 : end], end
            elif marker <= _JFIF or marker == _ADOBE:  # Those two tell the colour space.
                self._tables += content[start - 4 : end]
                if marker == _RESTART_INTERVAL:
                    self.restart_interval = int.from_bytes(content[start:end])
            elif chunks.is_jpeg_exif(content, segment):
                self._read_exif(content[start + 6 : end], start + 6)
            elif marker == _APP2 and content[start : start + 4] == _MPF_PREFIX:
                self._read_mpf(content[start + 4 : end], start + 4)

    def _read_exif(self, exif: bytes, base: int) -> None:
        # Damaged metadata is common, and no reason to refuse the picture.
        with contextlib.suppress(struct.error, StopIteration):
            directories = tiff.directories(io.BytesIO(exif))
            self.orientation = next(directories).number(tiff.ORIENTATION, self.orientation)
            for start, end in next(directories).extents(tiff.JPEG):
                self.previews.append((base + start, base + min(end, len(exif))))

    def _read_mpf(self, table: bytes, base: int) -> None:
        """The Multi-Picture Format lists the JPEGs that follow the first."""
        with contextlib.suppress(struct.error):
            directory = tiff.Directory.first(file := io.BytesIO(table))
            size = 16 * directory.number(_MPF_COUNT)
            entries = read_at(file, directory.position(_MPF_ENTRIES), size)
            for kind, length, offset in struct.iter_unpack(directory.order + "III4x", entries):
                if kind >> 16 & 0xFF == _MPF_PREVIEW_CLASS:
                    self.previews.append((base + offset, base + offset + length))
