"""Loads the whole model: the weights, the categories, and all that they have been taught."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sorter.config import Config
from sorter.journal.journal import Journal
from sorter.model.classifier import Model
from sorter.model.corrections import Corrections, corrections_path
from sorter.model.errors import ModelError
from sorter.model.ledger import Ledger, ledger_path, load_ledger
from sorter.model.loading import load_weights, model_of, notice
from sorter.model.weights import Weights
from sorter.model.words.advice import require_readable
from sorter.model.words.building import with_categories
from sorter.model.words.preparing import prepare_network
from sorter.model.words.tree import Tree
from sorter.sorting.examples import embedded_examples
from sorter.sorting.learning import parse_key
from sorter.system.errors import StateError
from sorter.system.memory import return_freed_memory, reuse_freed_memory
from sorter.training import lessons


def current_model(
    config: Config,
    *,
    writable: bool,
    other: Path | None = None,
    reading: Callable[[Path], None] = lambda path: None,
) -> Model:
    """What the config asks for, or `other` weights with its categories and no corrections.

    Corrections that were learned with other weights are carried over. That opens their photos,
    and if the state is `writable` the result is kept. `reading` hears of each file that counts.
    """
    reuse_freed_memory()  # Or a daemon would stay larger by each file that it checks.
    is_configured = other in (None, config.weights)
    reading(config.weights)
    weights = Weights.load(other) if other and not is_configured else load_weights(config)
    tree = Tree(weights.labels.names, config)
    require_readable(config)
    examples = embedded_examples(config, reading)
    reading(ledger_path(config.state))
    ledger: Ledger = {}
    if is_configured:
        ledger = load_ledger(config.state, corrections_path(config.state, weights))

    def taught(file: lessons.CorrectionsFile, labels: dict[str, str]) -> Corrections:
        if not is_configured:
            return {}
        reading(file.path)
        file.read()
        file.update(labels, partial(_located, config, ledger))
        if writable and file.is_changed:
            try:
                file.save()
            except (ModelError, OSError) as error:
                notice(f"The corrections will have to be carried over again: {error}")
            reading(file.path)
        return file.photos

    for_weights = lessons.labels_for_weights(ledger, weights)
    model = model_of(
        weights, taught(lessons.file_for_weights(config, weights), for_weights), config
    )
    if config.categories:
        prepare_network(config)
        seen = taught(lessons.file_for_categories(config), lessons.labels_for_categories(ledger))
        model = with_categories(model, config, tree, examples, ledger, seen)
        return_freed_memory()
    return model


def _located(config: Config, ledger: Ledger, keys: list[str]) -> dict[str, str]:
    """Where the photos are that still stand as they were corrected."""
    paths = {}
    journal = Journal(config.state, writable=False)
    with contextlib.closing(journal), contextlib.suppress(StateError):
        for key in keys:
            number, filed_at = parse_key(key)
            shot = journal.shots.get(number)
            if shot and (shot.filed_at, shot.label) == (filed_at, ledger[key].label):
                paths[key] = shot.photo.path
    return paths
