"""Writes both towers out as ONNX graphs, with no need for PyTorch."""

import numpy as np

from sorter.model import storage
from sorter.model.encoders.pretrained import Parameters
from sorter.model.encoders.siglip.text import TOKENIZER
from sorter.model.encoders.transformer import Architecture, TransformerBuilder
from sorter.model.storage import Arrays

_ARCHITECTURE = Architecture(
    heads=12,
    activation="FastGelu",
    norms=("layer_norm1", "layer_norm2"),
    query_key_value=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_output="self_attn.out_proj",
    has_outliers=True,
)


def convert(parameter: Parameters, *, quantise: bool = True, layers: int = 12) -> Arrays:
    """In parts, so that each process loads only what it needs."""
    table = parameter("text_model.embeddings.token_embedding.weight").astype(np.float16)
    return {
        "tokens.table": table,
        "tokenizer.model": parameter(TOKENIZER),
        **storage.prefixed("picture.", _picture_tower(parameter, quantise, layers)),
        **storage.prefixed("text.", _text_tower(parameter, quantise, layers)),
    }


def _picture_tower(parameter: Parameters, quantise: bool, layers: int) -> Arrays:
    """It takes patches of raw 0-255 pixels: scaling to -1..1 is folded into the first layer."""
    name = "vision_model.embeddings"
    projection = parameter(f"{name}.patch_embedding.weight").transpose(2, 3, 1, 0)
    width = projection.shape[-1]
    flat = projection.reshape(-1, width)
    bias = parameter(f"{name}.patch_embedding.bias") - flat.sum(axis=0)
    builder = TransformerBuilder(parameter, _ARCHITECTURE, quantise)
    tokens = builder.add("Add", builder.add("MatMul", "patches", flat / 127.5), "positions")
    for layer in range(layers):
        tokens = builder.layer(tokens, f"vision_model.encoder.layers.{layer}")
    tokens = builder.normalise(tokens, "vision_model.post_layernorm")
    pooled = _pooled(builder, tokens, "vision_model.head")

    inputs = {"patches": (1, "tokens", len(flat)), "positions": (1, "tokens", width)}
    positions = parameter(f"{name}.position_embedding.weight") + bias
    grid = round(len(positions) ** 0.5)
    graph = builder.in_parts("siglip-picture", inputs, {pooled: (1, 1, width)})
    return storage.prefixed("session.", graph) | {"positions": positions.reshape(grid, grid, width)}


def _pooled(builder: TransformerBuilder, tokens: str, name: str) -> str:
    """One learned query attends to all the tokens."""
    weights = np.split(builder.parameter(f"{name}.attention.in_proj_weight"), 3)
    biases = np.split(builder.parameter(f"{name}.attention.in_proj_bias"), 3)
    query = builder.parameter(f"{name}.probe") @ weights[0].T + biases[0]
    key, value = (builder.product(tokens, weights[part].T, biases[part]) for part in (1, 2))
    pooled = builder.linear(builder.attention(query, key, value), f"{name}.attention.out_proj")
    normal = builder.normalise(pooled, f"{name}.layernorm")
    return builder.add("Add", pooled, builder.perceptron(normal, f"{name}.mlp"))


def _text_tower(parameter: Parameters, quantise: bool, layers: int) -> Arrays:
    """It takes rows of the token table, which stays outside so that only those rows are read."""
    positions = parameter("text_model.embeddings.position_embedding.weight")
    length, width = positions.shape
    builder = TransformerBuilder(parameter, _ARCHITECTURE, quantise)
    tokens = builder.add("Add", "tokens", positions)
    for layer in range(layers):
        tokens = builder.layer(tokens, f"text_model.encoder.layers.{layer}")
    last = builder.add("Gather", tokens, np.array([length - 1]), axis=1)
    last = builder.linear(builder.normalise(last, "text_model.final_layer_norm"), "text_model.head")
    return builder.in_parts("siglip-text", {"tokens": (1, length, width)}, {last: (1, 1, width)})
