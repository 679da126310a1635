"""What the weights would say of a photo today, as far as its evidence and embedding tell."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sorter.model import embeddings
from sorter.model.classifier import Model
from sorter.model.evidence import Evidence
from sorter.model.looks import Look, is_shortcut, numbered
from sorter.model.words import space

_RELATED_PHOTO = 0.15
"""SigLIP's likeness to a corrected photo, below which a lesson is taken not to reach.

It is half of the least at which one was seen to change a verdict.
"""


def replayed(model: Model, evidence: Evidence, threshold: float) -> Evidence | None:
    """Takes the looks as `Classifier` does. None if it comes to one that was never taken."""
    if evidence.threshold == threshold:
        return evidence
    if evidence.is_partial:
        return None
    earlier, readings = None, {}
    for number, look in numbered(model.weights.looks).items():
        if not look.is_worth_taking(earlier):
            continue
        if not (reading := evidence.readings.get(number)):
            return None
        has_crossed = (reading.deviation <= threshold) != (reading.deviation <= evidence.threshold)
        if has_crossed and model.lessons:  # Whether a lesson bears on it depends on the label.
            return None
        readings[number], verdict = reading, model.weights.labels.judged(reading, threshold)
        if look.settles(verdict, earlier):
            break
        earlier = verdict
    return Evidence(threshold, evidence.origin, False, readings)


def touched_by_lessons(model: Model, photos: Sequence[tuple[Evidence, str, bytes]]) -> list[bool]:
    """For photos that were judged with other corrections, whether today's could change them.

    Each is given as its evidence, its embedding's kind, and its embedding.
    """
    touched = np.array([evidence.is_partial for evidence, _, _ in photos], bool)
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, (evidence, kind, _) in enumerate(photos if model.lessons else []):
        verdict = model.weights.labels.judged(evidence.last_reading, evidence.threshold)
        groups[kind, verdict.label].append(row)
    for (kind, label), rows in groups.items():
        touched[rows] |= _is_borne_on(model, kind, label, [photos[row][2] for row in rows])
    return list(touched.tolist())


def _is_borne_on(
    model: Model, kind: str, label: str, packed: list[bytes]
) -> NDArray[np.bool_] | bool:
    weights = model.weights
    others = model.lessons[weights.taught_looks[-1].sight].taught_labels - {label}
    if not others:
        return False
    if kind == space.KIND and model.corrected and model.categories:
        likeness = [
            model.corrected[it].cosines(space.Photos.of(packed)).max(axis=1) for it in others
        ]
        return np.asarray(np.max(likeness, axis=0) > _RELATED_PHOTO)
    look = _look_of(model, kind)
    if not look:
        return True
    if is_shortcut(look.sight, weights.sights) and label != weights.labels.names[-1]:
        return True  # A shortcut tells the kinds within a category apart too poorly.
    # A look that takes no lessons shares its encoder with the one that applies them.
    lesson = model.lessons.get(look.sight if look.takes_lessons else weights.taught_looks[-1].sight)
    if not lesson:
        return False
    return lesson.bears_on_each(embeddings.unpacked(packed), [label] * len(packed))


def _look_of(model: Model, kind: str) -> Look | None:
    looks, hue_network = model.weights.looks, model.weights.hue_network
    return next((it for it in looks if embeddings.kind(it.sight, hue_network) == kind), None)
