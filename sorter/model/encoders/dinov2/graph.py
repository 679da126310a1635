"""Writes the published parameters out as an ONNX graph, with no need for PyTorch."""

import numpy as np

from sorter.model.encoders.pretrained import COLOUR_MEAN, COLOUR_SPREAD, Parameters
from sorter.model.encoders.transformer import Architecture, TransformerBuilder
from sorter.model.storage import Arrays

_LAYERS, _WIDTH = 12, 384
_ARCHITECTURE = Architecture(
    heads=6,
    activation="Gelu",
    norms=("norm1", "norm2"),
    query_key_value=(
        "attention.attention.query",
        "attention.attention.key",
        "attention.attention.value",
    ),
    attention_output="attention.output.dense",
    gains=("layer_scale1.lambda1", "layer_scale2.lambda1"),
)


def convert(parameter: Parameters, *, quantise: bool = True) -> Arrays:
    """The graph's bytes, and what to add to the class token and to each of 37x37 patches.

    The graph takes patches of raw 0-255 pixels: normalising is folded into the first layer.
    """
    name = "embeddings.patch_embeddings.projection"
    projection = parameter(f"{name}.weight").transpose(2, 3, 1, 0) / COLOUR_SPREAD[:, None]
    bias = parameter(f"{name}.bias") - (projection * COLOUR_MEAN[:, None]).sum(axis=(0, 1, 2))
    builder = TransformerBuilder(parameter, _ARCHITECTURE, quantise)
    flat = (projection / 255).reshape(-1, _WIDTH).astype(np.float32)
    tokens = builder.add("Add", builder.add("MatMul", "patches", flat), "positions")
    for layer in range(_LAYERS):
        tokens = builder.layer(tokens, f"encoder.layer.{layer}")
    tokens = builder.normalise(tokens, "layernorm")

    patches, positions, output = (
        {value: (1, "tokens", width)}
        for value, width in (("patches", len(flat)), ("positions", _WIDTH), (tokens, _WIDTH))
    )
    table = parameter("embeddings.position_embeddings")[0]
    return {
        "graph": builder.serialised("dinov2-small", patches | positions, output),
        "class_token": table[:1] + parameter("embeddings.cls_token")[0],
        "positions": (table[1:] + bias).reshape(37, 37, _WIDTH).astype(np.float32),
    }
