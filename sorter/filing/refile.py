"""Plans the steps by which a filed shot comes under another label, or into another folder.

Corrections, `resort`, and originals that were renamed or changed all come here.
"""

import contextlib
import os
import re
from collections.abc import Mapping

from sorter.filing.layout import folder_for
from sorter.filing.plan import Planner
from sorter.filing.returning import SkipError, draft_for, to_origin
from sorter.filing.shot import Filed
from sorter.journal.journal import Journal
from sorter.journal.plans import Step
from sorter.journal.records import FiledShot, Route
from sorter.naming.renaming import renamed
from sorter.system.errors import DiskAwayError
from sorter.system.signature import Signature

_OUR_SUFFIX = re.compile(r"_[0-9a-f]{8}(?:_\d+)?")


def is_placed_by_hand(record: FiledShot) -> bool:
    """Whether the user has put the photo in another folder than its layout's."""
    folder = folder_for(record.destination, record.label, record.route)
    return not record.is_in_place and record.photo.path.rpartition("/")[0] != folder


class Refiler:
    def __init__(self, journal: Journal, planner: Planner, catch_all: str) -> None:
        self.journal, self.planner, self._catch_all = journal, planner, catch_all

    def keyword(self, label: str, route: Route) -> str:
        is_tagged = route.action == "tag" and route.takes(label) and label != self._catch_all
        return label if is_tagged else ""

    def in_place(
        self,
        files: Mapping[str, Signature],
        record: FiledShot | None,
        keyword: str,
        *,
        restores_keyword: bool = True,
    ) -> list[Step]:
        """The steps for a shot that stays where it is."""
        if not keyword and not (record and any(file.rewrite for file in record.files)):
            return [Step("stay", path, path, signature) for path, signature in files.items()]
        from sorter.filing.tagging import tagged  # Here, since its XML library is slow to load.

        return tagged(self.journal, files, record, keyword, restores_keyword=restores_keyword)

    def steps(
        self,
        shot: Filed,
        label: str,
        route: Route,
        *,
        folder: str = "",
        name: str = "",
        renewal: Step | None = None,
        restores_keyword: bool = True,
    ) -> list[Step]:
        """A step for each file, even if it stays. The photo's comes first.

        `folder` stands in for the layout's, and `name` for the photo's. `renewal` is the draft that
        makes the photo's entry anew from its original. `tagged` explains `restores_keyword`.
        """
        record = shot.record
        if route.leaves_in_place(label):
            if record.is_in_place:
                return self.in_place(
                    shot.files,
                    record,
                    self.keyword(label, route),
                    restores_keyword=restores_keyword,
                )
            if label != record.label and not renewal and (steps := self._home(shot)):
                return steps
        folder = folder or folder_for(record.destination, label, route)
        old_folder, _, old_name = shot.photo.rpartition("/")
        name = name or (old_name if folder == old_folder else _without_our_suffix(record))
        drafts, aside = [draft_for(shot, path, route) for path in shot.files], []
        if renewal:
            outdated = record.photo._replace(signature=shot.files[shot.photo])
            drafts[0], aside = renewal, [self.planner.set_aside(outdated, shot.photo)]
        for draft, path in zip(drafts, shot.files, strict=True):
            draft.target = renamed(path.rpartition("/")[2], old_name, name)
        drafts[0].target = name
        own = [path for step in aside for path in (step.source, step.target)]
        seed = f"{record.id} {record.photo.origin}"
        return aside + self.planner.to_folder(drafts, folder, own=own, seed=seed)

    def _home(self, shot: Filed) -> list[Step]:
        """Back to where it came from. Empty if that place, or an original there, is gone."""
        record = shot.record
        with contextlib.suppress(SkipError, DiskAwayError):
            self.journal.disks().require(os.path.dirname(record.photo.origin))
            needed = record.photo.origin
            if os.path.exists(needed if record.has_original else os.path.dirname(needed)):
                steps = to_origin(self.journal, self.planner, shot)
                if record.has_original or not self.planner.meets_strangers(steps):
                    return self.planner.promise(steps)
        return []


def _without_our_suffix(record: FiledShot) -> str:
    """The photo's name, or the one that it came with if only a clash has changed that."""
    name, original = record.photo.path.rpartition("/")[2], record.photo.origin.rpartition("/")[2]
    if name != original:
        for suffix in _OUR_SUFFIX.finditer(name):
            if name[: suffix.start()] + name[suffix.end() :] == original:
                return original
    return name
