"""The compact form in which an embedding is kept for every photo."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sorter.model import storage
from sorter.model.looks import Sight
from sorter.model.patches import HueNetwork
from sorter.network import Array

_STEP_BYTES = 4
_ROWS_AT_ONCE = 1024


def kind(sight: Sight, hue_network: HueNetwork) -> str:
    """Encoder, size and encoding. Hue networks are random, so each is an encoder of its own."""
    if sight.encoder:
        return f"{sight.name}/int8"
    return f"hue-{storage.checksum(hue_network.arrays):08x}/{sight.side}/int8"


def packed(embedding: Array) -> bytes:
    """A little-endian float32 step, then each number as a signed byte of that many steps."""
    step = np.abs(embedding).max() / 127 or 1
    return np.array(step, "<f4").tobytes() + np.rint(embedding / step).astype(np.int8).tobytes()


def _rows(embeddings: Sequence[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(embeddings), np.int8).reshape(len(embeddings), -1)


def steps(embeddings: Sequence[bytes]) -> NDArray[np.int8]:
    """One or more packed embeddings of one kind, as rows that have their directions."""
    return _rows(embeddings)[:, _STEP_BYTES:]


def unpacked(embeddings: Sequence[bytes]) -> Array:
    """The same with their lengths."""
    rows = _rows(embeddings)
    return np.asarray(rows[:, :_STEP_BYTES].copy().view("<f4") * rows[:, _STEP_BYTES:])


def cosines(embeddings: Sequence[bytes], vector: Array) -> Array:
    """Between each packed embedding and a vector. It works in pieces that stay in the cache."""
    found = np.empty(len(embeddings), np.float32)
    for start in range(0, len(embeddings), _ROWS_AT_ONCE):
        rows = steps(embeddings[start : start + _ROWS_AT_ONCE]).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)) * np.linalg.norm(vector)
        found[start : start + len(rows)] = rows @ vector / np.maximum(lengths, 1e-12)
    return found
