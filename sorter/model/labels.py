"""Labels, their four-output patterns, and the deviation that decides between them."""

import math
import os
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from sorter.model.errors import ModelError
from sorter.network import Array, softmax

CATCH_ALL_PATTERN = (0, 1, 0, 1)
"""The first category gets its opposite: [1, 0, 1, 0]."""
MAX_LABELS = 200
THRESHOLD = 0.2
"""What every model and category is calibrated for."""


class Reading(NamedTuple):
    """What four outputs say, whatever the threshold."""

    nearest: int
    """The number of the category whose pattern is nearest."""
    deviation: float
    against: float
    """The deviation, or more where the outputs lean toward the catch-all."""


class Verdict(NamedTuple):
    label: str
    deviation: float
    """From the nearest category's pattern; the label is that category if within the threshold."""
    margin: float
    """Log-odds past the threshold: above 0 for a category, below for the catch-all."""


def deviation(target: Array, output: Array) -> Array:
    """0 on the target, 0.5 for an undecided answer, 1 for the opposite."""
    return np.asarray(np.sqrt(np.mean((target - output) ** 2, axis=-1)))


def log_odds(share: float) -> float:
    share = min(max(share, 1e-6), 1 - 1e-6)
    return math.log(share / (1 - share))


@dataclass(frozen=True)
class Labels:
    """The categories, and last of all the catch-all."""

    names: tuple[str, ...]
    patterns: Array

    def __post_init__(self) -> None:
        for name in self.names:
            plain = isinstance(name, str) and not set(name) & set("/\\\0")
            if not plain or name.startswith(".") or not 0 < len(os.fsencode(name)) <= 255:
                raise ModelError(f"the label {name!r} is not a plain folder name")
        if len({name.casefold() for name in self.names}) < len(self.names):
            raise ModelError("two labels are the same but for letter case")
        if not 2 <= len(self.names) <= MAX_LABELS or self.patterns.shape != (len(self.names), 4):
            raise ModelError(f"there must be 2 to {MAX_LABELS} labels, each with a pattern")

    @classmethod
    def of(cls, categories: list[str], catch_all: str) -> Self:
        """Spread the patterns out, all at deviation 0.5 from the undecided answer."""
        directions = np.random.default_rng(0).normal(size=(2000, 4))
        sphere = 0.5 + directions / np.linalg.norm(directions, axis=1, keepdims=True)
        pool = np.array(list(product((0.0, 1.0), repeat=4))) if len(categories) < 16 else sphere
        chosen = [np.array(CATCH_ALL_PATTERN, float)]
        pool = pool[deviation(pool, chosen[0]) >= 0.5]
        for _ in categories:
            gaps = deviation(pool[:, None], np.array(chosen)).min(axis=1)
            chosen.append(pool[gaps.argmax()])
        return cls((*categories, catch_all), np.array([*chosen[1:], chosen[0]], np.float32))

    def leaning(self, label: int, confidence: float) -> Array:
        """The four outputs `confidence` of the way from undecided to a label's pattern."""
        return np.asarray(0.5 + confidence * (self.patterns[label] - 0.5))

    def output(self, scores: Array) -> Array:
        """The four outputs for one score a label: toward the best, by its lead over the next.

        Averaging the patterns instead could land between two of them, and so on a third.
        """
        second, best = np.sort(softmax(scores))[-2:]
        return self.leaning(int(scores.argmax()), float(best - second))

    def reading(self, output: Array) -> Reading:
        *categories, rest = deviation(self.patterns, output).tolist()
        # Rounded first, so that the reported figure is the one that decides.
        lowest = round(min(categories), 4)
        against = lowest if lowest <= rest else max(lowest, round(1 - rest, 4))
        return Reading(categories.index(min(categories)), lowest, against)

    def judged(self, reading: Reading, threshold: float) -> Verdict:
        label = self.names[reading.nearest if reading.deviation <= threshold else -1]
        return Verdict(label, reading.deviation, log_odds(threshold) - log_odds(reading.against))

    def verdict(self, output: Array, threshold: float) -> Verdict:
        return self.judged(self.reading(output), threshold)
