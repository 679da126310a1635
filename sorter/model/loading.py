"""Loading the configured model."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace

from sorter.config import Config, cache_folder
from sorter.model import storage
from sorter.model.classifier import Model
from sorter.model.corrections import (
    Corrections,
    contents,
    seen_by,
)
from sorter.model.encoders.fetching import prepare, prepare_if_at_hand
from sorter.model.errors import ModelError
from sorter.model.features import encoders_of
from sorter.model.identity import Identity
from sorter.model.lessons import Lesson
from sorter.model.looks import Look, Sight, is_shortcut
from sorter.model.weights import Weights
from sorter.model.words.tree import Tree
from sorter.text import printable


def load_weights(config: Config) -> Weights:
    try:
        return Weights.load(config.weights)
    except ModelError as error:
        raise config.error("weights", error) from None


def load_labels(config: Config) -> tuple[str, ...]:
    """The `labels` of the configured model, without loading or fetching its networks."""
    return Tree(load_weights(config).labels.names, config).labels


def prepared_sights(sights: Sequence[Sight], config: Config) -> list[Sight]:
    """Puts the sights' encoders in the cache. A shortcut whose own cannot be had is left out."""
    essential = [sight for sight in sights if not is_shortcut(sight, sights)]
    ready = encoders_of(essential)
    try:
        for network in ready:
            prepare(network, cache_folder(), config.pretrained)
    except ModelError as error:
        raise config.error("pretrained" if config.pretrained else "weights", error) from None
    for network in encoders_of([sight for sight in sights if sight not in essential]):
        try:
            prepare_if_at_hand(network, cache_folder(), config.pretrained)
        except ModelError as error:
            notice(f"Working more slowly without {network.title}: {error}.")
        else:
            ready.append(network)
    return [sight for sight in sights if sight.encoder is None or sight.encoder in ready]


def notice(line: str) -> None:
    print(printable(line), file=sys.stderr)


def model_of(weights: Weights, corrections: Corrections, config: Config) -> Model:
    sights = prepared_sights(weights.sights, config)
    at_hand = replace(weights, looks=tuple(it for it in weights.looks if it.sight in sights))
    identity = Identity(storage.digest([at_hand.contents()]))
    looks = [_heeding(corrections, look, weights) for look in at_hand.looks]
    weights = replace(weights, looks=tuple(look for look in looks if look))
    lessons = {
        look.sight: Lesson(weights.labels, look, seen)
        for look in weights.taught_looks
        if (seen := seen_by(look.sight, corrections))
    }
    if corrections:
        in_force = [weights.contents(), contents(corrections)]
        identity = identity._replace(lessons=storage.digest(in_force))
    # The lessons have what they need of the landmarks, and every worker would keep a copy.
    lean = replace(weights, looks=tuple(replace(look, landmarks=None) for look in weights.looks))
    taught = {key: photo.label for key, photo in corrections.items()}
    return Model(lean, lessons, cache_folder(), str(identity), taught)


def _heeding(corrections: Corrections, look: Look, weights: Weights) -> Look | None:
    """The look, kept from settling what a correction might overrule. None if it cannot be."""
    if not corrections or not is_shortcut(look.sight, weights.sights):
        return look
    unseen = {it.label for it in corrections.values() if look.sight.name not in it.embeddings}
    if look.doubt and unseen <= {weights.labels.names[-1]}:
        # A shortcut tells the kinds within a category apart too poorly to rule a correction out.
        return replace(look, doubt=(look.doubt[0], math.inf))
    notice(
        "Working more slowly for corrections that the quickest look has not seen:"
        " `sorter learn` shows it those whose photos are still there."
    )
    return None
