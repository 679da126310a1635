"""`sorter resort`: applies today's model, threshold and layout to what is filed."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from sorter.config import Config
from sorter.filing.applier import Applier
from sorter.filing.beside import standing
from sorter.filing.corrections import as_dragged, caught_up_drags
from sorter.filing.dates import shot_date
from sorter.filing.filer import MAX_MOVES
from sorter.filing.layout import is_label_folder
from sorter.filing.refile import Refiler, is_placed_by_hand
from sorter.filing.shot import Drag
from sorter.imaging import capture_of
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose
from sorter.journal.records import FiledFile, FiledShot, Route, ShotState
from sorter.model.classifier import Model
from sorter.model.words.space import KIND
from sorter.sorting.analyse import start_workers
from sorter.sorting.choices import chosen_labels
from sorter.sorting.revise import revised
from sorter.sorting.worker_task import Job, analyse
from sorter.system.errors import describe
from sorter.system.signature import entry_at
from sorter.workers.pool import Workers

_UNFINISHED = "unfinished resort"


@dataclass
class Tally:
    looked_at: int = 0
    opened: int = 0
    """How many photos had to be judged again."""
    corrected: int = 0
    left_alone: int = 0
    """Those that the user has moved elsewhere, or deleted."""
    failures: dict[str, str] = field(default_factory=dict)
    """Causes, by path."""


class Resort:
    """One run. What it has judged is stored as it goes, so a run that is killed loses little."""

    def __init__(self, config: Config, model: Model, journal: Journal, applier: Applier) -> None:
        self._config, self._model, self._journal, self._applier = config, model, journal, applier
        self._refiler = Refiler(journal, applier.planner, model.labels[-1])
        self._destination = os.path.realpath(config.destination)
        self._only = chosen_labels(config, model.labels)
        self._closing = contextlib.ExitStack()
        self.tally = Tally()
        self._away: dict[str, str] = {}
        self._drags: dict[int, Drag] = {}
        self._missing: set[int] = set()
        self._interrupted: dict[int, tuple[FiledShot, Move]] = {}
        """By shot, the moves that a killed run left half made. They count as this run's."""

    def moves(self, progress: Callable[[int, int], None]) -> Iterator[tuple[FiledShot, Move]]:
        """Makes them, and gives each that changes anything, with the shot as it was."""
        journal = self._journal
        self._away = journal.disks().away(journal.shots.counts())
        self.tally.failures |= self._away
        self._interrupted = {
            move.shot: (record, move)
            for move in journal.moves.unfinished()
            if move.purpose is Purpose.RESORT and (record := journal.shots.get(move.shot))
        }
        drags = caught_up_drags(journal, self._applier, self._model.labels)
        self._drags = {drag.record.id: drag for drag in drags}
        with self._applier.locked():
            resumed = journal.facts.get(_UNFINISHED)
            if resumed and int(resumed) == journal.batches.last():
                self._applier.batch = int(resumed)
            else:
                self._applier.batch = None
        total = journal.shots.last_number()
        with self._closing:
            for first in range(1, total + 1, MAX_MOVES):
                progress(first - 1, total)
                yield from self._round(first, min(total, first + MAX_MOVES - 1))
        journal.facts.set(_UNFINISHED, "")

    def _round(self, first: int, last: int) -> list[tuple[FiledShot, Move]]:
        journal = self._journal
        stored = journal.analyses.between(first, last)
        today = self._todays_analyses(stored)
        planned, resumed = [], []
        with self._applier.locked():
            fresh = {number: it for number, it in today.items() if it is not stored[number]}
            self._applier.write_analyses(fresh)
            for record in map(self._as_it_stands, journal.shots.filed_between(first, last)):
                if record.destination in self._away:
                    continue
                if move := self._plan(record, today.get(record.id), stored.get(record.id)):
                    planned.append((record, move))
                elif record.id in self._interrupted:
                    before, move = self._interrupted[record.id]
                    resumed.append((before, self._applier.stuck.get(move.id, move)))
            if planned and not self._applier.batch:
                self._applier.batch = journal.batches.new()
                journal.facts.set(_UNFINISHED, str(self._applier.batch))
            self._applier.apply([move for _, move in planned])
        for _, move in (*resumed, *planned):
            if move.error:
                self.tally.failures[move.failed_at] = describe(move.error)
        return [
            (record, move)
            for record, move in (*resumed, *planned)
            if not move.error and (move.label != record.label or move.changes)
        ]

    def _as_it_stands(self, record: FiledShot) -> FiledShot:
        """In a dry run, drags have not been put on record."""
        drag = self._drags.get(record.id)
        return as_dragged(drag) if drag and drag.record == record else record

    def _is_still_half_moved(self, record: FiledShot) -> bool:
        """Because this is a dry run, which finishes no move, or because its move is stuck."""
        return record.id in self._interrupted and self._interrupted[record.id][0] == record

    def _todays_analyses(self, stored: dict[int, Analysis]) -> dict[int, Analysis]:
        """By shot, today's analyses. Photos are opened only where the stored one does not serve."""
        analyses = revised(self._model, self._config.threshold, list(stored.values()))
        today = {number: it for number, it in zip(stored, analyses, strict=True) if it}
        paths = {}
        for number in sorted(stored.keys() - today.keys()):
            record = self._journal.shots.get(number)
            if record and self._needs_opening(record := self._as_it_stands(record), stored[number]):
                paths[number] = record.photo.path
        jobs = [Job(path, self._config.threshold) for path in paths.values()]
        results = self._workers.map(analyse, jobs) if jobs else []
        for (number, path), result in zip(paths.items(), results, strict=True):
            if isinstance(result, Analysis):
                today[number] = _with_index_of(stored[number], result)
                self.tally.opened += 1
            elif isinstance(result, FileNotFoundError):
                self._missing.add(number)
            elif result:
                self.tally.failures[path] = describe(result)
        return today

    @cached_property
    def _workers(self) -> Workers:
        return self._closing.enter_context(start_workers(self._model, self._config))

    def _needs_opening(self, record: FiledShot, stored: Analysis) -> bool:
        if record.state is not ShotState.FILED or record.destination in self._away:
            return False
        lacks_date = not stored.model  # The first journals kept no more than the verdict.
        return not self._is_in_users_folder(record) and (lacks_date or not record.is_corrected)

    def _is_in_users_folder(self, record: FiledShot) -> bool:
        """Whether the user has chosen its folder. One that was only dropped on a label's folder
        stays there too, until the layout changes.
        """
        if not is_placed_by_hand(record):
            return False
        has_new_layout = self._route(record).layout != record.route.layout
        return not (has_new_layout and is_label_folder(record))

    def _route(self, record: FiledShot) -> Route:
        """The config counts for its own destination. Where it is silent, a shot keeps its `only`.

        A shot keeps its action too, unless that has yet to do anything to it.
        """
        route, config = record.route, self._config
        if record.destination != self._destination:
            return route
        action, layout, only = route.action, config.layout, self._only or route.only
        if record.is_in_place and config.action and "tag" not in (action, config.action):
            action = config.action
        if (action, layout, only) == route[:3]:
            return route
        return Route(action, layout, only, route.source, route.folder, route.date)

    def _plan(
        self, record: FiledShot, today: Analysis | None, stored: Analysis | None
    ) -> Move | None:
        tally = self.tally
        tally.looked_at += 1
        tally.corrected += record.is_corrected
        if self._is_still_half_moved(record):
            return None
        if self._is_in_users_folder(record) or record.id in self._missing:
            tally.left_alone += not record.is_corrected
            return None
        label = today.verdict if today and not record.is_corrected else record.label
        route = _dated(self._route(record), record, today or stored)
        if label == record.label and route == record.route:
            return None
        move = Move(Purpose.RESORT, [], label, record.id, record.destination, route=route)
        move.is_corrected = record.is_corrected
        try:
            if not (shot := standing(self._journal, self._applier.planner, record)):
                tally.left_alone += 1
                return None
            move.steps = self._refiler.steps(
                shot, label, route, restores_keyword=label != record.label
            )
        except OSError as error:
            move.fail(record.photo.path, error)
        return move


def _with_index_of(stored: Analysis, fresh: Analysis) -> Analysis:
    """The embedding by which `find` knows a photo outlasts a verdict that was made without it."""
    if stored.embedding_kind != KIND or fresh.embedding_kind == KIND:
        return fresh
    return fresh._replace(embedding=stored.embedding, embedding_kind=KIND)


def _dated(route: Route, record: FiledShot, analysis: Analysis | None) -> Route:
    """The route with the shot's date, which the user may have mended in the filed files."""
    taken_at = analysis.taken_at if analysis else None
    if any(map(_is_edited, record.files)):
        taken_at = capture_of(record.photo.path).taken_at
    elif route.date:
        return route
    taken_at = shot_date([file.path for file in record.files], taken_at)
    return route._replace(date=taken_at.date().isoformat()) if taken_at else route


def _is_edited(file: FiledFile) -> bool:
    with contextlib.suppress(OSError):
        return not (entry_at(file.path) or file.signature).same_content(file.signature)
    return False
