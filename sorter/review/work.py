"""The jobs that the page can start: learning, re-sorting and indexing."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from sorter.config import Config
from sorter.filing.applier import Preview
from sorter.filing.filer import Filer
from sorter.filing.reviewing import receipt_for
from sorter.journal.journal import Journal
from sorter.review.cards import Json
from sorter.review.jobs import Job
from sorter.sorting.downloading import download, megabytes_to_download
from sorter.sorting.find import Finder
from sorter.sorting.learning import learn_corrections
from sorter.sorting.model import current_model
from sorter.sorting.resort import Resort
from sorter.system.errors import StateError
from sorter.text import printable

_MOST_NAMED = 200
_EXAMPLES = 8


class Forecast(NamedTuple):
    """What a re-sort would do, and what that rests on."""

    job: int
    config: Config
    model: str
    labels: dict[int, str]
    """The new label of each shot that would change."""


def trouble(causes: Mapping[str, str]) -> Json:
    """How many files met trouble, and the first of them with their causes."""
    named = islice(causes.items(), _MOST_NAMED)
    files = [{"path": printable(path), "cause": printable(cause)} for path, cause in named]
    return {"count": len(causes), "files": files}


def learn(config: Config, job: Job) -> Forecast:
    if config.categories:
        _download(config, job)
    job.begin("Learning")
    with contextlib.closing(Journal(config.state)) as journal:
        learned, _ = learn_corrections(config, journal)
    is_all_unreadable = learned.unreadable and not (learned.new or learned.withdrawn)
    message = "Nothing new could be learned." if is_all_unreadable else str(learned)
    job.tell(learned=message, skipped=trouble(learned.unreadable))

    job.begin("Working out what would change", unit="photos", can_stop=True)
    model = current_model(config, writable=False)
    labels, changes = {}, Counter[tuple[str, str]]()
    with contextlib.closing(Journal(config.state, writable=False)) as journal:
        run = Resort(config, model, journal, Preview(journal))
        for record, move in run.moves(job.progress):
            labels[record.id] = move.label
            changes[record.label, move.label] += 1
    job.tell(
        changes=_listed(changes),
        examples=list(islice(labels.items(), _EXAMPLES)),
        skipped=trouble(run.tally.failures | learned.unreadable),
    )
    return Forecast(job.number, config, model.identity, labels)


def resort(config: Config, job: Job, forecast: Forecast) -> None:
    job.begin("Re-sorting", unit="photos", can_stop=True)
    model = current_model(config, writable=True) if config == forecast.config else None
    if not model or model.identity != forecast.model:
        raise StateError(
            "the config or the lessons have changed since the preview, so nothing was moved."
            " Learn again to see what would change now"
        )
    changes = Counter[tuple[str, str]]()
    with contextlib.closing(Journal(config.state)) as journal:
        filer = Filer(journal)
        run = Resort(config, model, journal, filer)
        try:
            for record, move in run.moves(job.progress):
                changes[record.label, move.label] += 1
        finally:  # What was moved before a stop can be undone too.
            receipt = receipt_for(filer) if changes else None
            job.tell(
                changes=_listed(changes),
                receipt=receipt and receipt._asdict(),
                skipped=trouble(run.tally.failures),
            )


def index(config: Config, job: Job) -> None:
    _download(config, job)
    job.begin("Indexing", unit="photos", can_stop=True)
    with contextlib.closing(Journal(config.state)) as journal:
        job.tell(skipped=trouble(Finder(config, journal).index(job.progress)))


def _download(config: Config, job: Job) -> None:
    if megabytes_to_download(config):
        job.begin("Downloading the model for words", unit="MB")
        download(config, job.progress)


def _listed(changes: Counter[tuple[str, str]]) -> list[Json]:
    return [{"from": old, "to": new, "count": count} for (old, new), count in changes.most_common()]
