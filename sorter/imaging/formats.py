"""Chooses a reader by a file's content. Its name only settles what the content leaves open."""

import contextlib
import os
import re
import struct
from collections.abc import Iterator

from sorter.imaging import chunks, signatures, tiff, webp
from sorter.imaging.containers import container_of
from sorter.imaging.content import Content
from sorter.imaging.disk import DiskFile, opened
from sorter.imaging.jpeg import Jpeg
from sorter.imaging.limits import EMPTY, HOLE, INCOMPLETE, MAX_BYTES, UnreadableError
from sorter.imaging.photo import Photo
from sorter.imaging.wholeness import is_cut_short
from sorter.naming.names import kind_of
from sorter.naming.rules import Kind

_TIFF_NAME = re.compile(r"\.tiff?$", re.IGNORECASE)


@contextlib.contextmanager
def open_photo(path: str) -> Iterator[Photo]:
    """Read a photo or video. Raises OSError if that fails, or UnreadableError for bad content.

    Decoders raise nearly anything on bad data, so all that happens inside the `with` counts.
    The file is read as its pixels are asked for, so OSError may come from there too.
    """
    with opened(path) as file, _blaming_the_content():
        photo = _reader(file, path)
        photo.file, photo.name = file, os.path.basename(path)
        yield photo


@contextlib.contextmanager
def _blaming_the_content() -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise
    except MemoryError:
        raise UnreadableError("decoding it needs more memory than the limit allows") from None
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise UnreadableError(f"the file is damaged or incomplete ({cause})") from error


def is_raw(content: Content, path: str) -> bool:
    """Whether what Pillow would find in the file may be only a preview."""
    head = content.head()
    return signatures.is_raw(head) or (head.startswith(tiff.STARTS) and _may_be_raw(content, path))


def _may_be_raw(content: Content, path: str) -> bool:
    head = content.head()
    if signatures.is_raw(head):
        return True
    if not head.startswith(tiff.STARTS):
        # LibRaw knows a RAW with no header by its size alone, which a damaged picture or
        # unwritten space may happen to have.
        kind = kind_of(os.path.basename(path))
        return kind in (None, Kind.RAW) and not head.startswith(HOLE)
    # LibRaw takes some scans for RAWs.
    if not _TIFF_NAME.search(path) or signatures.is_cr2(head):
        return True
    with contextlib.suppress(struct.error):
        first = tiff.Directory.first(content)
        return tiff.DNG_VERSION in first or tiff.SUB_DIRECTORIES in first
    return False


def _reader(file: DiskFile, path: str) -> Photo:
    """Each decoder is imported on first need: most archives are JPEG throughout."""
    if not (head := file.head()):
        raise UnreadableError(EMPTY)
    if container := container_of(head):
        from sorter.imaging.video import Video

        return Video(file, container)  # Of any size, as little of it is read.
    if len(file) > MAX_BYTES:
        raise UnreadableError(f"{len(file):,} bytes is past the limit of {MAX_BYTES >> 30} GiB")
    if head.startswith(chunks.JPEG_START):
        return Jpeg(file)
    if is_cut_short(file):
        raise UnreadableError(INCOMPLETE)
    if webp.is_plain_webp(head):
        return webp.Webp(file)
    if head.startswith(chunks.PNG_START):
        from sorter.imaging.png import Png

        return Png(file)
    if head.startswith(signatures.JXL):
        from sorter.imaging.jxl import JpegXl

        return JpegXl(file.whole())
    if signatures.has_brands(head) and not signatures.is_avif(head) and not signatures.is_cr3(head):
        from sorter.imaging.heif import Heif

        return Heif(file)
    if _may_be_raw(file, path):
        from sorter.imaging.raw import open_raw

        if raw := open_raw(file):
            return raw
    if head.startswith(tiff.STARTS + tiff.BIG):
        from sorter.imaging.tiff_picture import open_tiff

        return open_tiff(file)
    from sorter.imaging.pillow_picture import PillowPicture

    return PillowPicture(file)
