"""Scores photos for the categories that are shown by examples.

Each is a ridge regression of its examples against the background's photos, less those that
look like more examples. The cut follows how well the examples predict each other, so ten photos
of one cat make a narrow category and ten of any pets a wide one.
"""

from collections.abc import Mapping

import numpy as np

from sorter.model.words.background import Background
from sorter.model.words.space import Offsets, Photos, Scores, unit
from sorter.network import Array

MIN_EXAMPLES, MAX_EXAMPLES = 5, 200
_EXAMPLES_WEIGHT, _BACKGROUND_SLACK = 10, 10
_LOOKS_LIKE_ONE = 0.7
"""A share of the examples' likeness to each other."""
_RARE_MEANING = 0.3
# Fitted on training photos, so that a margin of 0 is the right cut.
_SHARPNESS, _SHARE_OF_TYPICAL, _LEAD = 18.75, 0.54, 0.035


class Likenesses:
    def __init__(
        self, examples: Mapping[str, Photos], background: Background, vocabulary: Array
    ) -> None:
        self.names = list(examples)
        meaning, others = _meaning(vocabulary), background.centred(background.photos)
        meaning /= np.linalg.norm(others @ meaning, axis=1).mean()
        fits = [
            _fit(background.centred(it) @ meaning, others @ meaning) for it in examples.values()
        ]
        vectors = np.stack([meaning @ vector for vector, _ in fits])
        self._offsets = Offsets(vectors, background.centre)
        self._lengths = np.linalg.norm(vectors, axis=1)
        self._cuts = np.array([cut for _, cut in fits])

    def margins(self, photos: Photos) -> Scores:
        """As (photos, categories)."""
        return np.asarray(_SHARPNESS * (self._offsets.cosines(photos) * self._lengths - self._cuts))


def _meaning(vocabulary: Array) -> Array:
    """A projection that keeps what words can tell apart, and drops light, framing and noise."""
    centred = vocabulary - vocabulary.mean(axis=0)
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    floor = _RARE_MEANING * (sizes**2).sum() / centred.shape[1]
    return np.asarray((axes.T * (sizes**2 / (sizes**2 + floor))) @ axes)


def _fit(examples: Array, others: Array) -> tuple[Array, float]:
    """A vector, and how far along it a photo must lie."""
    count = len(examples)
    to_each_other = (unit(examples.sum(axis=0) - examples) * examples).sum(axis=1).mean()
    others = others[others @ unit(examples.mean(axis=0)) < _LOOKS_LIKE_ONE * to_each_other]
    points = np.vstack([examples, others])
    wanted = (np.arange(len(points)) < count).astype(np.float32)
    slack = np.where(wanted, count / _EXAMPLES_WEIGHT, _BACKGROUND_SLACK)
    inverse = np.linalg.inv(points @ points.T + 1 + np.diag(slack))
    shares = inverse @ wanted
    # What each example would score if it were left out, which ridge regression gives in one step.
    typical = (wanted - shares / np.diag(inverse))[:count].mean()
    cut = _SHARE_OF_TYPICAL * typical + _LEAD - shares.sum()
    return (points.T @ shares).astype(np.float32), float(cut)
