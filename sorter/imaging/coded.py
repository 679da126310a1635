"""A file's coded picture without its metadata: what a tool such as exiftool leaves as it is."""

from collections.abc import Iterable
from typing import NamedTuple

from sorter.imaging import boxes, chunks, matroska, quicktime, signatures, tiff
from sorter.imaging.boxes import Box
from sorter.imaging.containers import Container, container_of
from sorter.imaging.content import Content, Extent
from sorter.imaging.items import Items
from sorter.imaging.jpeg_header import Header
from sorter.imaging.jpeg_scan import END

_JPEG_METADATA = {*range(0xE0, 0xEE), 0xEF, 0xFE}
_MAX_NOTE_BYTES = 4096
"""After a JPEG, so little is a maker's note. More may be a picture, a video or a sound."""
_PNG_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT")
_WEBP_METADATA = (b"VP8X", b"EXIF", b"XMP ", b"ICCP")
_HEIF_METADATA = (b"Exif", b"mime", b"uri ")
_HEIF_FRAMEWORK = (b"ftyp", b"meta", b"mdat", b"moov", b"free", b"skip")
_HEIF_DISPLAY_HINTS = (b"irot", b"imir", b"colr")
_TIFF_LAYOUT = (
    *(tiff.WIDTH, tiff.HEIGHT, tiff.BITS, tiff.COMPRESSION, tiff.PHOTOMETRIC),
    *(tiff.CHANNELS, tiff.PLANES, tiff.PREDICTOR, tiff.COLOUR_MAP),
)
_PHOTOSHOP_LAYERS = 37724
_SAMPLE_TABLES = (b"stsd", b"stts", b"ctts", b"stsz")


class Coded(NamedTuple):
    picture: list[Content]
    """Files in which this is the same show the same. Empty if it is not known where it lies."""
    extras: list[Content]
    """What else the file holds that is no metadata, such as the video of a motion photo."""


def coded(file: Content) -> Coded:
    head = file.head()
    if container := container_of(head):
        return Coded(_of_video(file, container), [])
    if head.startswith(chunks.JPEG_START):
        return _of_jpeg(file)
    if head.startswith(chunks.PNG_START):
        return Coded(_parts(file, boxes.of_kind(chunks.png_chunks(file), *_PNG_PICTURE)), [])
    if signatures.is_webp(head):
        kept = (it for it in chunks.riff_chunks(file) if it.kind not in _WEBP_METADATA)
        return Coded(_parts(file, kept), [])
    if head.startswith(tiff.READABLE_STARTS):
        return _of_tiff(file)
    if head.startswith(signatures.JXL):
        is_boxed = signatures.is_boxed_jxl(head)
        return Coded(_top_boxes(file, *boxes.JXL_PICTURE) if is_boxed else [file], [])
    if signatures.is_cr3(head):
        return Coded(_top_boxes(file, b"mdat"), [])
    return _of_heif(file) if signatures.has_brands(head) else Coded([], [])


def _parts(file: Content, pieces: Iterable[Box | Extent | None]) -> list[Content]:
    return [file.part(*piece[-2:]) for piece in pieces if piece]


def _top_boxes(file: Content, *kinds: bytes) -> list[Content]:
    return _parts(file, boxes.of_kind(boxes.children(file), *kinds))


def _of_jpeg(file: Content) -> Coded:
    header = Header(file)
    tables = [it for it in chunks.jpeg_segments(file) if it.kind[1] not in _JPEG_METADATA]
    end = file.find(END, header.scan_start)
    end = len(file) if end < 0 else end + len(END)
    picture = _parts(file, [*tables, (header.scan_start, end)])
    rest = bytearray(file[end:])
    for start, stop in sorted(header.previews, reverse=True):
        if start >= end and file[start : start + 3] == chunks.JPEG_START:
            del rest[start - end : stop - end]
    extra = bytes(rest.strip(b"\0\xff"))
    is_note = len(extra) <= _MAX_NOTE_BYTES and b"ftyp" not in extra and b"\xd8\xff" not in extra
    return Coded(picture, [] if is_note else [Content.of(extra)])


def _of_tiff(file: Content) -> Coded:
    picture, layers = [], []
    for directory in tiff.directories(file):
        if pieces := directory.extents(tiff.STRIPS) + directory.extents(tiff.TILES):
            layout = repr([directory.numbers(tag) for tag in _TIFF_LAYOUT])
            picture += [Content.of(layout.encode()), *_parts(file, pieces)]
        if size := directory.count(_PHOTOSHOP_LAYERS):
            start = directory.position(_PHOTOSHOP_LAYERS)
            layers.append(file.part(start, start + size))
    # Some RAW files list only a preview there, and keep the sensor's data elsewhere.
    return Coded(picture if 2 * sum(map(len, picture)) > len(file) else [], layers)


def _of_heif(file: Content) -> Coded:
    if not (meta := boxes.find(file, b"meta")):
        return Coded([], [])
    items = Items(file, meta)
    others = (box for box in boxes.children(file) if box.kind not in _HEIF_FRAMEWORK)
    extras = [*_parts(file, others), Content.of(b"%d" % items.count_auxiliaries())]
    if boxes.find(file, b"moov"):  # An animation's items cover only its first frame.
        return Coded([], extras)
    table = boxes.descend(file, meta._replace(start=meta.start + 4), b"iprp", b"ipco")
    properties = boxes.children(file, table) if table else ()
    described = [box for box in properties if box.kind not in _HEIF_DISPLAY_HINTS]
    pictures = set.intersection(*map(items.other_than, _HEIF_METADATA))
    extents = items.extents_of(pictures)
    is_all_there = len(extents) >= len(pictures) and all(start < end for start, end in extents)
    return Coded(_parts(file, [*described, *extents]) if is_all_there else [], extras)


def _of_video(file: Content, container: Container) -> list[Content]:
    """Its sound too."""
    if container is Container.MATROSKA and (segment := matroska.segment(file)):
        return _parts(file, boxes.of_kind(matroska.elements(file, segment), matroska.CLUSTER))
    if container is not Container.QUICKTIME or not (movie := boxes.find(file, b"moov")):
        return []
    tables = []
    for track in quicktime.tracks(file, movie):
        tables.append(boxes.descend(file, track, b"edts", b"elst"))  # A trim may change only this.
        samples = boxes.descend(file, track, b"mdia", b"minf", b"stbl")
        tables += [samples and boxes.find(file, kind, samples) for kind in _SAMPLE_TABLES]
    return _parts(file, tables) + _top_boxes(file, b"moof", b"mdat")
