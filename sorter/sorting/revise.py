"""Judges stored analyses again, so that `resort` opens as few photos as it can."""

import contextlib
import math
from collections.abc import Sequence

from sorter.journal.analysis import Analysis
from sorter.model import embeddings
from sorter.model.classifier import Model
from sorter.model.evidence import UNKNOWN_ORIGIN, Evidence
from sorter.model.identity import Identity
from sorter.model.labels import Reading, log_odds
from sorter.model.looks import numbered
from sorter.model.replay import replayed, touched_by_lessons
from sorter.model.words.space import KIND

_ROUNDING = 1.01e-4


def revised(model: Model, threshold: float, stored: Sequence[Analysis]) -> list[Analysis | None]:
    """Each analysis as today's model would make it. None where only the photo can tell.

    One that needs no change is given back as the same object.
    """
    results: list[Analysis | None] = [None] * len(stored)
    today, with_this_threshold = Identity.parse(model.identity), f"{threshold} "
    found: dict[int, Evidence] = {}
    taught_since: list[int] = []
    for row, analysis in enumerate(stored):
        if analysis.model == model.identity and analysis.evidence.startswith(with_this_threshold):
            results[row] = analysis
            continue
        then = Identity.parse(analysis.model)
        if today.lessons and then.weights == today.lessons:
            then = Identity(today.weights, today.lessons)
        if then.weights != today.weights:
            continue
        if not (evidence := _evidence(analysis, then, model, threshold)):
            continue
        if then == today and evidence.threshold == threshold:
            results[row] = analysis
        elif _is_enough(analysis, evidence, model):
            found[row] = evidence
            if then.lessons != today.lessons:
                taught_since.append(row)

    suspects = [
        (found[row], stored[row].embedding_kind, stored[row].embedding) for row in taught_since
    ]
    for row, is_touched in zip(taught_since, touched_by_lessons(model, suspects), strict=True):
        if is_touched:
            del found[row]
    current = {row: now for row, it in found.items() if (now := replayed(model, it, threshold))}
    for row, analysis in zip(current, _judged(model, threshold, current, stored), strict=True):
        results[row] = analysis
    return results


def _is_enough(analysis: Analysis, evidence: Evidence, model: Model) -> bool:
    """Whether all that the categories go by was kept."""
    if not model.categories:
        return True
    lacks_origin = model.categories.screenshots and evidence.origin == UNKNOWN_ORIGIN
    return analysis.embedding_kind == KIND and not lacks_origin


def _judged(
    model: Model, threshold: float, current: dict[int, Evidence], stored: Sequence[Analysis]
) -> list[Analysis]:
    judged, analyses = model.weights.labels.judged, [stored[row] for row in current]
    verdicts = [judged(evidence.last_reading, threshold) for evidence in current.values()]
    if model.categories and current:
        packed, origins = [it.embedding for it in analyses], [it.origin for it in current.values()]
        verdicts = model.categories.verdicts(verdicts, packed, origins, threshold)
    return [
        analysis._replace(
            verdict=label,
            deviation=deviation,
            certainty=abs(margin),
            model=model.identity,
            evidence=str(evidence),
        )
        for analysis, evidence, (label, deviation, margin) in zip(
            analyses, current.values(), verdicts, strict=True
        )
    ]


def _evidence(
    analysis: Analysis, then: Identity, model: Model, threshold: float
) -> Evidence | None:
    if analysis.evidence:
        with contextlib.suppress(ValueError):
            return Evidence.parse(analysis.evidence)
        return None
    # Earlier releases kept none, but their verdict is the reading of the look that decided.
    weights = model.weights
    *categories, catch_all = weights.labels.names
    is_within = analysis.verdict != catch_all
    if then.words or analysis.verdict not in weights.labels.names:
        return None
    against = 1 / (
        1 + math.exp(-log_odds(threshold) + analysis.certainty * (1 if is_within else -1))
    )
    is_this_threshold = abs(against - analysis.deviation) < _ROUNDING
    is_this_threshold &= is_within == (analysis.deviation <= threshold)
    if not is_within and len(categories) > 1 and analysis.deviation <= threshold:
        return None  # Which category was nearest is not known.
    nearest = categories.index(analysis.verdict) if is_within else 0
    looks = numbered(weights.looks).items()
    kinds = {embeddings.kind(look.sight, weights.hue_network): number for number, look in looks}
    reading = Reading(nearest, analysis.deviation, analysis.deviation)
    return Evidence(
        threshold if is_this_threshold else math.nan,
        UNKNOWN_ORIGIN,
        bool(then.lessons),
        {kinds.get(analysis.embedding_kind, 0): reading},
    )
