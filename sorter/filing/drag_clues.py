"""Tells which unknown files in a destination are filed photos that have gone from their places."""

import os
from collections.abc import Callable, Hashable
from enum import Enum, auto
from typing import NamedTuple, Self

from sorter.filing.layout import Archive
from sorter.filing.shot import Drag
from sorter.imaging import capture_of
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot
from sorter.journal.values import identity
from sorter.system.signature import Signature


class Traits(NamedTuple):
    """Of a filed photo as it was, or of an unknown one as it is."""

    place: str
    """Its path without the label."""
    name: str
    signature: Signature
    original: str
    """Where it leads, if it is a symlink."""

    @classmethod
    def of(cls, archive: Archive, path: str, signature: Signature, original: str = "") -> Self:
        place = archive.place_of(path)
        return cls(place.under("") if place else path, os.path.basename(path), signature, original)

    @property
    def size_and_mtime(self) -> tuple[int, int]:
        return self.signature.size, self.signature.mtime_ns


class _Proof(Enum):
    """What a clue needs besides. Cameras reuse names, so the weaker it is, the more."""

    NONE = auto()
    NO_OTHER_DATE = auto()
    """If both files have a capture date, it is the same."""
    NO_NEW_DATE = auto()
    """That, and a photo that was undated has not gained a date."""
    SAME_DATE = auto()


# Surest first. Some file managers keep the inode, some the mtime, and some only the name.
_CLUES: list[tuple[Callable[[Traits], Hashable], _Proof]] = [
    (lambda it: identity(it.signature), _Proof.NONE),
    (lambda it: (it.size_and_mtime, it.place), _Proof.NONE),
    (lambda it: (it.size_and_mtime, it.name), _Proof.NONE),
    (lambda it: it.size_and_mtime, _Proof.NONE),
    (lambda it: (it.signature.size, it.name), _Proof.NONE),
    (lambda it: (it.signature.inode, it.name), _Proof.NO_OTHER_DATE),
    (lambda it: it.place, _Proof.NO_NEW_DATE),
    (lambda it: it.name, _Proof.SAME_DATE),
]


def matched(
    journal: Journal, archive: Archive, records: list[FiledShot], unknown: dict[str, Traits]
) -> list[Drag]:
    """For each of the records whose photo is among the unknown files. No file serves twice."""
    if not records:
        return []
    links = {file.original: path for path, file in unknown.items() if file.original}
    found = {it.id: links.pop(it.photo.origin) for it in records if it.photo.origin in links}
    unclaimed = {path: file for path, file in unknown.items() if not file.original}
    missing = {
        record: Traits.of(archive, record.photo.path, record.photo.signature)
        for record in records
        if not record.has_symlink
    }
    for clue, proof in _CLUES:
        candidates: dict[Hashable, list[str]] = {}
        for path, file in unclaimed.items():
            candidates.setdefault(clue(file), []).append(path)
        for record, was in missing.items():
            for path in [] if record.id in found else candidates.get(clue(was), []):
                if _is_proved(journal, record, path, unclaimed[path].signature, proof):
                    found[record.id] = path
                    candidates[clue(was)].remove(path)
                    del unclaimed[path]
                    break
    return [
        Drag(record, found[record.id], place.label)
        for record in records
        if record.id in found
        if (place := archive.place_of(found[record.id], record.route.layout))
    ]


def _is_proved(
    journal: Journal, record: FiledShot, path: str, now: Signature, proof: _Proof
) -> bool:
    if proof is _Proof.NONE:
        return True
    if 0 < now.ctime_ns < record.photo.signature.ctime_ns:
        return False  # It was there first.
    analysis = journal.analyses.get(record.id)
    old_date, date = analysis.taken_at if analysis else None, capture_of(path).taken_at
    if old_date and date:
        return old_date == date
    was_undated = analysis is not None and bool(analysis.model) and not old_date
    has_new_date = bool(date) and was_undated
    return proof is _Proof.NO_OTHER_DATE or (proof is _Proof.NO_NEW_DATE and not has_new_date)
