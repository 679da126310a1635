"""The plan for an original that was filed before, so that it keeps its one entry.

It is here because it was renamed or changed, the config has changed, or `--again` was given.
"""

import os

from sorter.filing.applier import Applier
from sorter.filing.beside import standing
from sorter.filing.corrections import as_dragged, catch_up
from sorter.filing.refile import is_placed_by_hand
from sorter.filing.shot import Filed, Shot
from sorter.journal.analysis import Analysis
from sorter.journal.plans import Move, Purpose, Step
from sorter.journal.records import FiledShot, Note, Reason, ShotState
from sorter.model.embeddings import unpacked
from sorter.sorting.analyse import Results
from sorter.sorting.plan import Plans

_ALIKE = 0.1
"""The largest distance between two embeddings of one picture, as a share of their length."""


def caught_up(plans: Plans, applier: Applier, shot: Shot, record: FiledShot) -> FiledShot:
    """The shot's record, with any drag of its entry put on it first, and its new origins."""
    if (drag := shot.entry) and drag.path != record.photo.path:
        applier.apply([catch_up(plans.journal, plans.planner, drag)])
        record = as_dragged(drag._replace(record=plans.journal.shots.get(record.id) or record))
    files = []
    for file in record.files:
        origin = shot.renamed.get(file.origin, file.origin)
        files.append(file._replace(origin=origin, path=origin if record.is_in_place else file.path))
    return record._replace(photo=files[0], companions=tuple(files[1:]))


