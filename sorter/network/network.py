"""A chain of layers, and back-propagation through it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from sorter.network.layers import KINDS, Array, Dense, Layer, ReLU, Transposing
from sorter.network.losses import Loss


class Network:
    """Layers applied in order to a batch, which is always the first axis."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = list(layers)

    @classmethod
    def perceptron(
        cls, sizes: Sequence[int], rng: np.random.Generator, activation: Callable[[], Layer] = ReLU
    ) -> Self:
        """Dense layers of these sizes, with `activation` between them and none after the last."""
        layers: list[Layer] = []
        for inputs, outputs in pairwise(sizes):
            layers += [Dense.random(inputs, outputs, rng), activation()]
        return cls(layers[:-1])

    @classmethod
    def transposing(
        cls,
        start: tuple[int, int],
        end: tuple[int, int],
        rng: np.random.Generator,
        hidden: Sequence[int] = (),
    ) -> Self:
        """Map matrices of shape `start` to `end`, in two layers and one more for each `hidden`."""
        sides = [start[1], start[0], *hidden, end[1], end[0]]
        pairs = zip(sides, sides[2:], strict=False)
        return cls([Transposing.random(old, new, rng) for old, new in pairs])

    def __call__(self, inputs: Array) -> Array:
        for layer in self.layers:
            inputs = layer.forward(inputs)
        return inputs

    @property
    def parameters(self) -> list[Array]:
        return [parameter for layer in self.layers for parameter in layer.parameters]

    def backpropagate(self, inputs: Array, targets: Array, loss: Loss) -> tuple[float, list[Array]]:
        """The loss on this batch, and its gradient at each of `parameters`."""
        values = [inputs]
        for layer in self.layers:
            values.append(layer.forward(values[-1]))
        cost, gradient = loss(values[-1], targets)
        gradients: list[Array] = []
        for index, layer in reversed(list(enumerate(self.layers))):
            gradients[:0] = layer.gradients(values[index], values[index + 1], gradient)
            if index:
                gradient = layer.backward(values[index], values[index + 1], gradient)
        return cost, gradients

    def to_arrays(self) -> dict[str, Array]:
        """Arrays named `position.kind.index`; a layer without parameters gets an empty one."""
        return {
            f"{position}.{layer.kind}.{index}": parameter
            for position, layer in enumerate(self.layers)
            for index, parameter in enumerate(layer.parameters or [np.zeros(0, np.float32)])
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """The inverse of `to_arrays`. Raises ValueError for any other arrays."""
        found: dict[tuple[int, str], list[Array]] = {}
        try:
            for name in sorted(arrays):
                position, kind, _ = name.split(".")
                parameters = found.setdefault((int(position), kind), [])
                if arrays[name].size:
                    parameters.append(arrays[name])
            return cls([KINDS[kind](*found[position, kind]) for position, kind in sorted(found)])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError("these arrays do not describe a network") from error
