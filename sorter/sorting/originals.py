"""Knows an original again that has been filed before, even if it was renamed or changed since."""

import contextlib
import os

from sorter.filing.corrections import as_dragged
from sorter.filing.drags import Drags
from sorter.filing.plan import place_beside
from sorter.filing.shot import Drag, Shot
from sorter.journal.journal import Journal
from sorter.journal.records import FiledFile, FiledShot, Note, Reason, ShotState
from sorter.sorting.places import Places
from sorter.sorting.reasons import is_as_noted
from sorter.system.signature import Signature, checksum, signature_of

_Files = dict[str, Signature]


class Originals:
    def __init__(self, journal: Journal, places: Places, drags: Drags) -> None:
        self._journal, self._places, self._drags = journal, places, drags

    def namesakes(self, path: str) -> list[FiledShot]:
        """The filed shots that a file in incoming might belong to by its name, latest first."""
        return [
            record
            for record in self._journal.shots.namesakes(path)
            if record.destination == self._places.destination or record.is_in_place
        ]

    def recognised(self, files: _Files, namesakes: list[FiledShot]) -> Shot | None:
        """The shot with its record, if its photo is an original that was filed before."""
        photo = next(iter(files))
        action = self._places.actions.out_of(os.path.dirname(photo))
        if record := self._record_of(photo, namesakes, action):
            changed = frozenset([] if self._is_unchanged(photo, files[photo]) else [photo])
            entry = self._entry_of(record)
            return Shot(photo, files, record, entry, {}, changed, self._copies(entry, changed))
        if action == "move" and not self._places.only:
            return None
        for old_path, note in self._journal.notes.originals_like(files[photo]).items():
            is_renamed = old_path != photo and _is_renamed(old_path, note, photo, files[photo])
            if is_renamed and (it := self._record_of(old_path, self.namesakes(old_path), action)):
                return Shot(photo, files, it, self._entry_of(it), _new_names(it, files))
        return None

    def late(self, files: _Files, entry: Drag) -> Shot:
        """Companions, new or changed, of an original that is as it was filed."""
        changed = frozenset(it for it in files if not self._is_unchanged(it, files[it]))
        copies = self._copies(entry, changed)
        return Shot(entry.path, files, entry.record, entry, {}, changed, copies)

    def _record_of(self, photo: str, namesakes: list[FiledShot], action: str) -> FiledShot | None:
        """A photo may have both a keyword and an entry. Today's action tells which is meant."""
        own = [it for it in namesakes if it.photo.origin == photo and it.has_original]
        return min(
            own, key=lambda it: (it.route.action == "tag") != (action == "tag"), default=None
        )

    def _entry_of(self, record: FiledShot) -> Drag | None:
        if record.is_in_place:
            return Drag(record, record.photo.path, record.label)
        return None if record.state is ShotState.GONE else self._drags.find(record)

    def _is_unchanged(self, path: str, now: Signature) -> bool:
        note = self._journal.notes.latest(path)
        if not note or not (note.is_of_original or note.reason is Reason.GONE):
            return False
        return is_as_noted(path, now, note)

    def _copies(self, entry: Drag | None, changed: frozenset[str]) -> dict[str, FiledFile]:
        """The copies of changed originals, where they are unchanged and nobody else's."""
        if not entry or entry.record.is_in_place or entry.record.route.action == "symlink":
            return {}
        copies = {}
        for filed, now in zip(entry.record.files, as_dragged(entry).files, strict=True):
            if filed.origin not in changed or filed.was_there:
                continue
            signature, original = signature_of(now.path), signature_of(filed.origin)
            if not signature or not original or signature.inode == original.inode:
                continue
            is_shared = len(self._journal.shots.holding(filed.path)) > 1
            if not is_shared and self._is_as_filed(filed, now.path, signature):
                copies[filed.origin] = now._replace(signature=signature)
        return copies

    def _is_as_filed(self, copy: FiledFile, path: str, now: Signature) -> bool:
        """The record's signature is renewed at each move, so the checksum has the last word."""
        note = self._journal.notes.latest(copy.origin)
        with contextlib.suppress(OSError):
            if note and note.checksum is not None:
                return now.size == copy.signature.size and checksum(path) == note.checksum
            return note is not None and now.same_content(note.signature)
        return False


def _is_renamed(old_path: str, note: Note, path: str, now: Signature) -> bool:
    """For two paths that have had a file of one size and mtime."""
    if os.path.lexists(old_path):
        return False
    if note.checksum is not None:
        return is_as_noted(path, now, note)
    has_same_name = os.path.basename(path) == os.path.basename(old_path)
    return has_same_name or now.inode == note.signature.inode


def _new_names(record: FiledShot, files: _Files) -> dict[str, str]:
    photo = next(iter(files))
    renamed = {record.photo.origin: photo}
    for old_path in (file.origin for file in record.companions if file.origin):
        path = place_beside(photo, old_path, record.photo.origin)
        if path in files and not os.path.lexists(old_path):
            renamed[old_path] = path
    return renamed
