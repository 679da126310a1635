"""Puts text into SigLIP's space. Each text is encoded once, and then comes from a file."""

import contextlib
import sys
from collections.abc import Sequence
from functools import partial

import numpy as np

from sorter.config import Config, cache_folder
from sorter.model.encoders.fetching import load_part, load_rows
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.encoders.siglip.text import TextTower, Tokenizer
from sorter.model.errors import ModelError
from sorter.model.storage import Arrays
from sorter.model.words.cache import cached
from sorter.model.words.preparing import prepare_network
from sorter.model.words.space import unit
from sorter.network import Array

PROMPTS = (
    "a photo of {}",
    "{}",
    "a photo of a single {}",
    "a picture of one of the {}",
    "an example of {}",
    "this is a photo of {}",
)
"""Their mean is steadier than any one. A bare plural alone would ask for several of a thing."""
_QUERY_PROMPTS = PROMPTS[:2]
_MANY = 200
"""So many texts take several seconds."""


def embed_texts(config: Config, purpose: str, texts: Sequence[str]) -> Array:
    """A row of length 1 for each text. Prepares the network if it turns out to be needed."""
    return np.array(cached(purpose, texts, partial(_encoded, config)))


def embed_query(config: Config, words: str) -> Array:
    """What `find` compares photos with."""
    texts = [prompt.format(words) for prompt in _QUERY_PROMPTS]
    return unit(embed_texts(config, "queries", texts).mean(axis=0))


def load_tokenizer(config: Config) -> Tokenizer:
    return Tokenizer(_part(config, "tokenizer"))


def _encoded(config: Config, texts: list[str]) -> list[Array]:
    tokenizer = load_tokenizer(config)
    if len(texts) >= _MANY:
        print(f"Encoding {len(texts):,} phrases (needed once).", file=sys.stderr)
    rows = partial(load_rows, SIGLIP_BASE, cache_folder(), "tokens.table")
    tower = TextTower(_part(config, "text"), rows, runs_briefly=len(texts) < _MANY)
    return [unit(tower(tokenizer.padded(text))) for text in texts]


def _part(config: Config, name: str) -> Arrays:
    # Tried first, since preparing reads the whole network to check it.
    with contextlib.suppress(ModelError):
        return load_part(SIGLIP_BASE, cache_folder(), name)
    prepare_network(config)
    return load_part(SIGLIP_BASE, cache_folder(), name)
