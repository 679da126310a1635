"""The file that `sorter learn` writes: corrected photos, as each look sees them."""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sorter.model import migrations, storage
from sorter.model.errors import ModelError
from sorter.model.looks import Sight, is_shortcut
from sorter.model.storage import About, Arrays
from sorter.model.weights import Weights
from sorter.network import Array

VERSION = 2
MAX_CORRECTIONS = 5000


class CorrectedPhoto(NamedTuple):
    label: str
    embeddings: dict[str, Array]
    """By the name of each taught look's sight. A shortcut's may be missing."""


Corrections = dict[str, CorrectedPhoto]
"""By key, oldest first."""


def _essential_sights(weights: Weights) -> list[Sight]:
    taught = [look.sight for look in weights.taught_looks]
    return [sight for sight in taught if not is_shortcut(sight, weights.sights)]


def corrections_path(state: Path, weights: Weights) -> Path:
    """One file for all weights with the same labels and embeddings, so an upgrade keeps it."""
    sides = [sight.side for sight in _essential_sights(weights) if sight.encoder]
    space = sides or storage.checksum(weights.hue_network.arrays)
    return path_named(state, [sorted(weights.labels.names), space])


def path_named(state: Path, description: object) -> Path:
    name = hashlib.sha256(json.dumps(description).encode()).hexdigest()
    return state / f"learned-{name[:12]}.safetensors"


def all_paths(state: Path) -> list[Path]:
    """The files for all weights, oldest first."""
    with contextlib.suppress(OSError):
        return sorted(state.glob("learned-*.safetensors"), key=os.path.getmtime)
    return []


def needed(weights: Weights) -> list[str]:
    """The names of the sights without which a correction is of no use."""
    return [sight.name for sight in _essential_sights(weights)]


def seen_by(sight: Sight, corrections: Corrections) -> Corrections:
    return {key: photo for key, photo in corrections.items() if sight.name in photo.embeddings}


def contents(corrections: Corrections) -> tuple[About, Arrays]:
    """The corrections as they are stored: an array of (corrections, width) for each look.

    A row of NaN stands for a missing embedding.
    """
    photos = list(corrections.values())
    about = {"keys": list(corrections), "labels": [photo.label for photo in photos]}
    samples = {name: it for photo in photos for name, it in photo.embeddings.items()}
    arrays = {}
    for name, sample in samples.items():
        missing = np.full_like(sample, np.nan)
        arrays[name] = np.stack([photo.embeddings.get(name, missing) for photo in photos])
    return about, arrays


def save_corrections(path: Path, corrections: Corrections) -> None:
    storage.save(path, "corrections", *contents(corrections), VERSION)


def labels_in(path: Path) -> dict[str, str]:
    """By key, whichever weights the file is for."""
    about = storage.load(path, "corrections", VERSION).about
    return dict(zip(about["keys"], about["labels"], strict=True))


def seen_elsewhere(path: Path, names: Sequence[str]) -> dict[str, dict[str, Array]]:
    """Embeddings by these sights in the files beside `path`, so a deleted photo still teaches."""
    found: dict[str, dict[str, Array]] = {}
    is_shared = not any(name.startswith("hue/") for name in names)  # Each hue network is random.
    for other in all_paths(path.parent) if is_shared else []:
        with contextlib.suppress(ModelError):
            # Version 1 does not say whose embeddings it holds.
            if other != path and storage.load(other, "corrections", VERSION).version > 1:
                found |= {key: it.embeddings for key, it in read_corrections(other, names).items()}
    return found


def read_corrections(path: Path, names: Sequence[str]) -> Corrections:
    """Raises ModelError unless each has the embeddings of these names."""
    about, arrays, version = storage.load(path, "corrections", VERSION)
    try:
        if version == 1:
            arrays = migrations.corrections_from_1(arrays, names)
        corrections = {}
        for row, (key, label) in enumerate(zip(about["keys"], about["labels"], strict=True)):
            seen = {name: it[row] for name, it in arrays.items() if not np.isnan(it[row]).any()}
            if not set(names) <= set(seen):
                raise LookupError("an embedding that the weights need")
            corrections[key] = CorrectedPhoto(label, seen)
        return corrections
    except (LookupError, TypeError, ValueError) as error:
        raise ModelError(f"{path} does not fit these weights") from error
