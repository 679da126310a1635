"""A PNG's texts, in which many writers keep its metadata."""

import re
import zlib

from sorter.imaging import boxes, chunks
from sorter.imaging.files import Seekable, read_at

_MAX_KEYWORD_BYTES, _MAX_TEXT_BYTES = 80, 1 << 20
_PROFILE_LENGTH = re.compile(rb"\s\d+\s")


class Texts:
    def __init__(self, file: Seekable) -> None:
        self._file = file
        self._chunks = {
            read_at(file, chunk.start, _MAX_KEYWORD_BYTES).partition(b"\0")[0]: chunk
            for chunk in chunks.png_chunks(file)
            if chunk.kind in (b"tEXt", b"zTXt", b"iTXt")
        }

    def get(self, keyword: bytes) -> bytes:
        """Empty if it is not there, or cannot be unpacked."""
        if not (chunk := self._chunks.get(keyword)):
            return b""
        text = boxes.content(self._file, chunk)[len(keyword) + 1 :]
        is_packed = chunk.kind == b"zTXt"
        if is_packed:
            text = text[1:]
        elif chunk.kind == b"iTXt":  # Two flags, a language and a translated keyword come first.
            is_packed, text = text.startswith(b"\1"), text[2:].split(b"\0", 2)[-1]
        try:
            return zlib.decompressobj().decompress(text, _MAX_TEXT_BYTES) if is_packed else text
        except zlib.error:
            return b""

    def profile(self, name: bytes) -> bytes:
        """ImageMagick's form: a name of any words, the length, and the bytes in hexadecimal."""
        text = self.get(b"Raw profile type " + name)
        length = _PROFILE_LENGTH.search(text)
        return bytes.fromhex(b"".join(text[length.end() :].split()).decode()) if length else b""
