"""Judges stored analyses again, so that `resort` opens as few photos as it can."""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import compress

from sorter.journal.analysis import Analysis
from sorter.model import embeddings
from sorter.model.classifier import Model
from sorter.model.evidence import UNKNOWN_ORIGIN, Evidence
from sorter.model.identity import Identity
from sorter.model.labels import Reading, Verdict, log_odds
from sorter.model.looks import numbered
from sorter.model.replay import replayed, touched_by_lessons
from sorter.model.weights import Weights
from sorter.model.words.space import KIND

_ROUNDING = 1.01e-4


def revised(model: Model, threshold: float, stored: Sequence[Analysis]) -> list[Analysis | None]:
    """Each analysis as today's model would make it. None where only the photo can tell.

    One that needs no change is given back as the same object. An embedding is never replaced.
    Where new corrections leave a label as it is but would have another look decide it, the
    deviation stays that of the look that did.
    """
    results: list[Analysis | None] = [None] * len(stored)
    today, at_this_threshold = Identity.parse(model.identity), f"{threshold} "
    identities = {text: _identity(text, today) for text in {it.model for it in stored}}
    found: dict[int, Evidence] = {}
    for row, analysis in enumerate(stored):
        then = identities[analysis.model]
        if then == today and analysis.evidence.startswith(at_this_threshold):
            results[row] = analysis
        elif evidence := _evidence(analysis, then, today, model, threshold):
            if then == today and evidence.threshold == threshold:
                results[row] = analysis
            elif _is_enough(analysis, evidence, model):
                found[row] = evidence

    taught_since = [row for row in found if identities[stored[row].model].lessons != today.lessons]
    photos = [
        (found[row], stored[row].embedding_kind, stored[row].embedding) for row in taught_since
    ]
    for row in compress(taught_since, touched_by_lessons(model, photos)):
        del found[row]
    current = {row: now for row, it in found.items() if (now := replayed(model, it, threshold))}

    analyses = [stored[row] for row in current]
    verdicts = _verdicts(model, threshold, analyses, list(current.values()))
    for (row, evidence), old, verdict in zip(current.items(), analyses, verdicts, strict=True):
        results[row] = old._replace(
            verdict=verdict.label,
            deviation=verdict.deviation,
            certainty=abs(verdict.margin),
            model=model.identity,
            evidence=old.evidence if old.evidence.startswith(at_this_threshold) else str(evidence),
        )
    return results


def _identity(text: str, today: Identity) -> Identity:
    is_todays_as_released = bool(text) and text == today.lessons
    return today._replace(words="") if is_todays_as_released else Identity.parse(text)


def _is_enough(analysis: Analysis, evidence: Evidence, model: Model) -> bool:
    """Whether all that the categories go by was kept."""
    if not model.categories:
        return True
    lacks_origin = model.categories.screenshots and evidence.origin == UNKNOWN_ORIGIN
    return analysis.embedding_kind == KIND and not lacks_origin


def _verdicts(
    model: Model, threshold: float, analyses: list[Analysis], evidence: list[Evidence]
) -> list[Verdict]:
    judged = cache(partial(model.weights.labels.judged, threshold=threshold))
    trained = [judged(it.last_reading) for it in evidence]
    if not model.categories or not analyses:
        return trained
    packed, origins = [it.embedding for it in analyses], [it.origin for it in evidence]
    return model.categories.verdicts(trained, packed, origins, threshold)


def _evidence(
    analysis: Analysis, then: Identity, today: Identity, model: Model, threshold: float
) -> Evidence | None:
    """None if it says nothing of today's weights."""
    if then.weights != today.weights:
        return None
    if analysis.evidence:
        try:
            return Evidence.parse(analysis.evidence)
        except ValueError:
            return None
    if then.words or analysis.verdict not in model.weights.labels.names:
        return None
    return _implied_evidence(analysis, bool(then.lessons), model.weights, threshold)


def _implied_evidence(
    analysis: Analysis, had_lessons: bool, weights: Weights, threshold: float
) -> Evidence | None:
    """Earlier releases kept none, but a verdict is the reading of the look that decided it.

    The threshold of the time shows in its certainty. If that is not today's, it is given as NaN.
    """
    *categories, catch_all = weights.labels.names
    deviation = against = analysis.deviation
    if analysis.verdict != catch_all:
        nearest = categories.index(analysis.verdict)
        margin = log_odds(threshold) - log_odds(deviation)
        is_todays = abs(margin - analysis.certainty) < _ROUNDING
    elif len(categories) > 1 and deviation <= threshold:
        return None  # Which category was nearest is not known.
    else:
        nearest = 0
        implied = 1 / (1 + math.exp(-log_odds(threshold) - analysis.certainty))
        if len(categories) > 1:  # Only then can the two differ.
            against = max(deviation, round(implied, 4))
        is_todays = deviation > threshold and abs(implied - against) < _ROUNDING
    looks = numbered(weights.looks).items()
    kinds = {embeddings.kind(look.sight, weights.hue_network): number for number, look in looks}
    readings = {kinds.get(analysis.embedding_kind, 0): Reading(nearest, deviation, against)}
    return Evidence(threshold if is_todays else math.nan, UNKNOWN_ORIGIN, had_lessons, readings)
