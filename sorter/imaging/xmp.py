"""Finds the XMP in each kind of file, and reads its dates."""

from datetime import datetime
from typing import NamedTuple

from sorter.imaging import boxes, chunks, png_text, signatures, tiff, times
from sorter.imaging.files import Seekable, read_at
from sorter.imaging.items import Items

_JPEG_PREFIX, _GIF_PREFIX = b"http://ns.adobe.com/xap/1.0/\0", b"\x0bXMP DataXMP"
_GIF_HEAD_BYTES = 64 << 10
_TIFF_TAG = 700
_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_ORIGINAL = "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal"
_DATE_CREATED = "{http://ns.adobe.com/photoshop/1.0/}DateCreated"
_CREATE_DATE = "{http://ns.adobe.com/xap/1.0/}CreateDate"
_DIGITIZED = "{http://ns.adobe.com/exif/1.0/}DateTimeDigitized"


class Dates(NamedTuple):
    taken: datetime | None = None
    digitized: datetime | None = None
    """When the file was made. For a scan, that is not when the picture was taken."""


def dates(packet: bytes) -> Dates:
    """Of a packet or a sidecar, in any encoding. Empty if it is not XMP."""
    if not packet:
        return Dates()
    from lxml import etree  # Most photos have their date in EXIF, and never need it.

    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    try:
        root = etree.fromstring(packet, parser)
    except etree.LxmlError:
        return Dates()
    # XMP has no use for a DTD, and reading an attribute would expand the entities of one.
    if root is None or root.getroottree().docinfo.internalDTD is not None:
        return Dates()
    # Descriptions that lie deeper are of the files that this one was made from.
    descriptions = [it for rdf in root.iter(f"{_RDF}RDF") for it in rdf.iterchildren("{*}*")]

    def first(*names: str) -> datetime | None:
        texts = (it.get(name) or it.findtext(name) or "" for name in names for it in descriptions)
        return next(filter(None, (times.parsed(text.encode()) for text in texts)), None)

    return Dates(first(_ORIGINAL, _DATE_CREATED), first(_CREATE_DATE, _DIGITIZED))


def embedded(file: Seekable) -> bytes:
    """The file's own packet, or nothing. Damage may raise struct.error or LookupError."""
    head = read_at(file, 0, 12)
    if head.startswith(chunks.JPEG_START):
        return chunks.jpeg_application_data(file, _JPEG_PREFIX)
    if head.startswith(tiff.READABLE_STARTS):
        return tiff.Directory.first(file).text(_TIFF_TAG)
    if head.startswith(chunks.PNG_START):
        texts = png_text.Texts(file)
        return texts.get(b"XML:com.adobe.xmp") or texts.profile(b"xmp")
    if head.startswith(b"GIF8"):
        packet = read_at(file, 0, _GIF_HEAD_BYTES).partition(_GIF_PREFIX)[2]
        return packet.partition(b"\x01\xff\xfe")[0]
    if head.startswith(chunks.RIFF_START):
        return boxes.content(file, boxes.first_of_kind(chunks.riff_chunks(file), b"XMP ", b"_PMX"))
    if signatures.is_boxed_jxl(head):
        return boxes.content(file, boxes.find(file, b"xml "))
    return _in_boxes(file) if head[4:8] in boxes.FIRST_KINDS else b""


def _in_boxes(file: Seekable) -> bytes:
    if box := boxes.find_uuid(file, _UUID) or boxes.descend(file, None, b"moov", b"udta", b"XMP_"):
        return boxes.content(file, box)
    if meta := boxes.find(file, b"meta"):
        for start, end in Items(file, meta).extents(b"mime"):
            if b"Date" in (packet := read_at(file, start, end - start)):  # A gain map has one too.
                return packet
    return b""
