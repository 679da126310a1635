"""Where each file format keeps its XMP and IPTC."""

import struct
import zlib
from collections.abc import Iterator
from typing import Literal

from sorter.imaging import boxes, chunks, exif, quicktime, signatures, tiff
from sorter.imaging.files import Seekable, read_at
from sorter.imaging.items import Items

Block = tuple[Literal["xmp", "iptc", "words"], bytes]
"""`words` are a video's keywords, with commas between them."""

_MAX_INFLATED_BYTES = 8 << 20
_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_JPEG_MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_JPEG_PHOTOSHOP = b"Photoshop 3.0\0"
_MAX_MORE_XMP_BYTES = 256 << 10
_PHOTOSHOP_IPTC = 0x0404
_TIFF_XMP, _TIFF_IPTC = 700, 33723
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def in_file(file: Seekable) -> Iterator[Block]:
    head = read_at(file, 0, 12)
    if head.startswith(chunks.JPEG_START):
        yield from _in_jpeg(file, 0)
    elif head.startswith(signatures.RAF):
        yield from _in_jpeg(file, int.from_bytes(read_at(file, exif.RAF_PREVIEW_OFFSET, 4)))
    elif head.startswith(tiff.STARTS + tiff.ORF_RW2_STARTS):
        yield from _in_tiff(file)
    elif head.startswith(chunks.PNG_START):
        yield from _in_png(file)
    elif head.startswith(chunks.RIFF_START):
        for chunk in chunks.riff_chunks(file):
            if chunk.kind in (b"XMP ", b"_PMX"):
                yield "xmp", _content(file, chunk)
    elif head[4:8] in (*boxes.FIRST_KINDS, b"JXL "):
        yield from _in_boxes(file)


def _content(file: Seekable, box: boxes.Box) -> bytes:
    return read_at(file, box.start, box.end - box.start)


def _in_jpeg(file: Seekable, start: int) -> Iterator[Block]:
    more: dict[int, bytes] = {}
    resources = b""
    for segment in chunks.jpeg_segments(file, start):
        if segment.kind not in (b"\xff\xe1", b"\xff\xed"):
            continue
        head = read_at(file, segment.start, len(_JPEG_MORE_XMP) + 40)
        if head.startswith(_JPEG_XMP):
            yield "xmp", _content(file, segment)[len(_JPEG_XMP) :]
        elif head.startswith(_JPEG_PHOTOSHOP):
            resources += _content(file, segment)[len(_JPEG_PHOTOSHOP) :]
        elif head.startswith(_JPEG_MORE_XMP):
            size, offset = struct.unpack(">II", head[-8:])
            if size <= _MAX_MORE_XMP_BYTES:  # A larger one is a phone's depth map.
                more[offset] = _content(file, segment)[len(head) :]
    if more:
        yield "xmp", b"".join(piece for _, piece in sorted(more.items()))
    yield from _in_photoshop_resources(resources)


def _in_photoshop_resources(data: bytes) -> Iterator[Block]:
    at = 0
    while data.startswith(b"8BIM", at):
        number, name_size = struct.unpack_from(">HB", data, at + 4)
        at += 8 + name_size - name_size % 2  # Each part is padded to an even length.
        (size,) = struct.unpack_from(">I", data, at)
        if number == _PHOTOSHOP_IPTC:
            yield "iptc", data[at + 4 : at + 4 + size]
        at += 4 + size + size % 2


def _in_tiff(file: Seekable) -> Iterator[Block]:
    first = tiff.Directory.first(file)
    if _TIFF_XMP in first:
        yield "xmp", read_at(file, first.position(_TIFF_XMP), first.count(_TIFF_XMP))
    if _TIFF_IPTC in first:
        # It is often declared as 32-bit numbers. Reading too much does no harm.
        yield "iptc", read_at(file, first.position(_TIFF_IPTC), 4 * first.count(_TIFF_IPTC))


def _in_png(file: Seekable) -> Iterator[Block]:
    for chunk in chunks.png_chunks(file):
        if chunk.kind not in (b"iTXt", b"zTXt", b"tEXt"):
            continue
        key = read_at(file, chunk.start, 32).partition(b"\0")[0]
        if key == b"XML:com.adobe.xmp":
            yield "xmp", _png_text(file, chunk)
        elif key in (b"Raw profile type iptc", b"Raw profile type xmp"):
            # ImageMagick's form: a name, a length, and then hex digits.
            data = bytes.fromhex(_png_text(file, chunk).split(None, 2)[2].decode())
            if key.endswith(b"xmp"):
                yield "xmp", data
            elif data.startswith(b"8BIM"):
                yield from _in_photoshop_resources(data)
            else:
                yield "iptc", data


def _png_text(file: Seekable, chunk: boxes.Box) -> bytes:
    text = _content(file, chunk).partition(b"\0")[2]
    is_compressed = chunk.kind == b"zTXt"
    if is_compressed:
        text = text[1:]
    elif chunk.kind == b"iTXt":  # Two flags, a language and a translated key come first.
        is_compressed, text = bool(text[0]), text[2:].split(b"\0", 2)[2]
    return zlib.decompressobj().decompress(text, _MAX_INFLATED_BYTES) if is_compressed else text


def _in_boxes(file: Seekable) -> Iterator[Block]:
    for box in (boxes.find_uuid(file, _XMP_UUID), boxes.find(file, b"xml ")):
        if box:
            yield "xmp", _content(file, box)
    if movie := boxes.find(file, b"moov"):
        user_data = boxes.find(file, b"udta", movie)
        if box := user_data and boxes.find(file, b"XMP_", user_data):
            yield "xmp", _content(file, box)
        yield "words", quicktime.key_value(file, movie, b"com.apple.quicktime.keywords")
    if meta := boxes.find(file, b"meta"):
        for start, end in Items(file, meta).extents(b"mime"):
            yield "xmp", read_at(file, start, end - start)
