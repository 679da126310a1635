"""Sets, from held-out scores, where the threshold falls and when a quick look is enough."""

from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from sorter.model.labels import THRESHOLD, Labels, log_odds
from sorter.network import Array

SUREST = 4.3
"""No look but the last settles on a category with less margin. Held-out mistakes stay below it."""
_JITTER = 0.75
"""About how far a margin moves when a thumbnail stands in for the picture."""
Classes = NDArray[np.int64]


def balance(classes: Classes) -> Array:
    """A weight for each example that makes every label count the same. The mean is 1."""
    sizes = np.bincount(classes)
    return np.asarray(len(classes) / np.count_nonzero(sizes) / sizes[classes], np.float32)


def catch_all_shift(scores: Array, classes: Classes, false_positive_cost: float) -> float:
    """What to add to the catch-all's score so that THRESHOLD makes the cheapest mistakes."""
    lead = scores[:, :-1].max(axis=1) - scores[:, -1]
    is_rest = classes == scores.shape[1] - 1
    cuts = np.linspace(-6, 6, 241)
    # Mistakes are counted softly, so that a clean gap between the labels is cut in its middle.
    accepted = 0.5 + 0.5 * np.tanh(lead - cuts[:, None])
    cost = np.where(is_rest, false_positive_cost * accepted, 1 - accepted) @ balance(classes)
    return float(cuts[cost.argmin()]) + log_odds(THRESHOLD)


def band_of_doubt(labels: Labels, scores: Array, classes: Classes) -> tuple[float, float]:
    """The margins between which nearly all of a quick look's mistakes fall.

    `scores` is (photos, views, labels). The varied views stand in for unfamiliar photos.
    """
    _, mistakes = _margins(labels, scores, classes)
    is_rest = classes == len(labels.names) - 1
    low = np.quantile(mistakes[~is_rest], 0.001) - _JITTER
    return _widened(low, np.quantile(mistakes, 0.9997), classes)


def band_of_shortcut(labels: Labels, scores: Array, classes: Classes) -> tuple[float, float]:
    """The same for a shortcut, from photos that were held out with all that are like them.

    It turns away at most 1% of a category's photos. Its rarest mistakes are too few to
    go by, so it also passes on 28% of the catch-all's photos and half of a category's.
    """
    margins, mistakes = _margins(labels, scores, classes)
    is_rest = classes == len(labels.names) - 1
    of_rest, of_categories = margins[is_rest, 0], margins[~is_rest, 0]
    low = min(np.quantile(of_categories, 0.01), np.quantile(of_rest, 0.72))
    high = max(np.quantile(mistakes, 0.9997), np.quantile(of_categories, 0.5))
    return _widened(low, high, classes)


def _margins(labels: Labels, scores: Array, classes: Classes) -> tuple[Array, Array]:
    """Each verdict's margin, as (photos, views); and the same with 0 for those that are right."""
    rows = scores.reshape(-1, scores.shape[2])
    verdicts = [labels.verdict(labels.output(row), THRESHOLD) for row in rows]
    margins = np.reshape([it.margin for it in verdicts], scores.shape[:2])
    given = np.reshape([labels.names.index(it.label) for it in verdicts], scores.shape[:2])
    return margins, np.where(given == classes[:, None], 0, margins)


def _widened(low: SupportsFloat, high: SupportsFloat, classes: Classes) -> tuple[float, float]:
    # A small set shows too few mistakes to go by.
    least = 2.0 if len(classes) >= 2000 else 4.0
    return round(min(float(low), -least), 3), round(max(float(high), SUREST), 3)
