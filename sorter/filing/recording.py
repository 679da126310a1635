"""What a move that has ended means for the journal."""

import contextlib
import os
import shutil
from pathlib import Path

from sorter.filing.layout import Archive
from sorter.filing.shot import name_of
from sorter.filing.transfer import LONG_COPY_BYTES, Pulse, sync
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Progress, Purpose, Step
from sorter.journal.records import FiledFile, FiledShot, Note, Reason, ShotState
from sorter.system.mounts import is_within
from sorter.system.signature import Signature, checksum, entry_at, require_settled


def record(journal: Journal, move: Move, pulse: Pulse) -> None:
    """Call it inside a transaction. If it raises OSError, nothing has been written."""
    ended = _Ended(journal, move, pulse)
    if move.purpose is Purpose.UNSORT:
        for step in ended.arrived:
            if signature := ended.found[step.target]:
                journal.notes.write(step.target, Note(Reason.UNDONE, "", signature))
    if move.steps and not ended.has_effect:
        journal.moves.abandon(move)
    elif move.steps:
        journal.moves.mark_done(move)
        ended.record_steps()
        ended.remove_emptied_folders()
    elif not move.error:
        ended.record_findings()
    if move.dragged and ended.before:
        _record_drag(journal, move, ended.before)


class _Ended:
    """A move, with all that has to be read from the disks before the journal is written."""

    def __init__(self, journal: Journal, move: Move, pulse: Pulse) -> None:
        self._journal, self._move = journal, move
        self.before = journal.shots.get(move.shot)
        self.arrived = [
            step for step in move.steps if step.progress in (Progress.PUBLISHED, Progress.DONE)
        ]
        # A filed file whose source stayed is still on record there, with a stray copy elsewhere.
        self._made = [
            step
            for step in self.arrived
            if step.progress is Progress.DONE or move.purpose.is_from_incoming
        ]
        self.found = {step.target: entry_at(step.target) for step in self.arrived}
        self._checksums = {
            step.source: checksum(step.target, pulse)
            for step in self._made
            if step.action in ("copy", "link") and self._is_from_original(step)
            if self.found[step.target] and step.signature.size < LONG_COPY_BYTES
        }
        has_photo = move.steps and move.purpose not in (Purpose.FOLLOW, Purpose.CATCH_UP)
        self._photo = move.lead if has_photo and move.lead in self._made else None

    @property
    def has_effect(self) -> bool:
        if self._move.purpose is Purpose.SORT:
            return self._photo is not None
        return bool(self._made and self.before)

    def _is_from_original(self, step: Step) -> bool:
        if self._move.purpose.is_from_incoming:
            return not step.is_outdated
        before = self.before
        return before is not None and (
            before.is_in_place or any(step.source == file.origin for file in before.files)
        )

    def record_findings(self) -> None:
        journal, move = self._journal, self._move
        for old_path, path in move.renamed.items():
            journal.placing.rename_original(move.shot, old_path, path)
            journal.notes.rename(old_path, path)
        for path, note in move.notes.items():
            journal.notes.write(path, note)
        if move.displaces:
            journal.placing.mark(move.displaces, ShotState.DISPLACED)
        if move.renamed:
            self.before = journal.shots.get(move.shot)

    def record_steps(self) -> None:
        if not self._move.error or self._move.purpose is Purpose.SORT:
            self.record_findings()
        if self._move.purpose is Purpose.SORT and self.before:
            self._journal.placing.clear(self._move.shot)
        is_anew = self._move.purpose is Purpose.SORT or not self.before
        filed = {} if is_anew or not self.before else {it.path: it for it in self.before.files}
        for step in self._made:
            self._place(step, filed)
        if self._photo:
            self._file_shot()
        if self._move.purpose not in (Purpose.UNSORT, Purpose.PRUNE):
            self._note_originals()

    def _place(self, step: Step, filed: dict[str, FiledFile]) -> None:
        placing, move = self._journal.placing, self._move
        signature = self.found[step.target] or step.signature
        has_origin = self._is_from_original(step) or step.action == "symlink"
        if move.purpose is Purpose.PRUNE:
            self._prune(step)
        elif move.purpose is Purpose.UNSORT or (step.rewrite and step.rewrite.content is None):
            placing.remove(move.shot, step.start)
        elif step.start in filed or not (has_origin or self._is_in_place(step)):
            was_there = step.duplicate and step.action != "symlink"
            if step.start == step.target and step.start in filed:
                was_there = filed[step.start].was_there
            origin = step.target if self._is_in_place(step) else ""
            file = FiledFile(step.target, origin, signature, was_there, _token(step))
            placing.relocate(move.shot, step.start, file, alone=step.action == "copy")
            if step.is_outdated and not move.error and _put_away(step, self._journal.state):
                placing.remove(move.shot, file.path)
        else:
            origin = step.target if self._is_in_place(step) else step.source if has_origin else ""
            was_there = filed[step.target].was_there if step.target in filed else True
            was_there &= step.duplicate and step.action != "symlink"
            file = FiledFile(step.target, origin, signature, was_there, _token(step))
            if step is self._photo and filed:
                placing.replace_photo(move.shot, file)
            else:
                placing.add(move.shot, file, is_photo=step is self._photo)

    def _is_in_place(self, step: Step) -> bool:
        """Whether the step's file ends in incoming, and not in the destination."""
        if self.before and self._move.purpose is not Purpose.SORT:
            return bool(self._photo and self._photo.target == self.before.photo.origin)
        return step.action in ("stay", "tag")

    def remove_emptied_folders(self) -> None:
        """Those in the destination that the shot has left. A label's one folder stays."""
        before, move = self.before, self._move
        if not before or before.is_in_place or move.purpose in (Purpose.FOLLOW, Purpose.CATCH_UP):
            return
        archive = Archive(before.destination, [(move.route or before.route).layout], [])
        kept = (before.destination, *archive.fixed_folders([before.label]))
        left = {os.path.dirname(it.start) for it in self._made if it.start != it.target}
        for folder in left & {os.path.dirname(file.path) for file in before.files}:
            with contextlib.suppress(OSError):
                while folder not in kept and is_within(folder, before.destination):
                    os.rmdir(folder)
                    folder = os.path.dirname(folder)

    def _prune(self, step: Step) -> None:
        journal, shot = self._journal, self._move.shot
        if self.before and step.source == self.before.photo.origin:
            journal.placing.mark(shot, ShotState.GONE)
            if note := journal.notes.latest(step.source):
                journal.notes.write(step.source, note._replace(reason=Reason.GONE))
        else:
            journal.placing.remove(shot, step.start)
            journal.notes.forget(step.source)

    def _file_shot(self) -> None:
        journal, move = self._journal, self._move
        if move.purpose is Purpose.UNSORT:
            journal.placing.unfile(move.shot)
            journal.moves.mark_undone(move.shot, 0)
        elif move.purpose is not Purpose.PRUNE:
            journal.placing.file_under(move.shot, move.label, is_corrected=move.is_corrected)
            if self.before and move.route:
                journal.placing.reroute(move.shot, move.route)
            if self.before and move.analysis:
                journal.analyses.replace(move.shot, move.analysis)
            if move.undoes:
                journal.moves.mark_undone(move.shot, move.undoes)

    def _note_originals(self) -> None:
        """Note why files are still in incoming, where this move has changed that."""
        notes, move, before = self._journal.notes, self._move, self.before
        is_arriving = move.purpose.is_from_incoming
        was_in_place = bool(before and before.is_in_place)
        for step in self._made:
            now = self.found[step.target]
            if self._is_in_place(step):
                if now and (is_arriving or step.rewrite or not was_in_place):
                    shot = None if move.route else self._journal.shots.get(move.shot)
                    if route := move.route or (shot and shot.route):
                        notes.write(step.target, Note.in_place(route, now))
            elif step.action == "symlink" and not (is_arriving or was_in_place):
                continue  # Only its link has moved.
            elif step.action == "move" and self._is_from_original(step):
                notes.forget(step.source)
            elif self._is_from_original(step):
                # A hard link has changed the original's ctime too.
                was_linked = step.action == "link" and not (now and now.ctime_ns)
                seen = step.signature.renamed() if was_linked else step.signature
                content = self._checksums.get(step.source)
                notes.write(step.source, Note(Reason(step.action), move.destination, seen, content))


