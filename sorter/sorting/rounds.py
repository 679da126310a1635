"""Plans and applies analysed shots in rounds, which share their journal commits and syncs."""

import os
from collections import deque

from sorter.filing import transfer
from sorter.filing.applier import Applier
from sorter.filing.filer import MAX_MOVES
from sorter.filing.shot import Shot
from sorter.intake.backlog import State
from sorter.intake.intake import Intake
from sorter.journal.analysis import Analysis
from sorter.journal.plans import Move, Purpose
from sorter.sorting.analyse import Analyser, Results
from sorter.sorting.follow_ups import FollowUps
from sorter.sorting.group import Grouper
from sorter.sorting.plan import Plans
from sorter.sorting.report import Report
from sorter.sorting.revisit import Revisit, caught_up
from sorter.sorting.setbacks import Setbacks

_ROUND_BYTES = 256 << 20


class Rounds:
    def __init__(
        self,
        intake: Intake,
        grouper: Grouper,
        analyser: Analyser,
        plans: Plans,
        applier: Applier,
        setbacks: Setbacks,
        report: Report,
    ) -> None:
        self._intake, self._backlog, self._grouper = intake, intake.backlog, grouper
        self._analyser, self._plans, self._applier = analyser, plans, applier
        self._setbacks, self._report = setbacks, report
        self.waiting: deque[tuple[Shot, Results]] = deque()
        self._long: deque[tuple[Shot, Results]] = deque()
        """Shots with a long file wait here while another is being copied."""
        self._under_way: tuple[Shot, Results] | None = None
        self.follow_ups = FollowUps(plans, applier)

    @property
    def has_later_work(self) -> bool:
        """Whether there are long moves or follow-ups, for which no event will wake the caller."""
        return bool(self._long or self._applier.long_move or self.follow_ups.has_work)

    def attend_to_long_moves(self) -> None:
        if move := self._applier.ended_long_move():
            under_way, self._under_way = self._under_way, None
            if under_way:
                self._conclude(*under_way, move)
            else:  # It was begun before a restart or a reload.
                self._report.finished(move)
        if self._long and not self._applier.long_move:
            self.waiting.appendleft(self._long.popleft())

    def run(self) -> None:
        """One round. After a StateError, its shots are waiting again."""
        planned: list[tuple[Shot, Results, Move]] = []
        try:
            with self._applier.locked():
                self._follow_journal()
                self._plan_round(planned)
                self._applier.apply([move for _, _, move in planned])
            while planned:
                if planned[0][2] is self._applier.long_move:
                    self._under_way = planned[0][:2]
                else:
                    self._conclude(*planned[0])
                del planned[0]
        finally:
            self.waiting.extendleft((shot, results) for shot, results, _ in reversed(planned))

    def _follow_journal(self) -> None:
        if self._plans.places.follow_journal():
            self._intake.incoming = self._plans.places.incoming
            self._intake.rescan()

    def _plan_round(self, planned: list[tuple[Shot, Results, Move]]) -> None:
        size, is_copying = 0, self._applier.long_move is not None
        while self.waiting and len(planned) < MAX_MOVES and size < _ROUND_BYTES:
            shot, results = self.waiting[0]
            sizes = [signature.size for signature in shot.files.values()]
            is_long = max(sizes) >= transfer.LONG_COPY_BYTES
            if shot.record and any(shot.record.id == move.shot for _, _, move in planned):
                break  # Its record is about to change.
            if is_long and is_copying:
                self._long.append((shot, results))
            elif move := self._plan(shot, results):
                planned.append((shot, results, move))
                is_copying |= is_long
                size += 0 if is_long else sum(sizes)
            self.waiting.popleft()

    def _plan(self, shot: Shot, results: Results) -> Move | None:
        """None if the shot has been released instead."""
        plans, analysis = self._plans, results.get(shot.photo)
        problems = [(path, it) for path in shot.files if isinstance(it := results[path], Exception)]
        try:
            if plans.places.is_filed_folder(shot.folder):
                self._backlog.release(shot.files, State.FILED_BEFORE)
            elif not self._is_current(shot):
                self._backlog.release(shot.files, State.RETRYING)
            elif problems:
                self._setbacks.of_shot(shot, *problems[0])
            elif shot.record and shot.is_late:
                return plans.late_companions(shot, shot.record, results)
            elif shot.record:
                record = caught_up(plans, self._applier, shot, shot.record)
                return Revisit(plans, shot, record, results).move()
            elif isinstance(analysis, Analysis):
                return plans.new_shot(shot, analysis)
        except OSError as error:
            self._setbacks.of_shot(shot, error.filename, error)
        self._analyser.remember(shot, results)
        return None

    def _is_current(self, shot: Shot) -> bool:
        """While it was analysed, its files may have changed, or another command moved them."""
        if not self._backlog.is_unchanged(shot.files):
            return False
        if record := shot.record:
            now = self._plans.journal.shots.get(record.id)
            if not now or (now.photo, now.label) != (record.photo, record.label):
                return False
        return os.path.lexists(shot.photo) if shot.is_late else not self._grouper.is_held_back(shot)

    def _conclude(self, shot: Shot, results: Results, move: Move) -> None:
        if move.error:
            self._setbacks.of_shot(shot, move.failed_at, move.error)
            self._analyser.remember(shot, results)
        else:
            self._backlog.release(_dealt_with(shot, move), State.FILED)
            self._backlog.release(shot.files, State.RETRYING)
        for path in shot.files:
            self._backlog.look(path)
        if keeper := self._plans.places.actions.keeper_of(shot.folder):
            self._report.copying(keeper)
        self._report.finished(move)
        self.follow_ups.consider(shot, move)


def _dealt_with(shot: Shot, move: Move) -> list[str]:
    """The others are companions of an original that was filed before. They go round again."""
    if shot.is_late or move.purpose is Purpose.SORT:
        return list(shot.files)
    return [path for path, note in move.notes.items() if note.signature == shot.files.get(path)]
