"""A filed shot that changes label: moved from the review page, or dragged by hand."""

import os
from collections.abc import Iterator, Sequence

from sorter.filing.applier import Applier
from sorter.filing.beside import companions_now
from sorter.filing.drags import Drags
from sorter.filing.filer import Filer, in_rounds
from sorter.filing.layout import Archive
from sorter.filing.plan import Planner, place_beside
from sorter.filing.refile import Refiler, is_placed_by_hand
from sorter.filing.returning import draft_for
from sorter.filing.shot import Drag, Filed
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose
from sorter.journal.records import FiledShot, Route
from sorter.system.signature import entry_at


def correction(refiler: Refiler, shot: Filed, label: str) -> Move:
    record, folder = shot.record, ""
    if is_placed_by_hand(record):  # An album of the user's gets a twin under the other label.
        archive = Archive(record.destination, [record.route.layout], [record.label])
        if place := archive.place_of(shot.photo):
            folder = os.path.dirname(place.under(label))
    steps = refiler.steps(shot, label, record.route, folder=folder)
    move = Move(Purpose.CORRECT, steps, label, record.id, record.destination)
    move.is_corrected = label != record.verdict
    return move


def _all_drags(journal: Journal, labels: Sequence[str]) -> Iterator[Drag]:
    """A destination whose disk is away is left for later."""
    drags, destinations = Drags(journal, labels), journal.shots.layouts()
    away = journal.disks().away(destinations)
    for destination in (it for it in destinations if it not in away):
        yield from drags.all_in(destination)


def caught_up_drags(journal: Journal, applier: Applier, labels: Sequence[str]) -> list[Drag]:
    """Put dragged photos on record, and send their companions after them."""
    dragged, caught = list(_all_drags(journal, labels)), []  # Slow, so not under the lock.
    for some in in_rounds(dragged):
        with applier.locked():
            half_moved = {move.shot for move in journal.moves.unfinished()}
            still_true = [
                drag
                for drag in some
                if drag.record.id not in half_moved  # That is sorter's doing, not the user's.
                if journal.shots.get(drag.record.id) == drag.record
                if not journal.shots.holding(drag.path)
            ]
            applier.apply([catch_up(journal, applier.planner, drag) for drag in still_true])
        caught += still_true
    return caught


def notice_drags(filer: Filer, labels: Sequence[str]) -> int:
    """As `caught_up_drags`. Returns how many photos have changed label."""
    return sum(it.label != it.record.label for it in caught_up_drags(filer.journal, filer, labels))


def catch_up(journal: Journal, planner: Planner, drag: Drag) -> Move:
    """The move that puts a drag on record, and brings the companions that were left behind."""
    record, after = drag.record, as_dragged(drag)
    move = Move(Purpose.CATCH_UP, [], drag.label, record.id, record.destination)
    move.route, move.is_corrected = after.route, after.is_corrected
    pairs = zip(record.files, after.files, strict=True)
    move.dragged = {old.path: new.path for old, new in pairs if old.path != new.path}
    try:
        behind = Filed(record, companions_now(journal, planner, record))
        paths = [path for path in behind.files if path != drag.path]
        drafts = [draft_for(behind, path, after.route) for path in paths]
        for draft, path in zip(drafts, paths, strict=True):
            draft.target = path
        steps = planner.to_photo(drafts, drag.path, record.photo.path)
        move.steps = [step for step in steps if step.is_change]
    except OSError:
        move.steps = []  # The drag counts all the same. They follow at the shot's next move.
    return move


def as_dragged(drag: Drag) -> FiledShot:
    """The record as it will be once the drag is on it."""
    record, companions = drag.record, []
    for file in record.companions:
        beside = place_beside(drag.path, file.path, record.photo.path)
        was_dragged_along = not os.path.lexists(file.path) and entry_at(beside)
        companions.append(file._replace(path=beside) if was_dragged_along else file)
    is_relabelled = drag.label != record.label
    return record._replace(
        label=drag.label,
        is_corrected=drag.label != record.verdict if is_relabelled else record.is_corrected,
        route=_route_after(drag),
        photo=record.photo._replace(
            path=drag.path, signature=entry_at(drag.path) or record.photo.signature
        ),
        companions=tuple(companions),
    )


def _route_after(drag: Drag) -> Route:
    """A photo that was in place is now filed in whichever way the user has chosen."""
    route = drag.record.route
    if not drag.record.is_in_place:
        return route
    if not os.path.lexists(drag.record.photo.path):
        return route._replace(action="move")
    return route._replace(action="symlink" if os.path.islink(drag.path) else "copy")
