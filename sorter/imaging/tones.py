"""Brings any depth, transparency and colour profile to 8-bit RGB."""

import contextlib
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from sorter.imaging.pixels import Pixels, sampled_size


def flattened(image: Image.Image, side: int) -> Pixels:
    """Any mode to 8-bit RGB, over white. Sampled first, so that a huge one is not copied."""
    image.load()
    image = image.resize(sampled_size(*image.size, side), Image.Resampling.NEAREST)
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def flattened_samples(samples: NDArray[Any], side: int, profile: bytes) -> Pixels:
    """The same for (height, width, channels) of any type: grey or RGB, and perhaps then alpha."""
    height, width, channels = samples.shape
    step = max(1, width // sampled_size(width, height, side)[0])
    samples = samples[::step, ::step]
    colour = _eight_bits(samples[..., :3] if channels >= 3 else samples[..., 0])
    image = _in_srgb(Image.fromarray(colour), profile)
    if channels in (2, 4):
        image.putalpha(Image.fromarray(_eight_bits(samples[..., -1])))
    return flattened(image, side)


def _eight_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    if samples.dtype == np.uint8:
        return samples
    values = np.nan_to_num(samples.astype(np.float32))
    white = np.iinfo(samples.dtype).max if samples.dtype.kind == "u" else _white(values)
    return np.asarray((values.clip(0, white) * (255 / white)).round(), np.uint8)


def _white(values: NDArray[np.float32]) -> float:
    """Floats should run to 1, but highlights may go far beyond, and some writers use any range."""
    return max(1.0, float(np.percentile(values, 99, method="nearest")))


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """Samples in linear light look far too dark without their profile. A bad one is ignored."""
    with contextlib.suppress(ImageCms.PyCMSError):
        if profile:
            srgb = ImageCms.createProfile("sRGB")
            return (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
                or image
            )
    return image.copy()
