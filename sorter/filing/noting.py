"""Notes why files are still in incoming, where a move has changed that."""

import contextlib

from sorter.filing.outcome import Outcome
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose, Step
from sorter.journal.records import Note, Reason
from sorter.system.signature import signature_of


def note_undone(journal: Journal, outcome: Outcome) -> None:
    for step in outcome.arrived:
        if signature := outcome.found[step.target]:
            journal.notes.write(step.target, Note(Reason.UNDONE, "", signature))


def forget_old_names(journal: Journal, move: Move) -> None:
    """Unless another original has taken one, and been noted there."""
    for path in move.renamed:
        with contextlib.suppress(OSError):
            note, now = journal.notes.latest(path), signature_of(path)
            if note and not (now and note.signature.untouched(now)):
                journal.notes.forget(path)


def note_originals(journal: Journal, outcome: Outcome) -> None:
    """Call it once the shot has its new route.

    A note that still holds is not renewed, or it would hide a change that has yet to be seen.
    """
    move = outcome.move
    if move.purpose in (Purpose.UNSORT, Purpose.PRUNE):
        return
    for path, note in () if move.error else move.notes.items():
        _write(journal, move, path, note)
    is_arriving = move.purpose.is_from_incoming
    was_in_place = bool(outcome.before and outcome.before.is_in_place)
    for step in outcome.made:
        if outcome.ends_in_place(step):
            if is_arriving or step.rewrite or not was_in_place:
                _note_in_place(journal, outcome, step)
        elif outcome.is_from_original(step):
            is_only_relinked = step.action == "symlink" and not (is_arriving or was_in_place)
            if not is_only_relinked:
                _note_entry(journal, outcome, step)


def _note_in_place(journal: Journal, outcome: Outcome, step: Step) -> None:
    route, signature = outcome.move.route, outcome.found[step.target]
    if not route and (shot := journal.shots.get(outcome.move.shot)):
        route = shot.route
    if route and signature:
        _write(journal, outcome.move, step.target, Note.in_place(route, signature))


def _note_entry(journal: Journal, outcome: Outcome, step: Step) -> None:
    if step.action == "move":
        journal.notes.forget(step.source)
        return
    entry = outcome.found[step.target]
    was_linked = step.action == "link" and not (entry and entry.ctime_ns)
    seen = step.signature.renamed() if was_linked else step.signature  # A link changes its ctime.
    content = outcome.checksums.get(step.source)
    note = Note(Reason(step.action), outcome.move.destination, seen, content)
    _write(journal, outcome.move, step.source, note)


def _write(journal: Journal, move: Move, path: str, note: Note) -> None:
    journal.notes.write(path, note)
    journal.originals.set(move.shot, path, note.original)
