"""Tells a JPEG that was saved again from one that was edited, by what its tables allow."""

import io
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sorter.imaging import resaves
from sorter.imaging.pixels import Pixels

_MAX_MEAN_STEP = 64
"""The mean step of JPEG's usual table at quality 45. A coarser file is no ordinary save."""
_STEP_SHARE, _ROUNDING = 0.6, 3
_DCT = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS).T
_LEAST_DETAIL, _UNTOUCHED_SHARE = 8, 0.8


class Settings(NamedTuple):
    tables: dict[int, list[int]]
    """The steps to which each of a block's 64 frequencies is rounded. Brightness has the first."""
    subsampling: int


def is_resave(one: Pixels, other: Pixels, settings: tuple[Settings, Settings]) -> bool:
    """For pictures of one size, each with the settings of its file."""
    steps = np.maximum(*(np.reshape(it.tables[0], (8, 8)) for it in settings))
    if steps.mean() > _MAX_MEAN_STEP:
        return False
    # Most programs share one encoder, so saving either as the other was saved may give just that.
    is_local = _differs_only_locally(one, other)
    for source, result, its in ((one, other, settings[1]), (other, one, settings[0])):
        expected = _saved(source, its)
        if np.array_equal(expected, result):
            return True
        is_local = is_local or _differs_only_locally(expected, result)
    if is_local or not resaves.averages_out(one, other):
        return False
    steps = np.maximum(steps, steps.T)  # One of them may have been turned.
    return all(_is_rounding(*pair, steps) for pair in resaves.strips(one, other))


def _saved(picture: Pixels, settings: Settings) -> Pixels:
    file = io.BytesIO()
    options = {"qtables": settings.tables, "subsampling": settings.subsampling}
    Image.fromarray(picture).save(file, "JPEG", **options)
    return np.asarray(Image.open(file))


def _blocks(plane: NDArray[Any]) -> NDArray[Any]:
    """(rows, columns, 8, 8), without the part blocks at the edges."""
    rows, columns = plane.shape[0] // 8, plane.shape[1] // 8
    return plane[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8).swapaxes(1, 2)


def _differs_only_locally(one: Pixels, other: Pixels) -> bool:
    """Whether most of the detail is just the same. Another encoder would have changed it all."""
    first, second = (_blocks(it[..., 1]) for it in (one, other))
    has_detail = np.ptp(first, axis=(2, 3)) >= _LEAST_DETAIL
    is_untouched = (first == second).all(axis=(2, 3))
    return bool(is_untouched[has_detail].sum() >= _UNTOUCHED_SHARE * has_detail.sum())


def _is_rounding(one: Pixels, other: Pixels, steps: NDArray[Any]) -> bool:
    """Rounding moves a frequency by half a step at most, unless a colour was then clipped."""
    change = cv2.cvtColor(one.astype(np.float32) - other, cv2.COLOR_RGB2GRAY)
    lowest, highest = np.full(3, 1), np.full(3, 254)
    is_inside = np.logical_and(*(cv2.inRange(it, lowest, highest) for it in (one, other)))
    frequencies = _DCT @ _blocks(change)[_blocks(is_inside).all(axis=(2, 3))] @ _DCT.T
    return bool((np.abs(frequencies) <= _STEP_SHARE * steps + _ROUNDING).all())
