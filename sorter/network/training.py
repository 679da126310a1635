"""The optimiser and the training loop."""

import math
from collections.abc import Callable

import numpy as np

from sorter.network.layers import Array
from sorter.network.losses import Loss, cross_entropy
from sorter.network.network import Network


class Adam:
    """Adam with decoupled weight decay. Changes `parameters` in place."""

    def __init__(self, parameters: list[Array], weight_decay: float) -> None:
        self.parameters = parameters
        self.weight_decay = weight_decay
        self.means = [np.zeros_like(parameter) for parameter in parameters]
        self.squares = [np.zeros_like(parameter) for parameter in parameters]
        self.steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        """Move against `gradients`, whose arrays are used up as scratch space."""
        self.steps += 1
        size = rate * math.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        for parameter, gradient, mean, square in zip(
            self.parameters, gradients, self.means, self.squares, strict=True
        ):
            # Keeps a dead unit's averages from fading to denormal numbers, which are slow.
            gradient += 1e-15
            mean *= 0.9
            mean += 0.1 * gradient
            square *= 0.999
            square += 0.001 * np.square(gradient, out=gradient)
            change = np.sqrt(square, out=gradient)
            change += 1e-8
            np.divide(mean, change, out=change)
            change *= size
            parameter *= 1 - rate * self.weight_decay
            parameter -= change


def fit(
    network: Network,
    inputs: Array,
    targets: Array,
    *,
    rng: np.random.Generator,
    loss: Loss = cross_entropy,
    epochs: int = 10,
    batch_size: int = 128,
    rate: float = 1e-3,
    weight_decay: float = 0.0,
    augment: Callable[[Array], Array] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[float]:
    """Train `network` in place, and return each epoch's mean loss.

    The rate climbs to `rate` over the first twentieth of the run, then falls to zero.
    `augment` varies each batch of inputs; `progress` gets (steps done, steps in all).
    """
    optimiser = Adam(network.parameters, weight_decay)
    batches = math.ceil(len(inputs) / batch_size)
    steps = epochs * batches
    history = []
    for _ in range(epochs):
        total = 0.0
        for rows in np.array_split(rng.permutation(len(inputs)), batches):
            batch = augment(inputs[rows]) if augment else inputs[rows]
            cost, gradients = network.backpropagate(batch, targets[rows], loss)
            done = (optimiser.steps + 0.5) / steps
            optimiser.step(gradients, rate * min(20 * done, (1 - done) / 0.95))
            total += cost / batches
            if progress:
                progress(optimiser.steps, steps)
        history.append(total)
    return history
