"""The one pipeline, for `run` and `sort` alike: settle, group, analyse, plan, apply."""

import time

from sorter.filing.applier import Applier
from sorter.filing.filer import MAX_MOVES
from sorter.intake.backlog import State
from sorter.intake.intake import Intake
from sorter.journal.journal import Journal
from sorter.journal.plans import Progress
from sorter.sorting.analyse import Analyser
from sorter.sorting.group import Grouper
from sorter.sorting.places import Places
from sorter.sorting.plan import Plans
from sorter.sorting.pruning import Pruner
from sorter.sorting.report import Report
from sorter.sorting.retry import Policy
from sorter.sorting.rounds import Rounds
from sorter.sorting.setbacks import Setbacks

_ROUND_SECONDS = 0.1
_MAX_ANALYSED = 2000


class Pipeline:
    """Its clock is the backlog's. After a StateError it can simply be stepped again."""

    def __init__(
        self,
        intake: Intake,
        analyser: Analyser,
        applier: Applier,
        places: Places,
        journal: Journal,
        policy: Policy,
        report: Report,
    ) -> None:
        self.intake, self.backlog, self.places = intake, intake.backlog, places
        self._analyser, self._applier = analyser, applier
        self._journal, self._report = journal, report
        self._clock = self.backlog.clock
        self._grouper = Grouper(journal, places, policy, self._clock)
        self._setbacks = Setbacks(self.backlog, journal, policy, report)
        plans = Plans(journal, applier, places, again=policy.files_again)
        self._rounds = Rounds(
            intake, self._grouper, analyser, plans, applier, self._setbacks, report
        )
        self._pruner = Pruner(journal, places, intake, applier)
        self._round_at, self._expects_more = self._clock(), policy.expects_more

    @property
    def is_idle(self) -> bool:
        has_chores = self._pruner.has_work or self._rounds.has_later_work
        return self._is_quiet and not has_chores and self._setbacks.recover_at is None

    @property
    def _is_quiet(self) -> bool:
        is_busy = self.intake.scanning or self.backlog.waiting or self._analyser.workers.busy
        return not (is_busy or self._rounds.waiting)

    def step(self) -> float:
        """Do what can be done now. Returns how long to wait, unless the workers wake us."""
        self._rounds.waiting += self._analyser.finished()
        self._recover()
        self._settle()
        self._group_and_analyse()
        self._plan_and_apply()
        self._write_notes()
        for move in self._pruner.step(is_quiet=self._is_quiet, expects_more=self._expects_more):
            self._report.finished(move)
        return self._seconds_to_next()

    def _recover(self) -> None:
        due_at = self._setbacks.recover_at
        if due_at is None or due_at > self._clock():
            return
        if self.places.uses_destination:
            disks = self._journal.disks()
            for folder in (self.places.destination, *self.places.label_folders):
                disks.require(folder)
        for move in self._applier.retry_stuck():
            if move.purpose.is_from_incoming and move.lead.progress is Progress.DONE:
                self._report.finished(move)
        if self._applier.long_move and not self._applier.stuck:
            self._setbacks.recover_at = None  # This attempt has yet to succeed or fail.
        else:
            self._setbacks.of_stuck_moves(self._applier.stuck.values())

    def _settle(self) -> None:
        self.intake.advance()
        self._setbacks.of_restless_files()

    def _group_and_analyse(self) -> None:
        self.places.actions.keepers.expire()
        until = time.monotonic() + _ROUND_SECONDS
        try:
            while self._has_room() and time.monotonic() < until:
                if not (relatives := self.backlog.take()):
                    break
                try:
                    groups = self._grouper.group(relatives)
                except BaseException:
                    self.backlog.release((entry.path for entry in relatives), State.RETRYING)
                    raise
                self._setbacks.notes |= groups.renewed_notes
                for path, state in groups.staying.items():
                    self.backlog.release([path], state, groups.retry_seconds)
                for shot in groups.shots:
                    self.backlog.take_along(shot.files)
                    self._analyser.add(shot, self._is_finished, self.backlog.waiting)
        finally:
            self._analyser.flush()
        self._rounds.waiting += self._analyser.finished()

    def _is_finished(self, path: str) -> bool:
        return self._setbacks.seconds_to_finished(path) <= 0

    def _has_room(self) -> bool:
        """Not before the first scan has ended: a companion may be listed after its photo."""
        is_full = len(self._rounds.waiting) >= _MAX_ANALYSED or not self._analyser.workers.has_room
        return self.intake.scanned_once and not is_full

    def _is_round_due(self) -> bool:
        waiting = len(self._rounds.waiting)
        more_to_come = self._analyser.workers.busy and waiting < MAX_MOVES
        return waiting > 0 and (not more_to_come or self._clock() >= self._round_at)

    def _plan_and_apply(self) -> None:
        stuck_before = set(self._applier.stuck)
        if self._is_round_due():
            self._rounds.run()
            self._pruner.note_roots()
            self._round_at = self._clock() + _ROUND_SECONDS
        self._rounds.attend_to_long_moves()
        for move in self._rounds.follow_ups.step(is_quiet=self._is_quiet):
            self._report.finished(move)
        if self._applier.stuck.keys() - stuck_before and self._setbacks.recover_at is None:
            self._setbacks.of_stuck_moves(self._applier.stuck.values())

    def _write_notes(self) -> None:
        if self._setbacks.notes:
            self._applier.write_notes(self._setbacks.notes)
            self._setbacks.notes = {}

    def _seconds_to_next(self) -> float:
        waits = [self.intake.seconds_to_next()]
        if self._rounds.waiting:
            waits.append(0 if self._is_round_due() else self._round_at - self._clock())
        if self._rounds.has_later_work:
            waits.append(_ROUND_SECONDS)
        if self._has_room():
            waits.append(self.backlog.seconds_to_next())
        if self._pruner.has_work:
            waits.append(self._pruner.due_at - self._clock())
        if self._setbacks.recover_at is not None:
            waits.append(self._setbacks.recover_at - self._clock())
        return max(0, min(waits))
