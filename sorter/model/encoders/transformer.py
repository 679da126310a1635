"""A transformer's layers as ONNX nodes: the one graph code of DINOv2 and both SigLIP towers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from onnx import helper

from sorter.model.encoders.building import MICROSOFT, GraphBuilder
from sorter.model.encoders.pretrained import Parameters
from sorter.network import Array

# Seven bits, not eight: processors without VNNI add pairs of products in 16 bits,
# and eight would overflow there. So every processor computes the same sums.
_LARGEST = 63
_GELU_DEPTH = np.array([0.2], np.float32)
"""GELU's output never falls this far below zero."""


class Architecture(NamedTuple):
    """How one network's layers differ from another's, and what it calls their parameters."""

    heads: int
    activation: str
    """One of ONNX Runtime's own operators."""
    norms: tuple[str, str]
    """Before the attention, and before the perceptron."""
    query_key_value: tuple[str, str, str]
    attention_output: str
    gains: tuple[str, str] | None = None
    """What scales the output of the attention, and that of the perceptron."""
    has_outliers: bool = False
    """A few tokens are far larger than the rest inside the perceptron."""


class TransformerBuilder(GraphBuilder):
    def __init__(self, parameter: Parameters, architecture: Architecture, quantise: bool) -> None:
        super().__init__()
        self.parameter, self._architecture, self._quantise = parameter, architecture, quantise

    def normalise(self, tokens: str, name: str) -> str:
        weight, bias = self.parameter(f"{name}.weight"), self.parameter(f"{name}.bias")
        return self.add("LayerNormalization", tokens, weight, bias, epsilon=1e-6)

    def product(self, tokens: str, weight: Array, bias: Array) -> str:
        """`tokens @ weight + bias`."""
        if not self._quantise:
            return self.add("Add", self.add("MatMul", tokens, weight), bias)
        step = np.abs(weight).max(axis=0) / _LARGEST + np.float32(1e-12)
        whole = np.round(weight / step).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", tokens, whole, step, "", bias, domain=MICROSOFT)

    def linear(self, tokens: str, *names: str, gain: str | None = None) -> str:
        """Several `names` make one wide layer."""
        return self.product(tokens, *self._weight_and_bias(names, gain))

    def _weight_and_bias(self, names: Sequence[str], gain: str | None) -> tuple[Array, Array]:
        weight = np.vstack([self.parameter(f"{name}.weight") for name in names]).T
        bias = np.hstack([self.parameter(f"{name}.bias") for name in names])
        if gain:
            weight, bias = weight * self.parameter(gain), bias * self.parameter(gain)
        return weight, bias

    def attention(self, query: str | Array, key: str, value: str) -> str:
        heads = self._architecture.heads
        return self.add("MultiHeadAttention", query, key, value, num_heads=heads, domain=MICROSOFT)

    def perceptron(self, tokens: str, name: str, gain: str | None = None) -> str:
        wide = self.linear(tokens, f"{name}.fc1")
        wide = self.add(self._architecture.activation, wide, domain=MICROSOFT)
        weight, bias = self._weight_and_bias([f"{name}.fc2"], gain)
        if not self._architecture.has_outliers:
            return self.product(wide, weight, bias)
        # All tokens share one quantisation step, so each is first brought to the same size.
        size = self.add("Max", self.add("ReduceMax", wide, np.array([-1])), _GELU_DEPTH)
        narrow = self.product(self.add("Div", wide, size), weight, np.zeros_like(bias))
        return self.add("Add", self.add("Mul", narrow, size), bias)

    def layer(self, tokens: str, name: str) -> str:
        names = self._architecture
        gains = [f"{name}.{gain}" for gain in names.gains] if names.gains else [None, None]
        parts = [f"{name}.{part}" for part in names.query_key_value]
        together = self.linear(self.normalise(tokens, f"{name}.{names.norms[0]}"), *parts)
        self.nodes.append(helper.make_node("Split", [together], parts, axis=2, num_outputs=3))
        mixed = self.attention(*parts)
        mixed = self.linear(mixed, f"{name}.{names.attention_output}", gain=gains[0])
        tokens = self.add("Add", tokens, mixed)
        normal = self.normalise(tokens, f"{name}.{names.norms[1]}")
        return self.add("Add", tokens, self.perceptron(normal, f"{name}.mlp", gains[1]))
