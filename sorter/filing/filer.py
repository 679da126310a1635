"""Makes moves between two journal commits, and finishes those that were interrupted."""

import contextlib
import os
from collections.abc import Iterator
from typing import TypeVar

from sorter.filing import recovery, transfer
from sorter.filing.background import UNDER_WAY, Background
from sorter.filing.carrying import carry_out, long_steps, must_wait
from sorter.filing.plan import Planner
from sorter.filing.recording import record
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose
from sorter.journal.records import Note
from sorter.system.errors import DiskAwayError
from sorter.system.locks import MoveLock
from sorter.system.signature import same_bytes

MAX_MOVES = 250
"""To apply at once. Each may hold a folder open."""
_RENAME_SECONDS = 0.02
"""A long move that is only a rename has ended by then."""


Item = TypeVar("Item")


def in_rounds(items: list[Item]) -> Iterator[list[Item]]:
    return (items[start : start + MAX_MOVES] for start in range(0, len(items), MAX_MOVES))


class Filer:
    """With a `background`, the caller has to ask for `ended_long_move` until there is none."""

    def __init__(
        self,
        journal: Journal,
        pulse: transfer.Pulse = lambda: None,
        background: Background | None = None,
    ) -> None:
        self.journal, self._pulse, self._background = journal, pulse, background
        self.planner = Planner(journal, background.seem_the_same if background else same_bytes)
        self.batch: int | None = None
        """What `undo` takes back in one go. Set it to None to begin another."""
        self.stuck: dict[int, Move] = {}
        """By number: half made, and unable to finish for now. Each waits alone."""
        self._elsewhere: list[Move] = []
        """Long moves that are being made on other threads, of any process."""

    @property
    def long_move(self) -> Move | None:
        return self._background.move if self._background else None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The sole right to move files. What a crash left half done is finished first."""
        with self.journal.locked():
            numbers = self.journal.moves.unfinished_numbers()
            self.stuck = {it: self.stuck[it] for it in numbers if it in self.stuck}
            self._finish(self.journal.moves.get(it for it in numbers if it not in self.stuck))
            self.planner.start_afresh()
            for move in self._elsewhere:
                self.planner.reserve(move.steps)
            yield

    def retry_stuck(self) -> list[Move]:
        """Try again all that is half made. Returns those moves, finished or not."""
        with self.journal.locked():
            self.stuck = {}
            moves = self.journal.moves.unfinished()
            self._finish(moves)
        return [move for move in moves if move not in self._elsewhere]

    def write_notes(self, notes: dict[str, Note]) -> None:
        with self.journal.locked(), self.journal.transaction():
            for path, note in notes.items():
                self.journal.notes.write(path, note)

    def write_analyses(self, analyses: dict[int, Analysis]) -> None:
        """Store what the model says now of shots that are filed."""
        if analyses:
            with self.journal.locked(), self.journal.transaction():
                for shot, analysis in analyses.items():
                    self.journal.analyses.replace(shot, analysis)

    def apply(self, moves: list[Move]) -> None:
        """Make moves that were planned while `locked`. One that fails is given its `error`.

        One long move among them may be left under way, as `long_move`.
        """
        self._refuse_shots_on_their_way(moves)
        moves = [move for move in moves if not move.error]
        if only_to_record := [move for move in moves if not move.steps]:
            self._conclude(only_to_record)
        if not (moves := [move for move in moves if move.steps]):
            return
        disks = self.journal.disks()
        for step in (step for move in moves for step in move.steps):
            disks.require(os.path.dirname(step.target))
        for folder in {os.path.dirname(step.source) for move in moves for step in move.steps}:
            disks.remember(folder)
        with self.journal.transaction():
            self.batch = self.batch or self.journal.batches.new()
            for used in {(move.destination, move.route.layout) for move in moves if move.route}:
                self.journal.moves.note_layout(*used)
            for move in moves:
                self.journal.moves.intend(move, self.batch)
        self._make([move for move in moves if not self._sent_to_background(move)])

    def ended_long_move(self) -> Move | None:
        """Records the move that was under way, if it has ended."""
        if not self._background or not self._background.has_ended():
            return None
        with self.journal.locked():
            if (move := self._background.take()) and self._background.is_surveyed:
                self._conclude([move])
            elif move:
                self.stuck[move.id] = move
        return move

    def _sent_to_background(self, move: Move, *, was_interrupted: bool = False) -> bool:
        if not self._background or self._background.move or not long_steps(move):
            return False
        if move.purpose is Purpose.CATCH_UP:  # What is planned next counts on it.
            return False
        self._background.start(move, was_interrupted=was_interrupted)
        self._background.has_ended(_RENAME_SECONDS)
        self._elsewhere.append(move)
        return True

    def _refuse_shots_on_their_way(self, moves: list[Move]) -> None:
        """A shot that is half moved takes no other move until that one has ended."""
        causes: dict[int | str, Exception | None] = {}
        for other in (*self.stuck.values(), *self._elsewhere):
            causes[other.shot] = cause = other.error or UNDER_WAY
            for step in other.steps:
                causes[step.source] = causes[step.target] = cause
        for move in moves if causes else ():
            for step in move.steps:
                if found := causes.get(move.shot) or causes.get(step.source):
                    move.fail(step.source, found)

    def _finish(self, moves: list[Move]) -> None:
        self._elsewhere = [it for it in moves if MoveLock.is_held(self.journal.state, it.id)]
        if not (moves := [move for move in moves if move not in self._elsewhere]):
            return
        disks, surveyed = self.journal.disks(), []
        for move in moves:
            try:
                recovery.require_disks(move, disks)
                if not self._sent_to_background(move, was_interrupted=True):
                    recovery.survey(move)
                    surveyed.append(move)
            except (OSError, DiskAwayError) as error:
                move.fail(move.lead.source, error)
                self.stuck[move.id] = move
        for some in in_rounds(surveyed):
            self._make(some)

    def _make(self, moves: list[Move]) -> None:
        if moves:
            carry_out(moves, self._pulse)
            self._conclude(moves)

    def _conclude(self, moves: list[Move]) -> None:
        with self.journal.transaction():
            for move in moves:
                if move.error and must_wait(move):
                    self.stuck[move.id] = move
                    continue
                try:
                    record(self.journal, move, self._pulse)
                except OSError as error:
                    move.fail(move.lead.source if move.steps else str(error.filename), error)
                    if move.steps:
                        self.stuck[move.id] = move
