"""Knows an original again that has been filed before, even if it was renamed or changed since."""

import os

from sorter.filing.corrections import as_dragged
from sorter.filing.drags import Drags
from sorter.filing.plan import place_beside
from sorter.filing.shot import Drag, Shot
from sorter.journal.journal import Journal
from sorter.journal.records import FiledFile, FiledShot, Original, ShotState
from sorter.sorting import carried_corrections
from sorter.sorting.places import Places
from sorter.sorting.reasons import has_same_bytes
from sorter.system.signature import Signature, signature_of

_Files = dict[str, Signature]
_STANDING = (ShotState.FILED, ShotState.COVERED)


class Recogniser:
    def __init__(self, journal: Journal, places: Places, drags: Drags) -> None:
        self._journal, self._places, self._drags = journal, places, drags

    def namesakes(self, path: str) -> list[FiledShot]:
        """The filed shots that a file in incoming might belong to by its name, latest first."""
        return [it for it in self._journal.shots.namesakes(path) if self._is_ours(it)]

    def _is_ours(self, record: FiledShot) -> bool:
        return record.destination == self._places.destination or record.is_in_place

    def recognised(self, files: _Files, namesakes: list[FiledShot]) -> Shot | None:
        """The shot with its record, if its photo is an original that was filed before."""
        photo = next(iter(files))
        action = self._places.actions.out_of(os.path.dirname(photo))
        from_here = self._filed_from(photo, namesakes, action)
        for record in from_here:
            if not self._changed(record, {photo: files[photo]}):
                return Shot(photo, files, record, self._entry_of(record))
        # A symlink shows whatever has its original's name, so it stays with the name.
        has_link = any(it.has_symlink for it in from_here)
        may_be_renamed = (action != "move" or self._places.only) and not has_link
        if may_be_renamed and (renamed := self._renamed(photo, files[photo], action)):
            return Shot(photo, files, renamed, self._entry_of(renamed), _new_names(renamed, files))
        correction = ""
        if action == "symlink":
            correction = carried_corrections.correction_of(self._journal, files[photo])
            if from_here:
                carried_corrections.remember(self._journal, from_here[0])
        if not from_here:
            return Shot(photo, files, correction=correction) if correction else None
        entry, changed = self._entry_of(from_here[0]), frozenset([photo])
        copies = self._copies(entry, changed)
        return Shot(photo, files, from_here[0], entry, {}, changed, copies, correction)

    def _filed_from(self, photo: str, namesakes: list[FiledShot], action: str) -> list[FiledShot]:
        """The shots whose original had this path, likeliest first."""
        records = [it for it in namesakes if it.photo.origin == photo and it.has_original]
        if len(records) > 1 and (note := self._journal.notes.latest(photo)):
            # Several pictures have had the name. The note tells which had it last.
            originals = {it.id: self._journal.originals.of(it.id).get(photo) for it in records}
            last = [
                it
                for it, old in originals.items()
                if old and old.signature.same_content(note.signature)
            ]
            records.sort(key=lambda it: it.id not in last)
        # A photo may have both a keyword and an entry. Today's action tells which is meant.
        return sorted(records, key=lambda it: (it.route.action == "tag") != (action == "tag"))

    def late(self, files: _Files, entry: Drag) -> Shot:
        """Companions, new or changed, of an original that is as it was filed."""
        changed = self._changed(entry.record, files)
        return Shot(
            entry.path, files, entry.record, entry, {}, changed, self._copies(entry, changed)
        )

    def _changed(self, record: FiledShot, files: _Files) -> frozenset[str]:
        originals = self._journal.originals.of(record.id)
        return frozenset(
            path
            for path, now in files.items()
            if path not in originals or not _is_as_filed(path, now, originals[path])
        )

    def _renamed(self, path: str, now: Signature, action: str) -> FiledShot | None:
        for number, old_path, original in self._journal.originals.photos_like(now):
            there = signature_of(old_path)
            is_still_there = there is not None and (
                original.is_very_file(there) or _is_as_filed(old_path, there, original)
            )
            if (
                old_path == path
                or is_still_there
                or not _is_renamed_original(path, now, old_path, original)
            ):
                continue
            record = self._journal.shots.get(number)
            if not record or not record.has_original or not self._is_ours(record):
                continue
            is_same_action = (record.route.action == "tag") == (action == "tag")
            if is_same_action and not (there and record.has_symlink):
                return record
        return None

    def _entry_of(self, record: FiledShot) -> Drag | None:
        if record.is_in_place:
            return Drag(record, record.photo.path, record.label)
        return self._drags.find(record) if record.state in _STANDING else None

    def _copies(self, entry: Drag | None, changed: frozenset[str]) -> dict[str, FiledFile]:
        """The copies of changed originals, where they are unchanged and nobody else's."""
        if not entry or entry.record.is_in_place or entry.record.has_symlink:
            return {}
        copies, originals = {}, self._journal.originals.of(entry.record.id)
        for filed, dragged in zip(entry.record.files, as_dragged(entry).files, strict=True):
            if filed.origin not in changed or filed.origin not in originals or filed.was_there:
                continue
            copy, source = signature_of(dragged.path), signature_of(filed.origin)
            if not copy or not source or copy.inode == source.inode:
                continue
            is_shared = len(self._journal.shots.holding(filed.path)) > 1
            if not is_shared and _is_as_filed(dragged.path, copy, originals[filed.origin]):
                copies[filed.origin] = dragged._replace(signature=copy)
        return copies


def _is_as_filed(path: str, now: Signature, original: Original) -> bool:
    """By its checksum if there is one, since a rewrite can keep the size and the mtime."""
    return has_same_bytes(path, now, original.signature, original.checksum)


def _is_renamed_original(path: str, now: Signature, old_path: str, original: Original) -> bool:
    """For a file of the original's size."""
    if original.is_very_file(now):
        return True
    if original.checksum is not None:
        return _is_as_filed(path, now, original)
    has_same_name = os.path.basename(path) == os.path.basename(old_path)
    return has_same_name and now.same_content(original.signature)


def _new_names(record: FiledShot, files: _Files) -> dict[str, str]:
    photo = next(iter(files))
    renamed = {record.photo.origin: photo}
    for old_path in (file.origin for file in record.companions if file.origin):
        if (path := place_beside(photo, old_path, record.photo.origin)) in files:
            renamed[old_path] = path
    return renamed
