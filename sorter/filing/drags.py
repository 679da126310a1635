"""Finds filed photos that have been dragged elsewhere among the label folders."""

import contextlib
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sorter.filing.archives import archives_in
from sorter.filing.cache import FolderCache
from sorter.filing.layout import Archive
from sorter.filing.shot import Drag, name_of
from sorter.filing.symlinks import pointee
from sorter.imaging import capture_of
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot
from sorter.system.signature import Signature, entry_at

_MAX_ALIKE = 50


class _File(NamedTuple):
    """A filed photo as it was, or an unknown one as it is."""

    place: str
    """Its path without the label."""
    name: str
    signature: Signature
    original: str
    """Where it leads, if it is a symlink."""


class _Proof(Enum):
    """What a clue needs besides. Cameras reuse names, so the weaker it is, the more."""

    NONE = auto()
    NO_OTHER_DATE = auto()
    NO_NEW_DATE = auto()
    SAME_DATE = auto()


# Surest first. Some file managers keep the inode, some the mtime, and some only the name.
_CLUES: list[tuple[Callable[[_File], Hashable], _Proof]] = [
    (lambda it: (*it.signature[:2], it.signature.inode), _Proof.NONE),
    (lambda it: (*it.signature[:2], it.place), _Proof.NONE),
    (lambda it: (*it.signature[:2], it.name), _Proof.NONE),
    (lambda it: it.signature[:2], _Proof.NONE),
    (lambda it: (it.signature.size, it.name), _Proof.NONE),
    (lambda it: (it.signature.inode, it.name), _Proof.NO_OTHER_DATE),
    (lambda it: it.place, _Proof.NO_NEW_DATE),
    (lambda it: it.name, _Proof.SAME_DATE),
]


class _Survey:
    """A destination's files, held against the journal."""

    def __init__(self, journal: Journal, archive: Archive) -> None:
        self.present = set(_files_below(archive.tops()))
        self.filed = journal.shots.paths(archive.destination)
        strangers = sorted(it for it in self.present - self.filed.keys() if name_of(it).can_lead)
        self.unknown = _seen(archive, strangers)

    @cached_property
    def by_clue(self) -> dict[tuple[str, int | str], list[str]]:
        found: dict[tuple[str, int | str], list[str]] = {}
        for path, file in self.unknown.items():
            keys = ("original", file.original), ("inode", file.signature.inode)
            for key in (*keys, ("size", file.signature.size)):
                found.setdefault(key, []).append(path)
        return found

    def like(self, record: FiledShot) -> list[str]:
        photo = record.photo
        return (
            self.by_clue.get(("original", photo.origin))
            or self.by_clue.get(("inode", photo.signature.inode))
            or self.by_clue.get(("size", photo.signature.size), [])[:_MAX_ALIKE]
        )


