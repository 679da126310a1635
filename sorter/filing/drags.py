"""Finds filed photos that have been dragged elsewhere among the label folders."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence

from sorter.filing.archives import archives_in
from sorter.filing.cache import FolderCache
from sorter.filing.drag_clues import Traits, matched
from sorter.filing.layout import Archive
from sorter.filing.shot import Drag, name_of
from sorter.filing.symlinks import pointee
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot
from sorter.journal.values import identity
from sorter.system.signature import entry_at, signature_of

_MAX_ALIKE = 50


class _Survey:
    """A destination's files, held against the journal."""

    def __init__(self, journal: Journal, archive: Archive) -> None:
        self.present = set(_files_below(archive.tops()))
        self.filed = journal.shots.paths(archive.destination)
        strangers = sorted(it for it in self.present - self.filed.keys() if name_of(it).can_lead)
        self.unknown = _traits_of(archive, strangers)

        self._by_original: dict[str, list[str]] = {}
        self._by_inode: dict[int, list[str]] = {}
        self.by_size: dict[int, list[str]] = {}
        for path, file in self.unknown.items():
            self._by_original.setdefault(file.original, []).append(path)
            self._by_inode.setdefault(file.signature.inode, []).append(path)
            self.by_size.setdefault(file.signature.size, []).append(path)

    def like(self, record: FiledShot) -> list[str]:
        """The unknown files that are likeliest to be this shot's photo."""
        photo = record.photo
        return (
            self._by_original.get(photo.origin)
            or self._by_inode.get(photo.signature.inode)
            or self.by_size.get(photo.signature.size, [])[:_MAX_ALIKE]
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
            may_have_twin = has_symlinks or sizes[number] in survey.by_size
            record = shots.get(number) if is_gone or may_have_twin else None
            if record and (is_gone or self._has_left_all_the_same(record, survey)):
                records.append(record)
        records += shots.displaced(destination)
        return matched(self._journal, self._archives.get(destination), records, survey.unknown)

    def _has_left_all_the_same(self, record: FiledShot, survey: _Survey) -> bool:
        """For a photo whose place is not empty."""
        photo, alike = record.photo, [survey.unknown[path] for path in survey.like(record)]
        if record.is_in_place:  # Where originals stay, the user's way to file one is a copy.
            twin = os.path.basename(photo.path), photo.signature.size
            return record.route.action not in ("move", "tag") and any(
                (it.name, it.signature.size) == twin or it.original == photo.path for it in alike
            )
        # Another file may have been put in its place, while the very same one is elsewhere.
        is_elsewhere = identity(photo.signature) in (identity(it.signature) for it in alike)
        now = entry_at(photo.path) if is_elsewhere else None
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
        unknown = _traits_of(archive, (it for it in paths if not self._journal.shots.holding(it)))
        return next(iter(matched(self._journal, archive, [record], unknown)), None)


def _traits_of(archive: Archive, paths: Iterable[str]) -> dict[str, Traits]:
    """Of those that exist, and stand under a label."""
    found = {}
    for path in filter(archive.place_of, paths):
        if signature := signature_of(path):
            found[path] = Traits.of(archive, path, signature)
        elif (original := pointee(path)) and (signature := entry_at(path)):
            found[path] = Traits.of(archive, path, signature, original)
    return found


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
