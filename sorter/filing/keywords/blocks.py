"""Where each file format keeps keywords, apart from its main XMP packet and its EXIF."""

import io
import struct
from collections.abc import Iterator
from typing import Literal

from sorter.imaging import boxes, chunks, exif, png_text, quicktime, signatures, tiff, xmp
from sorter.imaging.files import Seekable, read_at
from sorter.imaging.items import Items

Block = tuple[Literal["xmp", "iptc", "words"], bytes]
"""`words` are a video's keywords, with commas between them."""

_APP1, _APP13 = b"\xff\xe1", b"\xff\xed"
_JPEG_MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_MAX_MORE_XMP_BYTES = 256 << 10
_RAF_HEAD_BYTES = 128 << 10
_PHOTOSHOP_IPTC = 0x0404
_TIFF_IPTC = 33723


def in_file(file: Seekable) -> Iterator[Block]:
    head = read_at(file, 0, 12)
    if head.startswith(chunks.JPEG_START):
        yield from _in_jpeg(file)
    elif head.startswith(signatures.RAF):  # Its metadata is that of the JPEG inside it.
        start = int.from_bytes(read_at(file, exif.RAF_PREVIEW_OFFSET, 4))
        preview = io.BytesIO(read_at(file, start, _RAF_HEAD_BYTES))
        yield "xmp", xmp.embedded(preview)
        yield from _in_jpeg(preview)
    elif head.startswith(tiff.READABLE_STARTS):
        first = tiff.Directory.first(file)
        # It is often declared as 32-bit numbers. Reading too much does no harm.
        yield "iptc", read_at(file, first.position(_TIFF_IPTC), 4 * first.count(_TIFF_IPTC))
    elif head.startswith(chunks.PNG_START):
        yield from _in_png(file)
    elif head[4:8] in boxes.FIRST_KINDS:
        yield from _in_boxes(file)


def _in_jpeg(file: Seekable) -> Iterator[Block]:
    more: dict[int, bytes] = {}
    resources = b""
    for segment in chunks.jpeg_segments(file):
        if segment.kind not in (_APP1, _APP13):
            continue
        head = read_at(file, segment.start, len(_JPEG_MORE_XMP) + 40)
        if head.startswith(chunks.PHOTOSHOP_PREFIX):
            resources += boxes.content(file, segment)[len(chunks.PHOTOSHOP_PREFIX) :]
        elif head.startswith(_JPEG_MORE_XMP):
            size, offset = struct.unpack(">II", head[-8:])
            if size <= _MAX_MORE_XMP_BYTES:  # A larger one is a phone's depth map.
                more[offset] = boxes.content(file, segment)[len(head) :]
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


def _in_png(file: Seekable) -> Iterator[Block]:
    data = png_text.Texts(file).profile(b"iptc")
    if data.startswith(b"8BIM"):
        yield from _in_photoshop_resources(data)
    else:
        yield "iptc", data


def _in_boxes(file: Seekable) -> Iterator[Block]:
    if movie := boxes.find(file, b"moov"):
        yield "words", quicktime.key_value(file, movie, b"com.apple.quicktime.keywords")
    if meta := boxes.find(file, b"meta"):  # A HEIF has a packet for each of its pictures.
        for start, end in Items(file, meta).extents(b"mime"):
            yield "xmp", read_at(file, start, end - start)
