"""What a worker does with one file. Each worker imports this, so it imports little."""

import os
from typing import NamedTuple

from sorter.imaging import UnreadableError, check_undecoded, open_photo
from sorter.journal.analysis import Analysis
from sorter.model.classifier import Classifier
from sorter.naming.names import kind_of
from sorter.naming.rules import Kind


class Job(NamedTuple):
    path: str
    threshold: float | None
    """None for a companion, which only has to be whole."""
    is_finished: bool = True
    """Unchanged for `retry.FINISHED_SECONDS`: an ending that looks unfinished will stay so."""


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
        verdict, embedding, kind_name, evidence = classifier.judge(photo, job.threshold)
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


def _require_finished(job: Job, maybe_unfinished: bool) -> None:
    if maybe_unfinished and not job.is_finished:
        raise MaybeUnfinishedError("it may still be being written")
