"""Second moves, which a shot may need once its first has been made."""

import contextlib
import os
from collections.abc import Callable

from sorter.filing.applier import Applier
from sorter.filing.beside import standing
from sorter.filing.dates import shot_date
from sorter.filing.filer import MAX_MOVES
from sorter.filing.refile import is_placed_by_hand
from sorter.filing.shot import Shot
from sorter.journal.plans import Move, Purpose
from sorter.sorting.plan import Plans, update

_Plan = Callable[[int], Move | None]
"""Takes a shot's number."""


class FollowUps:
    def __init__(self, plans: Plans, applier: Applier) -> None:
        self._journal, self._planner, self._refiler = plans.journal, plans.planner, plans.refiler
        self._applier = applier
        self._due: dict[int, _Plan] = {}
        self._when_quiet: dict[int, _Plan] = {}
        """These wait until there is no other work."""

    @property
    def has_work(self) -> bool:
        return bool(self._due or self._when_quiet)

    def consider(self, shot: Shot, move: Move) -> None:
        """Call it for each move that has ended."""
        if shot.is_late and not move.error:
            self._due[move.shot] = self._redated
        elif shot.renamed and move.purpose is Purpose.UPDATE and _has_other_name(move, shot):
            self._when_quiet[move.shot] = self._with_own_name

    def step(self, *, is_quiet: bool) -> list[Move]:
        """Returns the moves that have ended."""
        if is_quiet:
            self._due |= self._when_quiet
            self._when_quiet = {}
        if not self._due:
            return []
        with self._applier.locked():
            moves: list[Move] = []
            while self._due and len(moves) < MAX_MOVES:
                number, plan = self._due.popitem()
                with contextlib.suppress(OSError):  # The shot is no worse off than it was.
                    moves += filter(None, [plan(number)])
            self._applier.apply(moves)
        return [move for move in moves if move is not self._applier.long_move]

    def _with_own_name(self, number: int) -> Move | None:
        """After a rename: the entry that had the new name may have been renamed too by now."""
        record = self._journal.shots.get(number)
        if not record or not (shot := standing(self._journal, self._planner, record)):
            return None
        folder, name = os.path.dirname(shot.photo), os.path.basename(record.photo.origin)
        if self._planner.occupant(f"{folder}/{name}"):
            return None
        steps = self._refiler.steps(shot, record.label, record.route, folder=folder, name=name)
        return update(record, steps)

    def _redated(self, number: int) -> Move | None:
        """After late companions: a sidecar may have brought the date that the photo lacks."""
        analysis, record = self._journal.analyses.get(number), self._journal.shots.get(number)
        if not analysis or not analysis.model or analysis.taken_at or not record:
            return None
        if is_placed_by_hand(record) or not (
            shot := standing(self._journal, self._planner, record)
        ):
            return None
        if not (date := shot_date(list(shot.files), None)):
            return None
        if (route := record.route._replace(date=date.date().isoformat())) == record.route:
            return None
        steps = self._refiler.steps(shot, record.label, route, restores_keyword=False)
        return update(record, steps, route)


def _has_other_name(move: Move, shot: Shot) -> bool:
    """Whether the entry of an original with a new name could not have that name."""
    name = os.path.basename(shot.photo)
    if move.error or not move.steps or name == os.path.basename(next(iter(shot.renamed))):
        return False
    return os.path.basename(move.lead.target) != name
