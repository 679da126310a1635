"""`sorter sort`: the pipeline, until nothing is left."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from sorter.config import Config
from sorter.filing.filer import Filer
from sorter.intake.backlog import Backlog, State
from sorter.intake.intake import Intake
from sorter.journal.database import despite_damage
from sorter.journal.journal import Journal
from sorter.model.loading import load_model
from sorter.sorting.analyse import Analyser, start_workers
from sorter.sorting.apply import Applier, Preview
from sorter.sorting.pipeline import Pipeline
from sorter.sorting.places import Places, require_apart
from sorter.sorting.report import Report
from sorter.sorting.retry import COME_TO_AN_END
from sorter.system.locks import Instance

Progress = Callable[[int, int], None]


class Left(NamedTuple):
    """What a batch left in place, besides the files that failed."""

    filed_before: int
    orphans: int
    others: int
    unreadable_folders: int


def sort_batch(config: Config, report: Report, progress: Progress) -> Left:
    with (
        contextlib.closing(Instance(config.state, "sort")),
        contextlib.closing(Journal(config.state, on_damage=report.journal_damaged)) as journal,
    ):
        return _run(config, journal, Filer(journal), report, progress)


def preview_batch(config: Config, report: Report, progress: Progress) -> Left:
    """Reports what `sort_batch` would do."""
    with contextlib.closing(Journal(config.state, writable=False)) as journal:
        return _run(config, journal, Preview(journal), report, progress)


def _run(
    config: Config, journal: Journal, applier: Applier, report: Report, progress: Progress
) -> Left:
    model = load_model(config)
    labels = model.labels
    require_apart(config, labels)
    places = despite_damage(lambda: _mounted_places(config, labels, journal))
    backlog = Backlog(config.settle_seconds)
    intake = Intake(places.incoming, backlog, rescans=False)
    with start_workers(model, config) as workers:
        pipeline = Pipeline(
            intake,
            Analyser(workers, config.threshold),
            applier,
            places,
            journal,
            COME_TO_AN_END,
            report,
        )
        total = 0
        while True:
            workers.wake.clear()
            total = max(total, backlog.waiting)
            seconds = despite_damage(pipeline.step)
            progress(max(0, total - backlog.waiting), total)
            if pipeline.is_idle:
                break
            workers.wake.wait(min(seconds, 1))
    return Left(
        backlog.counts[State.FILED_BEFORE],
        backlog.counts[State.ORPHAN] + backlog.counts[State.LEFT],
        sum(entry is None for files in backlog.folders.values() for entry in files.values()),
        len(intake.unreadable),
    )


def _mounted_places(config: Config, labels: tuple[str, ...], journal: Journal) -> Places:
    places, disks = Places(config, labels, journal), journal.disks()
    for folder in places.incoming.roots:
        disks.require(folder)
    return places
