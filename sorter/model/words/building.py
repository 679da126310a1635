"""Adds the config's categories to a model, with what they have been taught."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from sorter.config import Config
from sorter.model import embeddings
from sorter.model.classifier import Model
from sorter.model.corrections import Corrections
from sorter.model.identity import Identity
from sorter.model.labels import THRESHOLD, Verdict
from sorter.model.ledger import Ledger
from sorter.model.words.background import Background
from sorter.model.words.categories import Categories
from sorter.model.words.describing import described_categories
from sorter.model.words.lessons import CategoryLesson
from sorter.model.words.space import NAME, Offsets, Photos
from sorter.model.words.tree import Numbers, Tree

_REVISION = 1
"""Raise it with any change to how categories are scored, so that `resort` scores them again."""


def with_categories(
    model: Model,
    config: Config,
    tree: Tree,
    examples: Mapping[str, Sequence[bytes]],
    ledger: Ledger,
    seen: Corrections,
) -> Model:
    """`examples` has the embeddings of each category that is shown by some.

    `seen` has SigLIP's embeddings of the corrections in the `ledger`.
    """
    background = Background()
    categories = described_categories(config, tree, examples, background)
    packed = {key: embeddings.packed(photo.embeddings[NAME]) for key, photo in seen.items()}
    taught = [(ledger[key], it) for key, it in packed.items() if ledger[key].label in tree.labels]
    if taught:
        lesson = CategoryLesson(
            tree, taught, background, _background_labels(categories, background)
        )
        categories = replace(categories, lesson=lesson)
    described = [(it.name, it.phrases, examples.get(it.name)) for it in config.categories]
    words = hashlib.sha256(ascii([_REVISION, described, taught]).encode()).hexdigest()[:12]
    identity = Identity.parse(model.identity)._replace(words=words)
    corrected = _corrected(model, packed, background)
    return replace(model, identity=str(identity), categories=categories, corrected=corrected)


def _corrected(
    model: Model, packed: Mapping[str, bytes], background: Background
) -> dict[str, Offsets] | None:
    by_label = defaultdict(list)
    for key, label in model.corrections.items():
        if key not in packed:
            return None
        by_label[label].append(packed[key])
    return {
        label: Offsets(background.centred(Photos.of(photos)), background.centre)
        for label, photos in by_label.items()
    }


def _background_labels(plain: Categories, background: Background) -> Callable[[str], Numbers]:
    tree, margins = plain.tree, plain.margins(background.photos)

    @cache
    def background_labels(trained: str) -> Numbers:
        verdicts = tree.verdicts([Verdict(trained, 0, 0)] * len(margins), margins, THRESHOLD)
        return np.array([tree.number[verdict.label] for verdict in verdicts])

    return background_labels
