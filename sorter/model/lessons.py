"""What corrections teach: kernel ridge regression on top of unchanged weights.

Each label gets a score that is 1 at photos corrected to it, and 0 at other corrections and at
the look's landmarks. Many corrections of one kind outweigh the landmarks around them; a
single one reaches only its own near-copies.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sorter.model.corrections import Corrections
from sorter.model.labels import Labels, deviation
from sorter.model.looks import Look
from sorter.network import Array

_SHARPNESS = 2
_LANDMARK_WEIGHT = 30  # Shared among a label's landmarks; each correction weighs 1.
TAKES_OVER, _NEARLY = 0.36, 0.15
_SAME_PHOTO, _SIMILAR_PHOTO = 0.97, 0.75


class Lesson:
    """The corrections, fitted for one look."""

    def __init__(self, labels: Labels, look: Look, corrections: Corrections) -> None:
        self.labels = labels
        self._mean = look.sight.embedding(look.head.mean)
        self._scale = look.sight.embedding(look.head.scale)
        photos = corrections.values()
        self._taught = np.array([labels.names.index(photo.label) for photo in photos])
        self._points = self._unit(np.stack([photo.embeddings[look.sight.name] for photo in photos]))
        self._shares: Array | None = None
        # Hue says too little about a subject to carry a correction over to other photos.
        self._same = _SAME_PHOTO if look.landmarks else 0.9999
        if look.landmarks:
            self._fit(self._unit(look.landmarks.embeddings), look.landmarks.labels)

    def _unit(self, embedding: Array) -> Array:
        standard = (embedding - self._mean) / self._scale
        return np.asarray(standard / (np.linalg.norm(standard, axis=-1, keepdims=True) + 1e-9))

    def _fit(self, landmarks: Array, their_labels: NDArray[np.int64]) -> None:
        self._points = np.vstack([self._points, landmarks])
        self._shares = np.zeros((len(self._points), len(self.labels.names)), np.float32)
        for label in np.unique(self._taught):
            self._shares[:, label] = fitted_shares(label, self._points, self._taught, their_labels)

    def bears_on(self, embedding: Array, label: str) -> bool:
        """Whether a closer look might find that a correction applies to a photo judged `label`."""
        similarity = self._points @ self._unit(embedding)
        return bool(self._bears(similarity[None], [label], _SIMILAR_PHOTO)[0])

    def bears_on_each(self, embeddings: Array, labels: Sequence[str]) -> NDArray[np.bool_]:
        """The same for the rows of stored embeddings."""
        # With no landmarks only a corrected photo itself is touched, and packing moves it little.
        similar = _SAME_PHOTO if self._shares is None else _SIMILAR_PHOTO
        return self._bears(self._unit(embeddings) @ self._points.T, labels, similar)

    def _bears(self, similarity: Array, labels: Sequence[str], similar: float) -> NDArray[np.bool_]:
        is_similar = similarity[:, : len(self._taught)].max(axis=1) > similar
        if self._shares is None:
            return np.asarray(is_similar)
        scores = kernel(similarity) @ self._shares
        scores[np.arange(len(labels)), [self.labels.names.index(label) for label in labels]] = 0
        return np.asarray(is_similar | (scores.max(axis=1) > _NEARLY))

    @property
    def taught_labels(self) -> set[str]:
        return {self.labels.names[number] for number in self._taught}

    def revised(self, embedding: Array, output: Array) -> Array | None:
        """The four outputs as the corrections would have them. None if none applies."""
        similarity = self._points @ self._unit(embedding)
        to_corrections = similarity[: len(self._taught)].round(4)
        if (closest := to_corrections.max()) > self._same or closest == 1:
            return self.labels.leaning(self._taught[to_corrections == closest][-1], 1)
        if self._shares is None:
            return None
        scores = kernel(similarity) @ self._shares
        if scores[label := int(scores.argmax())] < TAKES_OVER:
            return None
        confidence = float(np.interp(scores[label], [TAKES_OVER, 0.6], [0.8, 0.99]))
        taught = self.labels.leaning(label, confidence)
        return min(taught, output, key=lambda it: float(deviation(self.labels.patterns[label], it)))


def kernel(similarity: NDArray[Any]) -> Array:
    return np.asarray(np.exp(_SHARPNESS * (similarity - 1)))


def fitted_shares(
    label: int, points: Array, taught: NDArray[np.int64], their_labels: NDArray[np.int64]
) -> Array:
    """What each point adds to a label's score. `points` is the corrections, then the landmarks."""
    count, against = len(taught), np.flatnonzero(their_labels != label)
    sizes = np.bincount(their_labels)[their_labels[against]]
    rows = np.concatenate([np.arange(count), count + against])
    slack = np.concatenate([np.ones(count), np.maximum(1, sizes / _LANDMARK_WEIGHT)])
    wanted = np.concatenate([taught == label, np.zeros(len(against))])
    shares = np.zeros(len(points), np.float32)
    shares[rows] = np.linalg.solve(kernel(points[rows] @ points[rows].T) + np.diag(slack), wanted)
    return shares
