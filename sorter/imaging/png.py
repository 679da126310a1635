"""PNG, whose metadata must not cost its picture."""

import contextlib
import functools
import io
import struct
import zlib
from collections.abc import Iterable, Iterator

from PIL import Image

from sorter.imaging import chunks, exif, tiff
from sorter.imaging.boxes import Box
from sorter.imaging.content import Content
from sorter.imaging.limits import INCOMPLETE, UnreadableError
from sorter.imaging.photo import Photo
from sorter.imaging.pillow_picture import BAD_METADATA, PillowPicture
from sorter.imaging.pixels import Pixels, ends_blank, upright

_PICTURE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_CHUNK_HEADER_BYTES, _CHECKSUM_BYTES = 8, 4
_CHANNELS_BY_COLOUR_TYPE = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_INFLATE_STEP_BYTES = 1 << 14


class Png(Photo):
    """Pillow refuses a file for one oversized or damaged chunk, so it is given only the picture."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.maybe_unfinished = content.rfind(b"IEND", 0, len(content)) < 0
        PillowPicture(self._without_metadata(self._header_chunks()))  # This refuses a bad header.

    def _header_chunks(self) -> Iterator[Box]:
        for chunk in chunks.png_chunks(self._content):
            if chunk.kind == b"IDAT":
                yield chunk._replace(end=chunk.start)
                return
            yield chunk

    @functools.cached_property
    def _chunks(self) -> list[Box]:
        return list(chunks.png_chunks(io.BytesIO(self._content.whole())))

    @functools.cached_property
    def _bare(self) -> PillowPicture:
        return PillowPicture(self._without_metadata(self._chunks))

    def picture(self, side: int) -> Pixels:
        picture = self._bare.picture(side)
        if ends_blank(picture) and self._lacks_rows():
            raise UnreadableError(INCOMPLETE)
        return upright(picture, self._orientation())

    def _lacks_rows(self) -> bool:
        """Pillow says nothing if the compressed data ends properly, but too soon."""
        data = self._content.whole()
        width, height, depth, colour = struct.unpack_from(">IIBB", data, self._chunks[0].start)
        missing_bytes: int = width * height * depth * _CHANNELS_BY_COLOUR_TYPE[colour] // 8
        packed = b"".join(data[a:b] for kind, a, b in self._chunks if kind == b"IDAT")
        inflater = zlib.decompressobj()
        for at in range(0, len(packed), _INFLATE_STEP_BYTES):
            step = packed[at : at + _INFLATE_STEP_BYTES]
            missing_bytes -= len(inflater.decompress(step, missing_bytes))
            if not missing_bytes:
                break
        return missing_bytes > 0

    def _without_metadata(self, listed: Iterable[Box]) -> Content:
        kept = (
            self._content[chunk.start - _CHUNK_HEADER_BYTES : chunk.end + _CHECKSUM_BYTES]
            for chunk in listed
            if chunk.kind in _PICTURE_CHUNKS
        )
        return Content.of(b"".join([chunks.PNG_START, *kept]))

    def _orientation(self) -> int:
        if any(chunk.kind == b"eXIf" for chunk in self._chunks):
            return exif.orientation(self._content)
        # Older writers keep it in text, as XMP or as EXIF in hexadecimal, which Pillow can read.
        # PNG's own `getexif` would decode the picture again, to look for more text after it.
        with contextlib.suppress(*BAD_METADATA):
            header = Image.open(io.BytesIO(self._content.whole()), formats=["PNG"])
            return int(Image.Image.getexif(header).get(tiff.ORIENTATION, 1))
        return 1
