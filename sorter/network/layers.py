"""Layers: each maps a batch forward, and a gradient backward."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


def sigmoid(values: Array) -> Array:
    """The logistic function, by way of tanh, which cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))


class Layer:
    """A step of a network. `type(layer)(*layer.parameters)` rebuilds it."""

    kind: ClassVar[str]

    def __init__(self, *parameters: Array) -> None:
        self.parameters = parameters

    def forward(self, inputs: Array) -> Array:
        raise NotImplementedError

    def backward(self, inputs: Array, outputs: Array, gradient: Array) -> Array:
        """The loss's gradient at the inputs, given its `gradient` at the outputs."""
        raise NotImplementedError

    def gradients(self, inputs: Array, outputs: Array, gradient: Array) -> tuple[Array, ...]:
        """The loss's gradient at each parameter."""
        return ()


class Dense(Layer):
    """`inputs @ weights + bias`: (batch, inputs) to (batch, outputs)."""

    kind = "dense"

    def __init__(self, weights: Array, bias: Array) -> None:
        super().__init__(weights, bias)
        self.weights, self.bias = weights, bias

    @classmethod
    def random(cls, inputs: int, outputs: int, rng: np.random.Generator) -> Self:
        """Normal weights scaled by 1/sqrt(fan-in)."""
        weights = rng.normal(0, inputs**-0.5, (inputs, outputs))
        return cls(weights.astype(np.float32), np.zeros(outputs, np.float32))

    def forward(self, inputs: Array) -> Array:
        return inputs @ self.weights + self.bias

    def backward(self, inputs: Array, outputs: Array, gradient: Array) -> Array:
        return gradient @ self.weights.T

    def gradients(self, inputs: Array, outputs: Array, gradient: Array) -> tuple[Array, ...]:
        return inputs.T @ gradient, gradient.sum(axis=0)


class ReLU(Layer):
    kind = "relu"

    def forward(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0)

    def backward(self, inputs: Array, outputs: Array, gradient: Array) -> Array:
        return gradient * (outputs > 0)


class Sigmoid(Layer):
    kind = "sigmoid"

    def forward(self, inputs: Array) -> Array:
        return sigmoid(inputs)

    def backward(self, inputs: Array, outputs: Array, gradient: Array) -> Array:
        return gradient * outputs * (1 - outputs)


class Transposing(Layer):
    """`sigmoid(X @ W).T`, without bias: (batch, rows, columns) to (batch, outputs, rows).

    Each layer replaces one side of the matrix, so two map any shape to any other.
    """

    kind = "transposing"

    def __init__(self, weights: Array) -> None:
        super().__init__(weights)
        self.weights = weights

    @classmethod
    def random(cls, columns: int, outputs: int, rng: np.random.Generator) -> Self:
        """Weights uniform in -1 to 1."""
        return cls(rng.uniform(-1, 1, (columns, outputs)).astype(np.float32))

    def forward(self, inputs: Array) -> Array:
        return sigmoid(inputs @ self.weights).mT

    def backward(self, inputs: Array, outputs: Array, gradient: Array) -> Array:
        return Sigmoid().backward(inputs, outputs, gradient).mT @ self.weights.T

    def gradients(self, inputs: Array, outputs: Array, gradient: Array) -> tuple[Array, ...]:
        at_product = Sigmoid().backward(inputs, outputs, gradient).mT
        return (np.tensordot(inputs, at_product, axes=([0, 1], [0, 1])),)


KINDS: dict[str, type[Layer]] = {layer.kind: layer for layer in (Dense, ReLU, Sigmoid, Transposing)}
