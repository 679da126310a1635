"""Runs the picture tower on ONNX Runtime, one picture at a time."""

import numpy as np

from sorter.imaging import Pixels
from sorter.model import storage
from sorter.model.encoders.pretrained import cut_into_patches
from sorter.model.encoders.runtime import Session
from sorter.model.storage import Arrays
from sorter.network import Array

PATCH = 16


class PictureTower:
    def __init__(self, converted: Arrays) -> None:
        self._session = Session.of_parts(storage.under("session.", converted))
        self._table = converted["positions"]

    def __call__(self, picture: Pixels, side: int) -> Array:
        grid = side // PATCH
        # Each patch takes the nearest position that was trained. Blending them does worse.
        nearest = ((np.arange(grid) + 0.5) * len(self._table) / grid).astype(int)
        positions = self._table[np.ix_(nearest, nearest)].reshape(1, grid**2, -1)
        patches = cut_into_patches(picture, side, PATCH)[None].astype(np.float32)
        return self._session.run(patches=patches, positions=positions).flatten()
