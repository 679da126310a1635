"""The plan stage: from a shot and what the workers found to the move that files it."""

import os
from datetime import datetime

from sorter.filing.applier import Applier
from sorter.filing.beside import standing
from sorter.filing.dates import shot_date
from sorter.filing.layout import folder_for
from sorter.filing.refile import Refiler
from sorter.filing.shot import Filed, Shot, name_of
from sorter.filing.symlinks import pointee
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose, Step
from sorter.journal.records import FiledShot, Note, Route
from sorter.naming.renaming import renamed
from sorter.sorting.analyse import Results
from sorter.sorting.places import Places
from sorter.system.signature import same_bytes


class Plans:
    def __init__(self, journal: Journal, applier: Applier, places: Places, *, again: bool) -> None:
        """`again` says that originals which were filed before are filed once more."""
        self.journal, self.places, self.again = journal, places, again
        self.planner = applier.planner
        self.refiler = Refiler(journal, applier.planner, places.labels[-1])

    def route(self, shot: Shot, taken_at: datetime | None, source: str = "") -> Route:
        return self.places.route(shot.folder, shot_date(list(shot.files), taken_at), source)

    def new_shot(self, shot: Shot, analysis: Analysis) -> Move:
        label = shot.correction or analysis.verdict
        move = self.filing(shot, analysis, label, self.route(shot, analysis.taken_at))
        move.is_corrected = bool(shot.correction)
        return move

    def filing(
        self, shot: Shot, analysis: Analysis, label: str, route: Route, view: Filed | None = None
    ) -> Move:
        """`view` is the shot's symlinks, if they are to make way."""
        destination = self.places.destination
        if route.leaves_in_place(label):
            steps = self.refiler.in_place(shot.files, None, self.refiler.keyword(label, route))
        else:
            drafts = shot.drafts(route.action)
            drafts = _in_place_of(view, drafts) if view else drafts
            steps = self.planner.to_folder(drafts, folder_for(destination, label, route))
        return Move(Purpose.SORT, steps, label, 0, destination, analysis, route)

    def late_companions(self, shot: Shot, record: FiledShot, results: Results) -> Move:
        if record.is_in_place:
            return self._late_in_place(shot, record)
        action = self.places.actions.out_of(shot.folder)
        links = {file.origin: file.path for file in record.companions}
        steps: list[Step] = []
        for draft in shot.drafts(record.route.action if action == "tag" else action):
            if draft.action == record.route.action == "symlink":
                draft.old_link = links.get(draft.source, "")
            copy = shot.copies.get(draft.source)
            if copy and _may_replace(draft.source, copy.path, results):
                steps.append(self.planner.set_aside(copy, shot.photo))
                draft.target = copy.path
                steps += self.planner.to_photo([draft], shot.photo, shot.photo)
            else:
                steps += self.planner.to_photo([draft], shot.photo, record.photo.origin)
        label = shot.entry.label if shot.entry else record.label
        return Move(Purpose.FOLLOW, steps, label, record.id, record.destination)

    def _late_in_place(self, shot: Shot, record: FiledShot) -> Move:
        filed = standing(self.journal, self.planner, record)
        files = (filed.files if filed else {}) | shot.files
        keyword = self.refiler.keyword(record.label, record.route)
        steps = (
            self.refiler.in_place(files, record, keyword, restores_keyword=False) if filed else []
        )
        move = update(record, steps)
        move.notes = {path: Note.in_place(record.route, it) for path, it in shot.files.items()}
        return move


def update(record: FiledShot, steps: list[Step], route: Route | None = None) -> Move:
    """A move that leaves the shot its label, and its correction if it has one."""
    move = Move(Purpose.UPDATE, steps, record.label, record.id, record.destination, route=route)
    move.is_corrected = record.is_corrected
    return move


def _in_place_of(view: Filed, drafts: list[Step]) -> list[Step]:
    """The drafts, each with the link that it removes, and one for each real sidecar among those."""
    links = {file.origin: file.path for file in view.record.files if pointee(file.path)}
    for draft in drafts:
        draft.old_link = links.get(draft.source, "")
    old_name, name = os.path.basename(view.photo), drafts[0].target
    return drafts + [
        Step("move", path, renamed(os.path.basename(path), old_name, name), signature)
        for path, signature in view.files.items()
        if path != view.photo and not pointee(path)
    ]


def _may_replace(original: str, copy: str, results: Results) -> bool:
    if name_of(original).is_rewritten_by_editors:
        return not same_bytes(original, copy)
    return results.get(copy) is True
