"""`sorter sort`: the pipeline, until nothing is left."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sorter.config import Config
from sorter.filing.applier import Applier, Preview
from sorter.filing.background import Background
from sorter.filing.filer import Filer
from sorter.intake.backlog import Backlog
from sorter.intake.intake import Intake
from sorter.journal.database import despite_damage
from sorter.journal.journal import Journal
from sorter.sorting.analyse import Analyser, start_workers
from sorter.sorting.left import Left, left_by
from sorter.sorting.lost_action import remember_action, require_action_kept
from sorter.sorting.model import current_model
from sorter.sorting.pipeline import Pipeline
from sorter.sorting.places import Places, require_usable
from sorter.sorting.report import Report
from sorter.sorting.retry import COME_TO_AN_END
from sorter.system.locks import Instance

Progress = Callable[[int, int], None]


class Request(NamedTuple):
    config: Config
    again: bool = False
    """Whether originals that were filed before are filed once more."""
    folders: tuple[Path, ...] = ()
    """To sort in place of the config's incoming folders. Another sorter may be at work on those."""


def sort_batch(request: Request, report: Report, progress: Progress) -> Left:
    state = request.config.state
    with (
        contextlib.nullcontext() if request.folders else contextlib.closing(_claim(state)),
        contextlib.closing(Journal(state, on_damage=report.journal_damaged)) as journal,
    ):
        background = Background(state)
        try:
            return _run(request, journal, Filer(journal, background=background), report, progress)
        finally:
            background.stop()


def preview_batch(request: Request, report: Report, progress: Progress) -> Left:
    """Reports what `sort_batch` would do."""
    with contextlib.closing(Journal(request.config.state, writable=False)) as journal:
        return _run(request, journal, Preview(journal), report, progress)


def _run(
    request: Request, journal: Journal, applier: Applier, report: Report, progress: Progress
) -> Left:
    config = request.config
    if request.folders:
        config = config.model_copy(update={"incoming": request.folders})
    usual = request.config.incoming if request.folders else ()
    model = current_model(config, writable=journal.writable)
    require_usable(config, model.labels)
    places = despite_damage(lambda: _checked_places(config, model.labels, journal, usual))
    backlog = Backlog(config.settle_seconds)
    intake = Intake(places.incoming, backlog, rescans=False)
    with start_workers(model, config) as workers:
        pipeline = Pipeline(
            intake,
            Analyser(workers, config.threshold),
            applier,
            places,
            journal,
            replace(COME_TO_AN_END, files_again=request.again),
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
    return left_by(intake)


def _claim(state: Path) -> Instance:
    return Instance(state, "sort", way_out="`sorter sort DIR` works beside it")


def _checked_places(
    config: Config, labels: Sequence[str], journal: Journal, usual: Sequence[Path]
) -> Places:
    places, disks = Places(config, labels, journal, usual), journal.disks()
    for folder in places.incoming.roots:
        disks.require(folder)
    require_action_kept(config, places, journal)
    remember_action(config, places, journal)
    return places
