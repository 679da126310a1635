"""What a worker does with one file. Each worker imports this, so it imports little."""

import os
from typing import NamedTuple

from sorter.imaging import UnreadableError, check_undecoded, open_photo
from sorter.journal.analysis import Analysis
from sorter.model.classifier import Classifier, Judgement
from sorter.naming.names import kind_of
from sorter.naming.rules import Kind


class Job(NamedTuple):
    path: str
    threshold: float | None
    """None for a companion, which only has to be whole."""
    is_at_rest: bool = True
    """It has long been unchanged, so an ending that looks unfinished is all that there will be."""


class MaybeUnfinishedError(UnreadableError):
    """The file can be read, but it ends as if its writer had more to add."""


def analyse(classifier: Classifier, job: Job) -> Analysis | None:
    kind = kind_of(os.path.basename(job.path))
    if job.threshold is None and (not kind or kind >= Kind.RAW):
        _require_finished(job, check_undecoded(job.path))
        return None
    with open_photo(job.path) as photo:
        _require_finished(job, photo.maybe_unfinished)
        if job.threshold is None:
            return None
        judgements = [classifier.judge(it, job.threshold, job.path) for it in photo.frames()]
        verdict, embedding, kind_name, evidence = _typical(judgements)
        return Analysis(
            verdict.label,
            verdict.deviation,
            certainty=abs(verdict.margin),
            taken_at=photo.capture.taken_at,
            model=classifier.identity,
            embedding=embedding,
            embedding_kind=kind_name,
            evidence=evidence,
        )


def _typical(judgements: list[Judgement]) -> Judgement:
    """Of a video's frames with the commonest label, the median. A tie goes to the first frame's."""
    labels = [it.verdict.label for it in judgements]
    label = max(labels, key=labels.count)
    agreeing = [it for it in judgements if it.verdict.label == label]
    return sorted(agreeing, key=lambda it: abs(it.verdict.margin))[(len(agreeing) - 1) // 2]


def _require_finished(job: Job, maybe_unfinished: bool) -> None:
    if maybe_unfinished and not job.is_at_rest:
        raise MaybeUnfinishedError("it may still be being written")
