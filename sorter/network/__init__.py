"""A small neural network library in numpy. It knows nothing of photos."""

from sorter.network.layers import Array, Dense, Layer, ReLU, Sigmoid, Transposing
from sorter.network.losses import Loss, cross_entropy, softmax, squared_error
from sorter.network.network import Network
from sorter.network.training import fit

__all__ = [
    "Array",
    "Dense",
    "Layer",
    "Loss",
    "Network",
    "ReLU",
    "Sigmoid",
    "Transposing",
    "cross_entropy",
    "fit",
    "softmax",
    "squared_error",
]
