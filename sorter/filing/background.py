"""Makes one long move at a time on a thread of its own, while other photos go on."""

import errno
import os
import threading
from pathlib import Path

from sorter.filing import recovery, transfer
from sorter.filing.carrying import carry_out, long_steps
from sorter.journal.plans import Move, Progress
from sorter.system.errors import BusyError
from sorter.system.locks import MoveLock
from sorter.system.signature import Signature, same_bytes, signature_of

UNDER_WAY = BusyError("a long copy of it is under way")
_SAMPLE_BYTES = 1 << 20
_STOP_SECONDS = 1


class _Stopped(BaseException):
    """Breaks off the copy. The move stays in the journal, and the next start finishes it."""


class Background:
    def __init__(self, state: Path) -> None:
        self._state = state
        self.move: Move | None = None
        self._ended, self._is_stopping = threading.Event(), False
        self.is_surveyed = False
        """Whether the steps of `move` say how far it has come."""
        self._lock: MoveLock | None = None
        self._different: set[tuple[Signature | None, Signature | None]] = set()

    def start(self, move: Move, *, was_interrupted: bool = False) -> None:
        """For a move that is in the journal. Call it with the filing lock held."""
        self._lock, self.move = MoveLock(self._state, move.id), move
        self._ended.clear()
        self.is_surveyed = False
        threading.Thread(target=self._make, args=(move, was_interrupted), daemon=True).start()

    def has_ended(self, seconds: float = 0) -> bool:
        return self.move is not None and self._ended.wait(seconds)

    def take(self) -> Move | None:
        """The move that has ended, to be recorded before the filing lock is let go."""
        move, self.move = self.move, None
        if self._lock:
            self._lock.close()
        return move

    def stop(self) -> None:
        self._is_stopping = True
        self.has_ended(_STOP_SECONDS)

    def seem_the_same(self, first: str, second: str) -> bool:
        """For planning. Of long files it compares only the ends, and the move compares the rest."""
        one, other = signature_of(first), signature_of(second)
        if not one or not other or not one.size == other.size >= transfer.LONG_COPY_BYTES:
            return same_bytes(first, second)
        return (one, other) not in self._different and _ends(first) == _ends(second)

    def _make(self, move: Move, was_interrupted: bool) -> None:
        try:
            if was_interrupted:
                recovery.survey(move)
            self.is_surveyed = True
            for step in long_steps(move):
                is_assumed = step.duplicate and step.progress is Progress.PLANNED
                if is_assumed and not same_bytes(step.source, step.target, self._pulse):
                    self._different.add((signature_of(step.source), signature_of(step.target)))
                    raise FileExistsError(errno.EEXIST, "another file has its name", step.target)
            carry_out([move], self._pulse)
        except OSError as error:
            move.fail(move.lead.source, error)
        except _Stopped:
            move.fail(move.lead.source, UNDER_WAY)
        finally:
            self._ended.set()

    def _pulse(self) -> None:
        if self._is_stopping:
            raise _Stopped


def _ends(path: str) -> tuple[bytes, bytes]:
    with open(path, "rb") as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(0, os.fstat(file.fileno()).st_size - _SAMPLE_BYTES))
        return head, file.read(_SAMPLE_BYTES)
