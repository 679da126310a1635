"""Decodes two files in full, every frame of them, to see whether they show the same."""

import io
from collections.abc import Iterator
from typing import NamedTuple, cast

import cv2
import numpy as np
import pillow_heif
import rawpy
from PIL import Image, ImageSequence
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from sorter.imaging import chunks, exif, jpeg_resaves, resaves, signatures, tiff
from sorter.imaging.content import Content
from sorter.imaging.limits import check_size
from sorter.imaging.pixels import Pixels, upright

Image.MAX_IMAGE_PIXELS = None  # `check_size` has our limit.

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF", "TIFF")
_PNG_DEPTH_OFFSET = 24
_MAX_METADATA_SHARE = 0.1


class _Frame(NamedTuple):
    samples: Pixels
    """RGB and then alpha, if any of it is transparent. Deep samples are kept as they are."""
    is_lossy: bool = False
    jpeg: jpeg_resaves.Settings | None = None
    depth: int = 8


def same_sensor_data(first: Content, second: Content) -> bool:
    # LibRaw shows one exposure of a RAW that has several, so only the size tells that one is gone.
    if abs(len(first) - len(second)) > _MAX_METADATA_SHARE * len(first):
        return False
    with rawpy.imread(first.stream()) as one, rawpy.imread(second.stream()) as other:
        return np.array_equal(one.raw_image, other.raw_image)


def same_pixels(first: Content, second: Content) -> bool:
    """Raises ValueError if one has more frames, and what a decoder raises for a bad file."""
    turns = exif.orientation(first), exif.orientation(second)
    for one, other in zip(_frames(first), _frames(second), strict=True):
        if _is_same_frame(one, other):
            continue
        # An editor may have turned the pixels as the tag said, and cleared the tag.
        turned = (
            frame._replace(samples=upright(frame.samples, turn))
            for frame, turn in zip((one, other), turns, strict=True)
        )
        if turns[0] == turns[1] or not _is_same_frame(*turned):
            return False
    return True


def _is_same_frame(one: _Frame, other: _Frame) -> bool:
    if one.samples.shape != other.samples.shape or one.depth != other.depth:
        return False
    if np.array_equal(one.samples, other.samples):
        return True
    has_same_alpha = np.array_equal(one.samples[..., 3:], other.samples[..., 3:])
    if not (one.is_lossy and other.is_lossy and has_same_alpha):
        return False
    if one.jpeg and other.jpeg:
        return jpeg_resaves.is_resave(one.samples, other.samples, (one.jpeg, other.jpeg))
    return resaves.is_resave(one.samples[..., :3], other.samples[..., :3])


def _frames(file: Content) -> Iterator[_Frame]:
    data = file.whole()
    if signatures.has_brands(data) and not signatures.is_avif(data):
        for picture in pillow_heif.open_heif(data):
            check_size(*picture.size)
            yield _Frame(
                _samples(picture.to_pillow()), True, depth=cast(int, picture.info["bit_depth"])
            )
        return
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if isinstance(image, JpegImageFile):  # The pictures that follow it count as extras.
        settings = jpeg_resaves.Settings(image.quantization, get_sampling(image))
        yield _Frame(_samples(image), True, settings)
        return
    is_lossy = image.format == "AVIF" or (image.format == "WEBP" and _is_lossy_webp(file))
    for frame in ImageSequence.Iterator(image):
        check_size(*frame.size)
        yield _deep(frame, data) if _is_deep(frame, data) else _Frame(_samples(frame), is_lossy)


def _is_lossy_webp(file: Content) -> bool:
    return any(chunk.kind == b"VP8 " for chunk in chunks.riff_chunks(file))


def _is_deep(image: Image.Image, data: bytes) -> bool:
    if image.format == "PNG":
        return data[_PNG_DEPTH_OFFSET] > 8
    return bool(np.max(getattr(image, "tag_v2", {}).get(tiff.BITS, 8)) > 8)


def _deep(image: Image.Image, data: bytes) -> _Frame:
    """Pillow would drop the lower bits. OpenCV keeps them, but shows only the first frame."""
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None or image.tell():
        raise ValueError("its samples cannot be read in full")
    return _Frame(np.atleast_3d(samples), depth=8 * samples.itemsize)


def _samples(image: Image.Image) -> Pixels:
    if image.has_transparency_data:
        samples = np.asarray(image.convert("RGBA"))
        return samples if (samples[..., 3] < 255).any() else samples[..., :3]
    return np.asarray(image.convert("RGB"))
