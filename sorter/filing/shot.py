"""A photo with its companions, and how files are told apart into shots."""

import contextlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from sorter.imaging import capture_of
from sorter.journal.plans import Step
from sorter.journal.records import Action, FiledFile, FiledShot
from sorter.naming.names import Name, closeness, parse
from sorter.naming.rules import Kind
from sorter.system.signature import Signature

_SAME_MOMENT = timedelta(minutes=1)
_ZONE_STEP, _WIDEST_ZONE_GAP = timedelta(minutes=15), timedelta(hours=26)
_MAX_JSON_BYTES = 1 << 20
_SAME_UPLOAD_NS = 3600 * 10**9


class Drag(NamedTuple):
    """Where a filed shot's photo has been found, and the label that it has there."""

    record: FiledShot
    path: str
    label: str


class Filed(NamedTuple):
    """A filed shot as it stands now: the unit that is corrected, re-sorted and undone."""

    record: FiledShot
    files: dict[str, Signature]
    """The photo comes first."""

    @property
    def photo(self) -> str:
        return self.record.photo.path


@dataclass(frozen=True, eq=False)
class Shot:
    """Files in incoming that belong together: the unit that is judged and filed."""

    photo: str
    """Where the file that is judged stands now."""
    files: dict[str, Signature]
    """The files that are to be filed. The photo comes first, unless it has been already."""
    record: FiledShot | None = None
    """What the journal knows, if the photo has been filed before."""
    entry: Drag | None = None
    """Where its entry stands now, dragged or not. None if it has none."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The paths that its originals have now, by those on record."""
    changed: frozenset[str] = frozenset()
    """Its originals that are not as they were filed."""
    copies: dict[str, FiledFile] = field(default_factory=dict)
    """For those, the copies that a new one may replace."""
    correction: str = ""
    """The label that the user gave its photo while that belonged to another shot."""

    @property
    def folder(self) -> str:
        """Where the files that are to be filed stand."""
        return os.path.dirname(next(iter(self.files)))

    @property
    def is_late(self) -> bool:
        """Whether these are only companions, of a photo that has been filed."""
        return self.photo not in self.files

    @property
    def needs_verdict(self) -> bool:
        return not self.is_late and not (self.renamed and self.entry)

    def drafts(self, action: Action) -> list[Step]:
        """A step for each file, whose target is only its name as yet."""
        return [Step(action, it, it.rpartition("/")[2], seen) for it, seen in self.files.items()]


def name_of(path: str) -> Name:
    return parse(path.rpartition("/")[2])


def same_moment(first: str, second: str) -> bool | None:
    """Whether two files record one press of the shutter. None if they do not say."""
    kinds = name_of(first).kind, name_of(second).kind
    if Kind.SIDECAR in kinds:
        return None
    one, other = capture_of(first), capture_of(second)
    if one.live_id and other.live_id:
        return one.live_id == other.live_id
    if not one.taken_at or not other.taken_at:
        return None
    apart = abs(one.taken_at - other.taken_at)
    if apart > _WIDEST_ZONE_GAP:
        return False
    # A video may keep its time in UTC, and an editor may have mended one file's time zone.
    if (apart + _SAME_MOMENT) % _ZONE_STEP <= 2 * _SAME_MOMENT:
        return True
    return None if Kind.VIDEO in kinds else False  # Some stamp a video as it ends.


def written_together(first: Signature, second: Signature) -> bool:
    return abs(first.mtime_ns - second.mtime_ns) <= _SAME_UPLOAD_NS


def split(
    files: dict[str, Signature], known: Iterable[dict[str, Signature]] = ()
) -> tuple[list[dict[str, Signature]], list[dict[str, Signature]]]:
    """Share related files out among shots, each led by its photo.

    The `known` shots come first, with whatever has joined them. Also returns the orphans: each
    alone, but for a video with its own sidecars.
    """
    shots = [dict(shot) for shot in known]
    orphans: list[dict[str, Signature]] = []
    for path in sorted(files, key=_photos_first):
        fits = [_fit(path, files[path], shot) for shot in shots]
        if best := max(fits, default=None):
            shots[fits.index(best)][path] = files[path]
        elif name_of(path).is_photo:
            shots.append({path: files[path]})
        elif owner := next((it for it in orphans if _describes(path, next(iter(it)))), None):
            owner[path] = files[path]
        else:
            orphans.append({path: files[path]})
    return shots, orphans


def _describes(sidecar: str, video: str) -> bool:
    name = name_of(sidecar)
    return bool(name.owner and closeness(name, [name_of(video)]))


def _photos_first(path: str) -> tuple[bool, bool, Kind, str]:
    name = name_of(path)
    return not name.is_photo, name.is_variant, name.kind, path


def _fit(path: str, signature: Signature, shot: dict[str, Signature]) -> tuple[int, ...]:
    """Empty if the file cannot be of this shot. Otherwise larger for a better fit."""
    name, names, photo = name_of(path), [*map(name_of, shot)], next(iter(shot))
    if not (by_name := closeness(name, names)):
        return ()
    if (by_content := same_moment(path, photo)) is False:
        return ()
    return (
        bool(by_content) or _is_titled(path, photo),
        by_name,
        written_together(signature, shot[photo]),
        name.extension.isupper() == names[0].extension.isupper(),
        any(member.kind is Kind.RAW for member in names),  # Editors write sidecars for a RAW.
    )


def _is_titled(sidecar: str, photo: str) -> bool:
    """A JSON whose name Takeout has cut may fit several photos. Its title is the whole name."""
    name = name_of(sidecar)
    if name.second_key and name.extension.lower() == "json":
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            with open(sidecar, "rb") as file:
                title = str(json.loads(file.read(_MAX_JSON_BYTES))["title"])
            return title.startswith(name_of(photo).base)
    return False
