"""The apply stage. A `Filer` makes the moves. A dry run has a `Preview` in its place."""

import contextlib
from contextlib import AbstractContextManager
from typing import Protocol

from sorter.filing.plan import Planner
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.journal.plans import Move
from sorter.journal.records import Note


class Applier(Protocol):
    """All that `run`, `sort` and `resort` change on any disk, they change through this."""

    planner: Planner
    stuck: dict[int, Move]
    batch: int | None

    @property
    def long_move(self) -> Move | None: ...

    def ended_long_move(self) -> Move | None: ...

    def locked(self) -> AbstractContextManager[None]: ...

    def apply(self, moves: list[Move]) -> None: ...

    def retry_stuck(self) -> list[Move]: ...

    def write_notes(self, notes: dict[str, Note]) -> None: ...

    def write_analyses(self, analyses: dict[int, Analysis]) -> None: ...


class Preview:
    """Changes nothing. Its planner never starts afresh, so the names it gives out stay taken."""

    def __init__(self, journal: Journal) -> None:
        self.planner = Planner(journal)
        self.stuck: dict[int, Move] = {}
        self.batch: int | None = None
        self.long_move: Move | None = None

    def ended_long_move(self) -> Move | None:
        return None

    def locked(self) -> AbstractContextManager[None]:
        return contextlib.nullcontext()

    def apply(self, moves: list[Move]) -> None:
        return

    def retry_stuck(self) -> list[Move]:
        return []

    def write_notes(self, notes: dict[str, Note]) -> None:
        return

    def write_analyses(self, analyses: dict[int, Analysis]) -> None:
        return
