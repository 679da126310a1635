"""The user's word on many filed photos at once, and taking it back.

A page may have stood open for hours. So each request says what its sender believed, and a photo
of which that is no longer true is left alone.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sorter.filing.beside import standing
from sorter.filing.corrections import correction
from sorter.filing.filer import Filer, in_rounds
from sorter.filing.refile import Refiler
from sorter.filing.returning import SkipError
from sorter.filing.shot import Filed
from sorter.filing.undo import undo
from sorter.journal.plans import Move, Purpose
from sorter.journal.records import ShotState
from sorter.system.errors import DiskAwayError, StateError, describe

GONE = "it has been moved or deleted since it was filed"
NOT_FILED = "it is no longer filed"


class Belief(NamedTuple):
    """A photo as it was shown. A new journal gives out the same numbers, but not the same times."""

    id: int
    filed_at: float
    label: str


class Receipt(NamedTuple):
    """Names a batch for `take_back`, in a way that no batch of another journal shares."""

    batch: int
    began_at: float


@dataclass
class StepResult:
    done: list[int] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)
    """Causes, by shot."""
    receipt: Receipt | None = None

    def add(self, move: Move) -> None:
        if move.error:
            self.refused[move.shot] = describe(move.error)
        else:
            self.done.append(move.shot)


def file_as(
    filer: Filer, beliefs: Sequence[Belief], label: str | None, labels: Sequence[str]
) -> StepResult:
    """Move photos to `label`, as one batch. Those already there, or all if None, are confirmed."""
    outcome, refiler = StepResult(), Refiler(filer.journal, filer.planner, labels[-1])
    filer.batch = None
    for some in in_rounds(list({belief.id: belief for belief in beliefs}.values())):
        with filer.locked():  # Anew for each round, so that a daemon gets its turns.
            moves = _planned(refiler, some, label, outcome.refused)
            filer.apply(moves)
        for move in moves:
            outcome.add(move)
    if outcome.done:
        outcome.receipt = receipt_for(filer)
    return outcome


def receipt_for(filer: Filer) -> Receipt | None:
    """Of the batch that the filer has just made, if anything came of it."""
    began_at = filer.journal.batches.began_at(filer.batch or 0)
    return Receipt(filer.batch, began_at) if filer.batch and began_at else None


def take_back(filer: Filer, receipt: Receipt) -> StepResult:
    """Undo a batch, but for the photos that have been given a later word."""
    journal, outcome = filer.journal, StepResult()
    if journal.batches.began_at(receipt.batch) != receipt.began_at:
        raise StateError("that step is not in the journal, which has been begun anew")
    # Whatever is asked, no photo goes back to incoming from here.
    wanted = [it for it in journal.batches.undoable_in(receipt.batch) if not it.unsorts]
    for some in in_rounds(wanted):
        with filer.locked():
            latest = [it for it in some if journal.batches.last_undoable_of(it.shot) == [it]]
            for overtaken in set(some) - set(latest):
                outcome.refused[overtaken.shot] = "it has been moved or confirmed again since"
            for move in undo(filer, latest):
                outcome.add(move)
    return outcome


def _planned(
    refiler: Refiler, beliefs: list[Belief], label: str | None, refused: dict[int, str]
) -> list[Move]:
    moves, disks = [], refiler.journal.disks()
    for belief in beliefs:
        try:
            shot = _as_believed(refiler, belief)
            if label and label != shot.record.label:
                move = correction(refiler, shot, label)
                disks.require(os.path.dirname(move.lead.target))
                moves.append(move)
            else:
                moves.append(_confirmation(refiler, shot))
        except (SkipError, DiskAwayError, OSError) as error:
            refused[belief.id] = describe(error)
    return moves


def _as_believed(refiler: Refiler, belief: Belief) -> Filed:
    journal = refiler.journal
    record = journal.shots.get(belief.id)
    if not record or record.state is not ShotState.FILED or record.filed_at != belief.filed_at:
        raise SkipError(NOT_FILED)
    if record.label != belief.label:
        raise SkipError(f"it has meanwhile been moved to {record.label}")
    if not (shot := standing(journal, refiler.planner, record)):
        journal.disks().require(os.path.dirname(record.photo.path))
        raise SkipError(GONE)
    return shot


def _confirmation(refiler: Refiler, shot: Filed) -> Move:
    """A correction to the label that the photo has. No file moves, and it can be undone."""
    record, folder = shot.record, os.path.dirname(shot.photo)
    steps = refiler.steps(shot, record.label, record.route, folder=folder, restores_keyword=False)
    return Move(
        Purpose.CORRECT, steps, record.label, record.id, record.destination, is_corrected=True
    )
