"""Whether two decoded pictures differ by no more than saving one of them again would explain.

Compression leaves fine noise all over, which averages out. An edit leaves a difference that
does not, or that stands out in one place.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from sorter.imaging.pixels import Pixels

_STRIP_ROWS = 512
_LIMITS = {3: (20, 255), 8: (5, 24), 32: (1.6, 5)}
"""By the side of a square: how far its mean brightness, and its mean colour, may move."""
_MAX_SHIFT, _MAX_GAIN = 0.6, 0.025
"""How far the whole picture's levels may move, and by what share its contrast or saturation."""
_NOISE_SIDE, _MAX_OUTLIER = 12, 2.0
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])


def is_resave(one: Pixels, other: Pixels) -> bool:
    """For pictures of one size, from any lossy format."""
    return averages_out(one, other) and _is_evenly_noisy(one, other)


def strips(one: Pixels, other: Pixels) -> Iterator[tuple[Pixels, Pixels]]:
    """A large picture in floats would fill the memory."""
    for top in range(0, len(one), _STRIP_ROWS):
        yield one[top : top + _STRIP_ROWS], other[top : top + _STRIP_ROWS]


def averages_out(one: Pixels, other: Pixels) -> bool:
    levels, changes = [], []
    for first, second in strips(one, other):
        level = _ycbcr(first)
        change = _ycbcr(second) - level
        for side, (brightness, colour) in _LIMITS.items():
            means = np.abs(cv2.blur(change, (side, side), borderType=cv2.BORDER_CONSTANT))
            if means[..., 0].max() > brightness or means[..., 1:].max() > colour:
                return False
        levels.append(_square_means(level, 16))
        changes.append(_square_means(change, 16))
    level, change = np.concatenate(levels), np.concatenate(changes)
    # The 4 keeps the noise in a grey picture from counting as a change of saturation.
    gain = (change * level).mean(axis=0) / ((level**2).mean(axis=0) + 4)
    return bool(abs(change.mean(axis=0)).max() <= _MAX_SHIFT and abs(gain).max() <= _MAX_GAIN)


def _is_evenly_noisy(one: Pixels, other: Pixels) -> bool:
    squares = ((_ycbcr(first) - _ycbcr(second)) ** 2 for first, second in strips(one, other))
    noise = np.sqrt(np.concatenate([_square_means(it, _NOISE_SIDE)[:, 0] for it in squares]))
    return bool(noise.max() <= _MAX_OUTLIER * np.percentile(noise, 90) + 0.5)


def _ycbcr(picture: Pixels) -> NDArray[np.float32]:
    return np.asarray(cv2.transform(picture.astype(np.float32), _TO_YCBCR), np.float32)


def _square_means(planes: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    """(squares, 3)."""
    size = max(1, planes.shape[1] // side), max(1, planes.shape[0] // side)
    means = cv2.resize(planes, size, interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.float32).reshape(-1, 3)
