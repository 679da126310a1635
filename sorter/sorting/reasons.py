"""Why a file is still in incoming. Both the pipeline and `status` ask here."""

import contextlib

from sorter.journal.journal import Journal
from sorter.journal.records import WITH_AN_ENTRY, Note, Reason
from sorter.sorting.places import Places
from sorter.system.signature import Signature, checksum


def note_in_force(journal: Journal, places: Places, path: str, now: Signature) -> Note | None:
    """The journal's note on a file, unless the file or the config has changed since."""
    if not (note := journal.notes.latest(path)) or note.reason is Reason.GONE:
        return None
    if not note.is_of_original:
        return note if note.signature.untouched(now) else None
    return note if _fits_config(note, places, path) and is_as_noted(path, now, note) else None


def _fits_config(note: Note, places: Places, path: str) -> bool:
    action = places.actions.out_of(path.rpartition("/")[0])
    if note.reason in WITH_AN_ENTRY:
        return action not in ("move", "tag") and note.detail == places.destination
    is_same_only = note.detail == ", ".join(places.only)
    return is_same_only and (action == "tag") == (note.reason is Reason.TAG)


def is_as_noted(path: str, now: Signature, note: Note) -> bool:
    """A chmod, or a restore from a backup, does not make an original new."""
    if note.signature.untouched(now):
        return True
    if note.checksum is not None:
        with contextlib.suppress(OSError):
            return now.size == note.signature.size and checksum(path) == note.checksum
    return now.same_content(note.signature)
