"""Why a file is still in incoming. Both the pipeline and `status` ask here."""

import contextlib

from sorter.journal.journal import Journal
from sorter.journal.records import WITH_AN_ENTRY, Note, Reason
from sorter.sorting.places import Places
from sorter.system.signature import Signature, checksum


def note_in_force(journal: Journal, places: Places, path: str, now: Signature) -> Note | None:
    """The journal's note on a file, unless the file or the config has changed since."""
    if not (note := journal.notes.latest(path)):
        return None
    if not note.is_of_original:
        return note if note.signature.untouched(now) else None
    if not _fits_config(note, places, path):
        return None
    is_same = note.signature.untouched(now) or has_same_bytes(path, now, *note.original)
    return note if is_same else None


def _fits_config(note: Note, places: Places, path: str) -> bool:
    action = places.actions.out_of(path.rpartition("/")[0])
    if note.reason in WITH_AN_ENTRY:
        return action not in ("move", "tag") and note.detail == places.destination
    is_same_only = note.detail == ", ".join(places.only)
    return is_same_only and (action == "tag") == (note.reason is Reason.TAG)


def has_same_bytes(path: str, now: Signature, then: Signature, old_checksum: int | None) -> bool:
    """A chmod, or a restore from a backup, does not make an original new."""
    if old_checksum is not None:
        with contextlib.suppress(OSError):
            return now.size == then.size and checksum(path) == old_checksum
    return now.same_content(then)