class Drags:
    def __init__(self, journal: Journal, labels: Sequence[str]) -> None:
        self._journal, self._labels = journal, labels
        self._archives = FolderCache(lambda it: archives_in(journal, labels)[it])
        self._surveys = FolderCache(lambda it: _Survey(journal, self._archives.get(it)))

    def all_in(self, destination: str) -> list[Drag]:
        survey, shots = self._surveys.get(destination), self._journal.shots
        if not survey.unknown:
            return []
        sizes, records = shots.sizes(destination), []
        has_symlinks = any(file.original for file in survey.unknown.values())
        for path, number in survey.filed.items():
            if not number:
                continue
            is_gone = path not in survey.present and not os.path.lexists(path)
            may_have_twin = has_symlinks or ("size", sizes[number]) in survey.by_clue
            record = shots.get(number) if is_gone or may_have_twin else None
            if record and (is_gone or self._has_left_all_the_same(record, survey)):
                records.append(record)
        return self._match([*records, *shots.displaced(destination)], survey.unknown)

    def _has_left_all_the_same(self, record: FiledShot, survey: _Survey) -> bool:
        """For a photo whose place is not empty."""
        photo, alike = record.photo, [survey.unknown[path] for path in survey.like(record)]
        if record.is_in_place:  # Where originals stay, the user's way to file one is a copy.
            twin = os.path.basename(photo.path), photo.signature.size
            return record.route.action not in ("move", "tag") and any(
                (it.name, it.signature.size) == twin or it.original == photo.path for it in alike
            )
        # Another file may have been put in its place, while the very same one is elsewhere.
        very_same = _CLUES[0][0](_File("", "", photo.signature, ""))
        now = entry_at(photo.path) if very_same in map(_CLUES[0][0], alike) else None
        return now is not None and now.inode != photo.signature.inode

    def find(self, record: FiledShot) -> Drag | None:
        """Where a filed shot's photo is now, dragged or not."""
        photo = record.photo
        if entry_at(photo.path):
            return Drag(record, photo.path, record.label)
        self._archives.expire()
        self._surveys.expire()
        archive = self._archives.get(record.destination)
        # The survey of a large archive may be a minute old, so look in the likeliest places too.
        place = archive.place_of(photo.path, record.route.layout)
        paths = [place.under(label) for label in self._labels] if place else []
        paths += self._surveys.get(record.destination).like(record)
        unknown = _seen(archive, (it for it in paths if not self._journal.shots.holding(it)))
        return next(iter(self._match([record], unknown)), None)

    def whereabouts(self, record: FiledShot) -> str | None:
        drag = self.find(record)
        return drag.path if drag else None

    def _match(self, records: list[FiledShot], unknown: dict[str, _File]) -> list[Drag]:
        if not records:
            return []
        archive = self._archives.get(records[0].destination)
        links = {file.original: path for path, file in unknown.items() if file.original}
        found = {it.id: links.pop(it.photo.origin) for it in records if it.photo.origin in links}
        unclaimed = {path: file for path, file in unknown.items() if not file.original}
        missing = {
            record: _file(archive, record.photo.path, record.photo.signature, "")
            for record in records
            if record.is_in_place or record.route.action != "symlink"
        }
        for clue, proof in _CLUES:
            candidates: dict[Hashable, list[str]] = {}
            for path, file in unclaimed.items():
                candidates.setdefault(clue(file), []).append(path)
            for record, was in missing.items():
                for path in [] if record.id in found else candidates.get(clue(was), []):
                    if self._is_proved(record, path, unclaimed[path].signature, proof):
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

    def _is_proved(self, record: FiledShot, path: str, now: Signature, proof: _Proof) -> bool:
        if proof is _Proof.NONE:
            return True
        if 0 < now.ctime_ns < record.photo.signature.ctime_ns:
            return False  # It was there first.
        analysis = self._journal.analyses.get(record.id)
        old_date, date = analysis.taken_at if analysis else None, capture_of(path).taken_at
        if old_date and date:
            return old_date == date
        was_undated = analysis is not None and bool(analysis.model) and not old_date
        has_new_date = bool(date) and was_undated
        return proof is _Proof.NO_OTHER_DATE or (proof is _Proof.NO_NEW_DATE and not has_new_date)


def _file(archive: Archive, path: str, signature: Signature, original: str) -> _File:
    place = archive.place_of(path)
    return _File(place.under("") if place else path, os.path.basename(path), signature, original)


def _seen(archive: Archive, paths: Iterable[str]) -> dict[str, _File]:
    """Those that exist, and stand under a label."""
    return {
        path: _file(archive, path, signature, pointee(path))
        for path in paths
        if archive.place_of(path) and (signature := entry_at(path))
    }


def _files_below(tops: Iterable[str]) -> Iterator[str]:
    """Not by `os.walk`, which recurses, and so fails on a very deep tree."""
    folders = list(tops)
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry.path
                elif not entry.name.startswith("."):  # Such as a file manager's bin.
                    folders.append(entry.path)
