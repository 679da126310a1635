"""Losses: each gives its mean over a batch, and its gradient at the outputs."""

from collections.abc import Callable

import numpy as np

from sorter.network.layers import Array

Loss = Callable[[Array, Array], tuple[float, Array]]


def softmax(scores: Array) -> Array:
    """Scores to probabilities, along the last axis."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def squared_error(outputs: Array, targets: Array) -> tuple[float, Array]:
    """Half the summed squared difference."""
    difference = outputs - targets
    return float((difference**2).sum()) / (2 * len(outputs)), difference / len(outputs)


def cross_entropy(scores: Array, targets: Array) -> tuple[float, Array]:
    """Cross-entropy of softmax(scores). A row of `targets` sums to that example's weight."""
    probabilities = softmax(scores)
    cost = -(targets * np.log(probabilities + 1e-30)).sum()
    gradient = probabilities * targets.sum(axis=-1, keepdims=True) - targets
    return float(cost) / len(scores), gradient / len(scores)
