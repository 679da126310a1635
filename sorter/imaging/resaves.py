"""Whether two decoded pictures differ by no more than saving one of them again would explain.

Compression leaves fine noise that averages out, and an edit leaves a difference that does not.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from sorter.imaging.pixels import Pixels

_STRIP_ROWS = 512
_LIMITS = {3: (20, 255), 8: (5, 24), 32: (1.6, 5)}
"""By the side of a square: how far its mean brightness, and its mean colour, may move."""
_MAX_SHIFT = 0.6
"""The same for the whole picture."""
_MAX_MEAN_STEP = 64
"""The mean step of JPEG's usual table at quality 45. A coarser file is no ordinary save."""
_STEP_SHARE, _ROUNDING = 0.6, 3
_DCT = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS).T


def is_resave(first: Pixels, second: Pixels, jpeg_tables: Sequence[Sequence[int]] = ()) -> bool:
    """For pictures of one size. Two JPEGs should give their 64 steps for brightness."""
    steps = None
    if jpeg_tables:
        coarsest = np.max(jpeg_tables, axis=0).reshape(8, 8)
        steps = np.maximum(coarsest, coarsest.T)  # One of them may have been turned.
        if coarsest.mean() > _MAX_MEAN_STEP:
            return False
    total = np.zeros(3)
    for top in range(0, len(first), _STRIP_ROWS):
        one, other = first[top : top + _STRIP_ROWS], second[top : top + _STRIP_ROWS]
        change = cv2.cvtColor(one.astype(np.float32) - other, cv2.COLOR_RGB2YCrCb)
        change = np.asarray(change, np.float32) - np.array([0, 0.5, 0.5], np.float32)
        if not _averages_out(change):
            return False
        if steps is not None and not _is_rounding(change[..., 0], steps, one, other):
            return False
        total += cv2.sumElems(change)[:3]
    return bool(np.abs(total).max() <= _MAX_SHIFT * first.shape[0] * first.shape[1])


def _averages_out(change: NDArray[np.float32]) -> bool:
    for side, (brightness, colour) in _LIMITS.items():
        means = np.abs(cv2.blur(change, (side, side), borderType=cv2.BORDER_CONSTANT))
        if means[..., 0].max() > brightness or means[..., 1:].max() > colour:
            return False
    return True


def _is_rounding(
    change: NDArray[np.float32], steps: NDArray[np.int64], one: Pixels, other: Pixels
) -> bool:
    """JPEG rounds each frequency of a block to a step, and so moves it by half a step at most.

    That shows up even a faint retouch. It does not hold where a colour was clipped.
    """
    rows, columns = len(change) // 8, change.shape[1] // 8

    def blocks(plane: NDArray[np.generic]) -> NDArray[np.generic]:
        return plane[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8).swapaxes(1, 2)

    lowest, highest = np.full(3, 1), np.full(3, 254)
    is_inside = cv2.inRange(one, lowest, highest) & cv2.inRange(other, lowest, highest)
    frequencies = _DCT @ blocks(change)[blocks(is_inside).all(axis=(2, 3))] @ _DCT.T
    return bool((np.abs(frequencies) <= _STEP_SHARE * steps + _ROUNDING).all())
