"""Puts shots back, newest first, and each whole or not at all."""

import functools
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sorter.filing.beside import standing
from sorter.filing.filer import MAX_MOVES, Filer
from sorter.filing.keepers import Actions
from sorter.filing.plan import Planner
from sorter.filing.returning import SkipError, to_old_paths, to_origin
from sorter.filing.shot import Filed
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose, Step, Undoable
from sorter.journal.records import FiledShot, ShotState
from sorter.system.errors import DiskAwayError

_MOVED = "it has since been moved or deleted"


class Choice(NamedTuple):
    """What to undo. With neither, the last batch."""

    since: float | None = None
    shots: Sequence[int] | None = None
    """Only these: each by its own last batch, or else from `since` on."""


def chosen(journal: Journal, choice: Choice) -> list[Undoable]:
    """A batch that was skipped before comes up again only once some of it can be undone."""
    batches = journal.batches
    if choice.since is not None:
        wanted, shots = batches.undoable_since(choice.since), set(choice.shots or ())
        return [it for it in wanted if choice.shots is None or it.shot in shots]
    if choice.shots is not None:
        wanted = [it for shot in choice.shots for it in batches.last_undoable_of(shot)]
        return sorted(wanted, key=lambda it: -it.first_move)
    last = batches.last()
    for batch in batches.skipped(after=last):
        wanted = batches.undoable_in(batch)
        if any(move.changes and not move.error for move in plan_undo(journal, wanted)):
            return wanted
    return batches.undoable_in(last)


def plan_undo(journal: Journal, wanted: list[Undoable]) -> Iterator[Move]:
    """Changes nothing. A move that cannot be made has an `error`."""
    return _planned(journal, Planner(journal), wanted)


def undo_chosen(filer: Filer, choice: Choice) -> Iterator[Move]:
    """If the last undo was cut short, this one finishes it, and goes no further back."""
    batches = filer.journal.batches
    with filer.journal.locked():
        resumed = [move for move in filer.retry_stuck() if move.undoes and not move.error]
        if resumed and resumed[0].undoes and choice == Choice():
            wanted = batches.undoable_in(batches.of(resumed[0].undoes))
        else:
            wanted = chosen(filer.journal, choice)
    yield from resumed
    yield from undo(filer, wanted)


def undo(filer: Filer, wanted: list[Undoable]) -> Iterator[Move]:
    journal = filer.journal
    for some in _independent(journal, wanted):
        with filer.locked():
            moves = list(_planned(journal, filer.planner, some))
            filer.apply(moves)
            with journal.transaction():
                for move in moves:
                    if move.error and move.undoes and move.id not in filer.stuck:
                        journal.moves.mark_skipped(move.shot, move.undoes)
        yield from moves


def _independent(journal: Journal, wanted: list[Undoable]) -> Iterator[list[Undoable]]:
    """Runs of shots that share no path, and so can be moved together."""
    run: list[Undoable] = []
    used: set[str] = set()
    for it in wanted:
        paths = journal.moves.paths_of(it.shot)
        if len(run) == MAX_MOVES or paths & used:
            yield run
            run, used = [], set()
        run.append(it)
        used |= paths
    if run:
        yield run


def _planned(journal: Journal, planner: Planner, wanted: list[Undoable]) -> Iterator[Move]:
    disks = journal.disks()
    actions_into = functools.cache(functools.partial(Actions, None))
    for it in wanted:
        history = journal.moves.history(it.shot)
        if not (first := next((move for move in history if move.id == it.first_move), None)):
            continue  # Another command has undone it meanwhile.
        purpose = Purpose.UNSORT if it.unsorts else Purpose.UNCORRECT
        move = Move(purpose, [], "", it.shot, first.destination, undoes=it.first_move)
        record = journal.shots.get(it.shot)
        placed_at = record.photo.path if record and record.is_in_place else _last_placed(history)
        disks.require(os.path.dirname(placed_at))
        try:
            shot = record and record.photo.path == placed_at and standing(journal, planner, record)
            if not shot and (not first.changes or (record and record.state is ShotState.GONE)):
                continue  # Nothing was done to it, or nothing is left of that.
            if not shot:
                raise SkipError(_MOVED)
            if it.unsorts:
                _require_no_last_copy(shot.record, actions_into(shot.record.destination))
                move.steps = _unsorted(journal, planner, shot)
            else:
                move.steps = _as_it_was(journal, planner, shot, first, move)
            disks.require(os.path.dirname(move.lead.target))
            planner.promise(move.steps)
        except (SkipError, DiskAwayError, OSError) as error:
            move.fail(placed_at, error)
        yield move


def _last_placed(history: list[Move]) -> str:
    """Where sorter last put the photo. If it is elsewhere, that was the user's doing."""
    with_photo = [move for move in history if move.purpose is not Purpose.FOLLOW]
    return (with_photo or history)[-1].lead.target


def _require_no_last_copy(record: FiledShot, actions: Actions) -> None:
    """In a synced folder, the last copy would be lost when the phone is next cleared."""
    origin = record.photo.origin
    is_last = record.route.action in ("copy", "link") and not os.path.lexists(origin)
    if is_last and actions.keeper_of(os.path.dirname(origin)):
        raise SkipError("its original has left a synced or catalogued folder, so this copy stays")


def _unsorted(journal: Journal, planner: Planner, shot: Filed) -> list[Step]:
    record = shot.record
    if record.is_in_place:
        return _retagged(journal, shot, "", None)
    is_changed = not shot.files[shot.photo].same_content(record.photo.signature)
    if is_changed and record.route.action != "symlink":
        raise SkipError("it has since been changed")
    return to_origin(journal, planner, shot)


def _as_it_was(
    journal: Journal, planner: Planner, shot: Filed, first: Move, move: Move
) -> list[Step]:
    """The steps to where a shot was before its move `first`. Sets the label and route of `move`."""
    record, earlier = shot.record, journal.moves.earlier(first.id)
    move.label, move.route, move.is_corrected = earlier.label, earlier.route, earlier.is_corrected
    if record.state is ShotState.COVERED:
        raise SkipError("the same photo has since been filed there again")
    if earlier.was_in_place and record.is_in_place:
        return _retagged(journal, shot, journal.moves.keyword_before(first), first)
    if earlier.was_in_place:
        return to_origin(journal, planner, shot)
    old_paths = {step.target: step.start for step in first.steps if not step.is_outdated}
    steps = to_old_paths(planner, shot, first.lead.start, old_paths, set())
    if steps[0].is_change and planner.meets_strangers(steps, shot.files):
        raise SkipError(f"another photo now has a name like {steps[0].target}")
    return steps


def _retagged(journal: Journal, shot: Filed, keyword: str, undone: Move | None) -> list[Step]:
    from sorter.filing.tagging import tagged  # Here, since its XML library is slow to load.

    tokens = [step.token for step in undone.steps] if undone else []
    return tagged(journal, shot.files, shot.record, keyword, undone=tokens)
