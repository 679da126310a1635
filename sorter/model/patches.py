"""The random patch networks. They see the hue channel and nothing else."""

from typing import Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sorter.imaging import Pixels, resized
from sorter.model.storage import Arrays
from sorter.network import Array, Network

# OpenCV's hue runs from 0 to 179 around a circle, so 179 must come out beside 0.
_ANGLES = np.arange(180) * (2 * np.pi / 180)
_ON_CIRCLE = np.stack(
    [wave(turns * _ANGLES) for turns in (1, 2) for wave in (np.cos, np.sin)], axis=1
).astype(np.float32)


def hue(picture: Pixels, side: int) -> Pixels:
    """The hue channel at (side, side)."""
    return np.asarray(cv2.cvtColor(resized(picture, side, side), cv2.COLOR_RGB2HSV))[..., 0]


class PatchNetwork:
    """Two layers of random 3x3 filters, each pooled by its mean, maximum and centre."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.side = int(arrays["side"].item())

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        first, second = rng.normal(0, 1 / 6, (9, 4, 48)), rng.normal(0, 1 / 21, (9, 48, 64))
        # Half the filters sum to zero, and so find edges; a quarter are flat, and find colours.
        first[..., :24] -= first[..., :24].mean(axis=0)
        first[..., 36:] = first[0, :, 36:] / 3
        second[..., :32] -= second[..., :32].mean(axis=0)
        arrays = {
            "side": np.array([64]),
            "first": first.reshape(-1, 48),
            "bias": rng.normal(-0.1, 0.25, 48),
            "second": second.reshape(-1, 64),
        }
        return cls({name: array.astype(np.float32) for name, array in arrays.items()})

    def __call__(self, picture: Pixels) -> Array:
        fine = _filtered(_ON_CIRCLE.take(hue(picture, self.side), axis=0), self.arrays["first"], 1)
        fine += self.arrays["bias"]
        fine = np.asarray(cv2.threshold(fine, 0, 0, cv2.THRESH_TOZERO, dst=fine)[1])
        fine = np.asarray(cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        coarse = np.maximum(_filtered(fine, self.arrays["second"], 2), 0)
        return np.asarray(np.sqrt(np.concatenate([*_pooled(fine), *_pooled(coarse)])))


def _filtered(maps: Array, filters: Array, step: int) -> Array:
    """(side, side, channels) through 3x3 filters to (smaller, smaller, filters)."""
    patches = sliding_window_view(maps, (3, 3, maps.shape[2]))[::step, ::step, 0]
    side = len(patches)
    return (patches.reshape(side * side, -1) @ filters).reshape(side, side, -1)


def _pooled(maps: Array) -> list[Array]:
    edge = len(maps) // 4
    centre = maps[edge:-edge, edge:-edge]
    return [maps.mean(0).mean(0), maps.max(0).max(0), centre.mean(0).mean(0)]


class ArticlePatchNetwork:
    """Each of 5x5 patches of 40x40 through one transposing network, to one number."""

    side = 200

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.network = Network.from_arrays(arrays)

    @staticmethod
    def patches(hues: Pixels) -> Array:
        """(200, 200) to (25, 40, 40), from 0 to 1: side by side, covering the whole picture."""
        return hues.reshape(5, 40, 5, 40).swapaxes(1, 2).reshape(25, 40, 40) / np.float32(179)

    def of_hues(self, hues: Pixels) -> Array:
        return self.network(self.patches(hues)).reshape(5, 5)

    def __call__(self, picture: Pixels) -> Array:
        return self.of_hues(hue(picture, self.side))