def _token(step: Step) -> str:
    return step.token if step.rewrite else ""


def _record_drag(journal: Journal, move: Move, before: FiledShot) -> None:
    signatures: dict[str, Signature | None] = {it: entry_at(it) for it in move.dragged.values()}
    if not next(iter(signatures.values())):
        return
    for old_path, path in move.dragged.items():
        if (signature := signatures[path]) and not journal.shots.holding(path):
            journal.placing.relocate(move.shot, old_path, FiledFile(path, "", signature, False))
    journal.placing.file_under(move.shot, move.label, is_corrected=move.is_corrected)
    if move.route and move.route != before.route:
        journal.placing.reroute(move.shot, move.route)


def _put_away(step: Step, state: Path) -> bool:
    """Take an outdated copy out of the destination. Returns False if both have to stay.

    A picture is replaced only by one that shows the same. A sidecar is kept in the state folder,
    since what replaced it may turn out to be of another photo.
    """
    try:
        require_settled(step.target, step.signature.renamed())
        if name_of(step.source).is_rewritten_by_editors:
            (folder := state / "replaced" / step.token).mkdir(mode=0o700, parents=True)
            sync(str(shutil.copyfile(step.target, folder / os.path.basename(step.source))))
        os.unlink(step.target)
    except OSError:
        return False
    return True
