"""Runs the converted network on ONNX Runtime, one picture at a time."""

import cv2
import numpy as np

from sorter.imaging import Pixels
from sorter.model.encoders.pretrained import cut_into_patches
from sorter.model.encoders.runtime import Session
from sorter.model.storage import Arrays
from sorter.network import Array

PATCH = 14


class Dinov2:
    """Pictures are never batched: they would share quantisation steps, and so verdicts."""

    def __init__(self, converted: Arrays) -> None:
        self._session = Session(converted["graph"])
        self._class_token, self._table = converted["class_token"], converted["positions"]
        self._positions: dict[int, Array] = {}

    def __call__(self, picture: Pixels, side: int) -> Array:
        """The class token and the mean patch token, for the picture squeezed to a square."""
        grid = side // PATCH
        if grid not in self._positions:
            parts = [
                cv2.resize(part, (grid, grid), interpolation=cv2.INTER_CUBIC).reshape(grid**2, -1)
                for part in np.split(self._table, 6, axis=2)  # OpenCV limits the channels.
            ]
            self._positions[grid] = np.vstack([self._class_token, np.hstack(parts)])[None]
        patches = np.zeros((1, 1 + grid**2, PATCH * PATCH * 3), np.float32)
        patches[0, 1:] = cut_into_patches(picture, side, PATCH)
        tokens = self._session.run(patches=patches, positions=self._positions[grid])[0]
        return np.concatenate([tokens[0], tokens[1:].mean(axis=0)])
