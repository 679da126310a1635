"""Makes planned moves on the disks. It knows nothing of the journal, so any thread may call it."""

import os

from sorter.filing import in_place, symlinks, transfer
from sorter.journal.plans import Move, Progress, Step
from sorter.system.access import Access, require_removable
from sorter.system.errors import BusyError
from sorter.system.locks import claimed
from sorter.system.signature import require_settled


def carry_out(moves: list[Move], pulse: transfer.Pulse) -> None:
    """All moves share their syncs: publish each, sync the folders, then retire the sources."""
    access, changed = Access(), set[str]()
    with claimed(_claims(moves)) as refused:
        for move in moves:
            if refused and refused & _claims([move]):
                error = BusyError("another sorter is taking files out of its folder")
                move.fail(move.lead.source, error)
            changed |= _publish(move, access, pulse)
        try:
            for folder in changed:
                transfer.sync(folder)
        except OSError as error:
            for move in moves:
                for step in _with(Progress.PUBLISHED, move):
                    move.fail(step.source, error)
        for move in moves:
            _retire(move, pulse)


def long_steps(move: Move) -> list[Step]:
    """Those that may take long enough to hold up other photos."""
    return [
        step
        for step in move.steps
        if step.carries_bytes and step.signature.size >= transfer.LONG_COPY_BYTES
    ]


def _claims(moves: list[Move]) -> set[str]:
    """The folders that files are taken from. A long move claims only its largest files."""
    claims = set()
    for move in moves:
        if long := long_steps(move):
            claims |= {step.source for step in long if step.action == "move"}
        else:
            claims |= {os.path.dirname(it.source) for it in move.steps if it.action == "move"}
    return claims


def _with(progress: Progress, move: Move) -> list[Step]:
    return [step for step in move.steps if step.progress is progress]


def _publish(move: Move, access: Access, pulse: transfer.Pulse) -> set[str]:
    """Put all of a shot's files in place, if all can go. Returns the folders that changed."""
    changed = {os.path.dirname(it.target) for it in _with(Progress.PUBLISHED, move)}
    if move.error:
        return changed
    if in_place.is_in_place(move):
        pulse()
        return in_place.make(move)
    steps = _with(Progress.PUBLISHED, move) + _with(Progress.PLANNED, move)
    try:
        for step in (step for step in steps if step.carries_bytes):
            if len(steps) > 1:  # A lone file is checked as it is published.
                require_settled(step.source, step.signature)
            if step.action == "move":
                require_removable(step.source)
        for step in _with(Progress.PLANNED, move):
            pulse()
            source_folder, folder = os.path.dirname(step.source), os.path.dirname(step.target)
            changed.update(transfer.make_folder(folder, like=source_folder))
            source_remains = _publish_step(step, access, pulse)
            step.progress = Progress.PUBLISHED if source_remains else Progress.DONE
            changed.add(folder)
    except OSError as error:
        move.fail(step.source, error)
    return changed


def _publish_step(step: Step, access: Access, pulse: transfer.Pulse) -> bool:
    """Returns whether the source is left to retire."""
    if step.action == "symlink":
        symlinks.publish(step)
        return False
    symlinks.remove_old_link(step)
    if step.action == "stay":
        return False
    return transfer.publish(step, pulse, access.narrowed(step.source, step.target))


def _retire(move: Move, pulse: transfer.Pulse) -> None:
    """Remove a shot's sources, unless one has changed.

    The photo goes last, so that whatever stays behind still has it.
    """
    steps = [] if move.error else _with(Progress.PUBLISHED, move)
    try:
        for step in steps[:-1]:  # The first to go is checked as it is retired.
            require_settled(step.source, step.signature)
        for step in reversed(steps):
            transfer.retire(step, pulse)
            step.progress = Progress.DONE
    except OSError as error:
        move.fail(step.source, error)


def must_wait(move: Move) -> bool:
    """Whether a move that failed stays in the journal as planned, to be finished later."""
    if isinstance(move.error, FileExistsError):
        return False  # The plan is no good any more.
    if any(os.path.lexists(path) for step in move.steps for path in (step.part, step.aside)):
        return True
    if in_place.is_in_place(move):
        return False  # It has been taken back.
    planned = _with(Progress.PLANNED, move)
    if isinstance(move.error, BusyError):
        # A shot that is being written is planned anew, unless part of it has left.
        return any(step.action == "move" for step in _with(Progress.DONE, move)) and bool(planned)
    # A share can report failure for a rename that it made.
    new = [step for step in planned if not step.duplicate and step.target != step.start]
    maybe_made = any(os.path.lexists(step.target) for step in new)
    return maybe_made or len(planned) < len(move.steps)
