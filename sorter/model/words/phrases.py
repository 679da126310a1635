"""Scores photos for the categories that are named in words.

A category's margin is how far its best phrase leads the photo's best rivals in the vocabulary.
Several rivals are averaged, since one that is more exact than the category may beat it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorter.model.words.space import Directions, Photos, Scores, unit
from sorter.network import Array

_SHARPNESS = 117.3
"""SigLIP's own factor from cosines to log-odds."""


class Calibration(NamedTuple):
    """Fitted on training photos, so that a margin of 0 is the right cut."""

    rivals: int
    rival_weight: float
    lead: float
    takes_in_from: float
    """How like a category a word of the vocabulary must be to be no rival of it."""


AMONG_ALL = Calibration(rivals=10, rival_weight=0.79, lead=1.7, takes_in_from=0.4)
AMONG_KINDS = Calibration(rivals=5, rival_weight=1.0, lead=0.5, takes_in_from=0.45)
"""For a subfolder, whose rivals are much like it."""


def likeness(vocabulary: Array, phrases: Array) -> Array:
    """Of each word to the nearest phrase, apart from what all the words have in common."""
    centre = vocabulary.mean(axis=0)
    return np.asarray((unit(vocabulary - centre) @ unit(phrases - centre).T).max(axis=1))


class Contest:
    """Categories that have one vocabulary for their rivals."""

    def __init__(
        self, vocabulary: Array, prompted: Mapping[str, Array], calibration: Calibration
    ) -> None:
        """`prompted` is (phrases, prompts, width) for each. The vocabulary has the first prompt."""
        self.names, self._calibration = list(prompted), calibration
        self._phrases = Directions(np.vstack([it.mean(axis=1) for it in prompted.values()]))
        self._starts = np.cumsum([0, *map(len, prompted.values())])[:-1]
        is_rival = np.array([self._rivals(vocabulary, it[:, 0]) for it in prompted.values()])
        # Most words rival every category, so the best of those are found only once.
        is_shared = is_rival.all(axis=0)
        self._shared = Directions(vocabulary[is_shared])
        self._others = Directions(vocabulary[~is_shared])
        self._own_rivals = is_rival[:, ~is_shared]

    def _rivals(self, vocabulary: Array, phrases: Array) -> NDArray[np.bool_]:
        alike = likeness(vocabulary, phrases)
        # However wide the category, half of the words stay its rivals.
        return np.asarray(alike <= np.maximum(self._calibration.takes_in_from, np.median(alike)))

    def margins(self, photos: Photos) -> Scores:
        """As (photos, categories)."""
        count, weight, lead, _ = self._calibration
        own = np.maximum.reduceat(photos.along(self._phrases), self._starts, axis=1)
        shared, others = _best(photos.along(self._shared), count), photos.along(self._others)
        rivals = [
            _best(np.hstack([shared, others[:, is_rival]]), count).mean(axis=1, dtype=np.float64)
            for is_rival in self._own_rivals
        ]
        return np.asarray(_SHARPNESS * (own - weight * np.stack(rivals, axis=1)) - lead)


def _best(scores: Array, count: int) -> Array:
    return np.sort(scores, axis=1)[:, -count:]
