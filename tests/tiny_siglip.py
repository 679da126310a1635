"""A random network of SigLIP's shape, with one thin layer, so that no test need download it."""

import io
import shutil
from pathlib import Path

import numpy as np
import sentencepiece

from sorter.model.encoders.fetching import store
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.encoders.siglip.graph import convert
from sorter.model.encoders.siglip.text import LENGTH, TOKENIZER
from sorter.model.words.vocabulary import SUBJECTS

WIDTH, INNER, PIECES = SIGLIP_BASE.width, 16, 300
SHAPES = {
    "token_embedding.weight": (PIECES, WIDTH),
    "text_model.embeddings.position_embedding.weight": (LENGTH, WIDTH),
    "vision_model.embeddings.position_embedding.weight": (196, WIDTH),
    "patch_embedding.weight": (WIDTH, 3, 16, 16),
    "in_proj_weight": (3 * WIDTH, WIDTH),
    "in_proj_bias": (3 * WIDTH,),
    "probe": (1, 1, WIDTH),
    "fc1.weight": (INNER, WIDTH),
    "fc1.bias": (INNER,),
    "fc2.weight": (WIDTH, INNER),
    "bias": (WIDTH,),
    "weight": (WIDTH, WIDTH),
}


def tokenizer():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SUBJECTS),
        model_writer=model,
        vocab_size=PIECES,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        pad_id=0,
        minloglevel=2,
    )
    return np.frombuffer(model.getvalue(), np.uint8)


def parameter(name):
    if name == TOKENIZER:
        return tokenizer()
    if "norm" in name:
        return np.full(WIDTH, name.endswith("weight"), np.float32)
    shape = next(shape for ending, shape in SHAPES.items() if name.endswith(ending))
    spread = 0.001 if "bias" in name or "position" in name else 0.03  # So that the input counts.
    return np.random.default_rng(list(name.encode())).normal(0, spread, shape).astype(np.float32)


def make_cache(folder):
    """What `XDG_CACHE_HOME` holds once the network has been converted."""
    store(SIGLIP_BASE, folder / "sorter", convert(parameter, layers=1))
    return folder


def use_cache(site, made, monkeypatch):
    """Gives the site, and this process, a copy of their own, and no way to download."""
    cache = Path(shutil.copytree(made, site.home / "cache"))
    for name, value in (("XDG_CACHE_HOME", str(cache)), ("HF_HUB_OFFLINE", "1")):
        site.env[name] = value
        monkeypatch.setenv(name, value)
    site.env["HF_HOME"] = str(site.home / "hub")
    site.env.pop("HF_HUB_CACHE", None)
