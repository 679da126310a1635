"""What becomes of a shot, or a half-made move, that has met an error."""

import time
from collections.abc import Collection

from sorter.filing.shot import Shot, name_of
from sorter.imaging import UnreadableError
from sorter.intake.backlog import Backlog, State
from sorter.journal.journal import Journal
from sorter.journal.plans import Move
from sorter.journal.records import Note, Reason
from sorter.sorting.report import Report
from sorter.sorting.retry import FINISHED_SECONDS, Policy
from sorter.sorting.worker_task import MaybeUnfinishedError
from sorter.system.errors import describe


class Setbacks:
    def __init__(self, backlog: Backlog, journal: Journal, policy: Policy, report: Report) -> None:
        self._backlog, self._journal, self._policy, self._report = backlog, journal, policy, report
        self.notes: dict[str, Note] = {}
        """For the journal, at the next round."""
        self.recover_at: float | None = backlog.clock()
        """When to look for half-made moves next, if at all. A crash may have left some."""
        self._recoveries = 0

    def seconds_to_finished(self, path: str) -> float:
        """How long until a file counts as finished: by its mtime, or by our own watch on it."""
        if not (entry := self._backlog.entry(path)):
            return 0
        age = time.time() - entry.signature.mtime_ns / 1e9
        return FINISHED_SECONDS - max(age, self._backlog.clock() - entry.changed_at)

    def of_shot(self, shot: Shot, path: str, error: Exception) -> None:
        """Release a shot whose file at `path` met an error."""
        backlog = self._backlog
        path = path if path in shot.files else next(iter(shot.files))
        backlog.look(path)
        entry = backlog.entry(path)
        if not entry or entry.state is not State.TAKEN:
            backlog.release(shot.files, State.RETRYING)  # To vanish or to change is no error.
            return
        if isinstance(error, MaybeUnfinishedError):
            backlog.release(shot.files, State.RETRYING, self.seconds_to_finished(path))
            return

        is_unreadable = isinstance(error, UnreadableError)
        reason, state = Reason.FAILED if is_unreadable else Reason.RETRYING, State.FAILED
        if is_unreadable and path == shot.photo and not name_of(path).is_photo:
            reason, state = Reason.UNJUDGED, State.UNJUDGED
        note = Note(reason, describe(error), entry.signature)
        is_news = note != self._journal.notes.latest(path)
        entry.attempts += 1
        seconds = self._policy.seconds_to_retry(error, entry.attempts)
        if is_news:
            self.notes[path] = note
        if seconds is not None:
            backlog.release(shot.files, State.RETRYING, seconds)
            if is_news:
                self._report.postponed(path, note.detail)
            return
        self._report.failed(path, note.detail)
        # A file that is unreadable drops out, and the others regroup. If it is mended, it follows.
        backlog.release([path] if is_unreadable else shot.files, state)
        backlog.release(shot.files, State.RETRYING)

    def of_restless_files(self) -> None:
        for path in self._backlog.give_up_on_changing(self._policy.longest_change_seconds):
            self._report.failed(path, "it keeps changing, so it is still being written")

    def of_stuck_moves(self, stuck: Collection[Move]) -> None:
        """Call it after each attempt at them."""
        self._recoveries = self._recoveries + 1 if stuck else 0
        gaps = []
        for move in stuck:
            if move.error:
                gaps.append(self._policy.seconds_to_retry(move.error, self._recoveries))
                self._report.stuck(move.failed_at, describe(move.error))
        gap = min((gap for gap in gaps if gap is not None), default=None)
        self.recover_at = None if gap is None else self._backlog.clock() + gap
