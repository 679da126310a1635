"""What corrections teach: kernel ridge regression on top of unchanged weights.

Each label gets a score that is 1 at photos corrected to it, and 0 at other corrections and at
the weights' landmarks. Many corrections of one kind outweigh the landmarks around them; a
single one reaches only its own near-copies.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sorter.model import dinov2, storage
from sorter.model.labels import deviation
from sorter.model.weights import Weights
from sorter.network import Array

MAX_CORRECTIONS = 5000
_SHARPNESS = 2
_LANDMARK_WEIGHT = 30  # Shared among a label's landmarks; each correction weighs 1.
_TAKES_OVER, _NEARLY = 0.36, 0.15
_SAME_PHOTO, _SIMILAR_PHOTO = 0.97, 0.75


def lessons_path(state: Path, weights: Weights) -> Path:
    """One file for all weights with the same labels and features, so an upgrade keeps it."""
    first = weights.first
    space = first.looks or storage.checksum(first.patch_network.arrays)
    name = hashlib.sha256(json.dumps([sorted(weights.labels.names), space]).encode()).hexdigest()
    return state / f"learned-{name[:12]}.safetensors"


@dataclass(frozen=True)
class Corrections:
    """Corrected photos, oldest first: what `sorter learn` stores."""

    keys: list[str]
    labels: list[str]
    features: Array
    """(corrections, looks, features)"""

    def save(self, path: Path) -> None:
        about = {"keys": self.keys, "labels": self.labels}
        storage.save(path, "corrections", about, {"features": self.features})

    @classmethod
    def load(cls, path: Path) -> Self:
        about, arrays = storage.load(path, "corrections")
        return cls(about["keys"], about["labels"], arrays["features"])


def describing(weights: Weights, features: Array) -> Array:
    """The part of the features that photos are compared by."""
    return features[..., : dinov2.FEATURES] if weights.first.looks else features.ravel()


class Lesson:
    """The corrections, fitted for one look."""

    def __init__(self, weights: Weights, corrections: Corrections, look: int) -> None:
        self.labels = weights.labels
        self._mean, self._scale = (
            describing(weights, row) for row in (weights.mean, weights.scale)
        )
        self._taught = np.array([self.labels.names.index(name) for name in corrections.labels])
        self._points = self._unit(corrections.features[:, look])
        self._shares: Array | None = None
        # Hue says too little about a subject to carry a correction over to other photos.
        self._same = _SAME_PHOTO if weights.landmarks else 0.9999
        if weights.landmarks:
            self._fit(self._unit(weights.landmarks[str(look)]), weights.landmarks["labels"])

    def _unit(self, described: Array) -> Array:
        standard = (described - self._mean) / self._scale
        return np.asarray(standard / (np.linalg.norm(standard, axis=-1, keepdims=True) + 1e-9))

    def _fit(self, landmarks: Array, their_labels: NDArray[np.int64]) -> None:
        count = len(self._taught)
        self._points = np.vstack([self._points, landmarks])
        self._shares = np.zeros((len(self._points), len(self.labels.names)), np.float32)
        for label in np.unique(self._taught):
            against = np.flatnonzero(their_labels != label)
            sizes = np.bincount(their_labels)[their_labels[against]]
            rows = np.concatenate([np.arange(count), count + against])
            slack = np.concatenate([np.ones(count), np.maximum(1, sizes / _LANDMARK_WEIGHT)])
            kernel = _kernel(self._points[rows] @ self._points[rows].T) + np.diag(slack)
            wanted = np.concatenate([self._taught == label, np.zeros(len(against))])
            self._shares[rows, label] = np.linalg.solve(kernel, wanted)

    def bears_on(self, described: Array) -> bool:
        """Whether a closer look might find that a correction applies."""
        similarity = self._points @ self._unit(described)
        if similarity[: len(self._taught)].max() > _SIMILAR_PHOTO:
            return True
        return self._shares is not None and (_kernel(similarity) @ self._shares).max() > _NEARLY

    def revised(self, described: Array, output: Array) -> Array:
        similarity = self._points @ self._unit(described)
        to_corrections = similarity[: len(self._taught)].round(4)
        if (closest := to_corrections.max()) > self._same or closest == 1:
            return self.labels.leaning(self._taught[to_corrections == closest][-1], 1)
        if self._shares is None:
            return output
        scores = _kernel(similarity) @ self._shares
        if scores[label := int(scores.argmax())] < _TAKES_OVER:
            return output
        confidence = float(np.interp(scores[label], [_TAKES_OVER, 0.6], [0.8, 0.99]))
        taught = self.labels.leaning(label, confidence)
        return min(taught, output, key=lambda it: float(deviation(self.labels.patterns[label], it)))


def _kernel(similarity: Array) -> Array:
    return np.exp(_SHARPNESS * (similarity - 1))