class Revisit:
    def __init__(self, plans: Plans, shot: Shot, record: FiledShot, results: Results) -> None:
        self._plans, self._shot, self._record, self._again = plans, shot, record, plans.again
        self._is_changed = shot.photo in shot.changed
        earlier, fresh = plans.journal.analyses.get(record.id), results.get(shot.photo)
        self._is_judged = isinstance(fresh, Analysis)
        self._analysis = fresh if isinstance(fresh, Analysis) else earlier or _verdict_of(record)
        self._copy = shot.copies.get(shot.photo)
        if self._copy:
            self._is_same = results.get(self._copy.path) is True
        else:
            self._is_same = not self._is_changed or _look_alike(earlier, self._analysis)
        is_to_be_asked_anew = self._is_judged and (plans.again or not self._is_changed)
        self._is_corrected = self._is_same and record.is_corrected
        keeps_label = self._is_corrected or (self._is_same and not is_to_be_asked_anew)
        self._label = record.label if keeps_label else self._analysis.verdict
        if shot.correction:
            self._label, self._is_corrected = shot.correction, True
        self._route = plans.route(shot, self._analysis.taken_at, record.route.source)

    def move(self) -> Move:
        record, route = self._record, self._route
        if self._is_other_action():
            return self._filed_anew()
        if not self._shot.entry:
            is_deleted_by_user = record.state is not ShotState.GONE and self._is_same
            stays_deleted = is_deleted_by_user and not self._again
            return self._only_noted() if stays_deleted else self._filed_anew()
        if record.is_in_place:
            is_another_photo = not self._is_same and route.action != "tag"
            if is_another_photo or not route.leaves_in_place(self._label):
                return self._filed_anew()
        filed = standing(self._plans.journal, self._plans.planner, record)
        if not filed or self._must_keep_both(filed):
            return self._filed_anew()
        return self._refiled(filed)

    def _is_other_action(self) -> bool:
        """Whether today's action asks for something that the shot's entry or keyword is not."""
        before, today = self._record.route.action, self._route.action
        if self._record.is_in_place:
            return before == "tag" != today
        return today in ("move", "tag") or (self._again and before == "symlink" != today)

    def _must_keep_both(self, filed: Filed) -> bool:
        if not self._is_changed or filed.record.is_in_place or filed.record.has_symlink:
            return False
        is_one_file = filed.files[filed.photo].inode == self._shot.files[self._shot.photo].inode
        return not is_one_file and not (self._copy and self._is_same)

    def _filed_anew(self) -> Move:
        """Under its old number, by which its correction is known, if nothing of that stays."""
        record, shot, route = self._record, self._shot, self._route
        drops_links = record.has_symlink and not route.leaves_in_place(self._label)
        view = standing(self._plans.journal, self._plans.planner, record) if drops_links else None
        move = self._plans.filing(shot, self._analysis, self._label, route, view)
        move.is_corrected, move.renamed = self._is_corrected, shot.renamed
        if record.is_in_place:
            leaves_nothing = record.route.action != "tag" or route.action == "move"
        else:
            leaves_nothing = drops_links or not shot.entry
        if leaves_nothing and self._is_same and record.destination == move.destination:
            move.shot = record.id
        elif leaves_nothing:
            move.displaces = record.id
        return move

    def _only_noted(self) -> Move:
        """An entry that the user has deleted does not come back."""
        record = self._record
        move = Move(Purpose.UPDATE, [], record.label, record.id, record.destination)
        move.renamed, move.notes = self._shot.renamed, self._notes(in_place=False)
        return move

    def _refiled(self, filed: Filed) -> Move:
        record, shot, route = self._record, self._shot, self._route
        folder = name = ""
        if not record.is_in_place:
            layout = route.layout if self._again else record.route.layout
            route = route._replace(action=record.route.action, layout=layout)
            if is_placed_by_hand(record):
                folder = os.path.dirname(filed.photo) if self._label == record.label else ""
            old_name = os.path.basename(next(iter(shot.renamed), shot.photo))
            name = "" if old_name == os.path.basename(shot.photo) else os.path.basename(shot.photo)
        renewal = Step(route.action, shot.photo, "", shot.files[shot.photo]) if self._copy else None
        steps = self._plans.refiler.steps(
            filed,
            self._label,
            route,
            folder=folder,
            name=name,
            renewal=renewal,
            restores_keyword=self._again or not self._is_same,
        )
        purpose = Purpose.UPDATE if self._is_changed or shot.renamed else Purpose.RESORT
        analysis = self._analysis if self._is_judged else None
        move = Move(purpose, steps, self._label, record.id, record.destination, analysis, route)
        move.is_corrected, move.renamed = self._is_corrected, shot.renamed
        move.notes = self._notes(in_place=move.lead.target == shot.photo)
        return move

    def _notes(self, *, in_place: bool) -> dict[str, Note]:
        """An entry's companions are noted as they were, so that those that differ come round."""
        shot, record = self._shot, self._record
        if in_place:
            return {path: Note.in_place(self._route, it) for path, it in shot.files.items()}
        earlier = self._plans.journal.originals.of(record.id)
        originals = {shot.renamed.get(path, path): it for path, it in earlier.items()}
        unchanged = None if self._is_changed else originals.get(shot.photo)
        checksum = unchanged.checksum if unchanged else None
        reason = Reason(record.route.action)
        notes = {shot.photo: Note(reason, record.destination, shot.files[shot.photo], checksum)}
        for path in (it for it in shot.renamed.values() if it != shot.photo and it in originals):
            then, now = originals[path], shot.files[path]
            signature = now if now.same_content(then.signature) else then.signature
            notes[path] = Note(reason, record.destination, signature, then.checksum)
        return notes


def _verdict_of(record: FiledShot) -> Analysis:
    return Analysis(record.verdict, record.deviation, record.certainty)


def _look_alike(earlier: Analysis | None, now: Analysis) -> bool:
    """Where the old picture is not there to be compared. It decides on labels, never on bytes."""
    if not earlier or not earlier.embedding:
        return False
    if earlier.embedding_kind == now.embedding_kind:
        old, new = unpacked([earlier.embedding, now.embedding])
        return bool(((old - new) ** 2).sum() <= _ALIKE**2 * (old**2).sum())
    return earlier.taken_at is not None and earlier.taken_at == now.taken_at
