"""Locks between sorter's processes. The kernel frees them however a process ends."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from sorter.system.container import is_outside_volumes, no_volume_at
from sorter.system.errors import StateError, describe

_PATIENCE_SECONDS = 1


def _open(state: Path, name: str) -> BinaryIO:
    if is_outside_volumes(os.path.realpath(state)):
        raise StateError(f"cannot use the state folder: {no_volume_at(state)}")
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        return (state / name).open("ab+", 0)
    except OSError as error:
        raise StateError(f"cannot use the state folder: {describe(error)}") from error


def _try_lock(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)


@contextlib.contextmanager
def filing_lock(state: Path, on_wait: Callable[[str], None]) -> Iterator[None]:
    """Held while moves are under way, so that the daemon, undo and review take turns.

    If it is not free soon, `on_wait` is told why. The wait goes on unless that raises.
    """
    with _open(state, "filing.lock") as file:
        if not _try_lock(file.fileno(), _PATIENCE_SECONDS):
            holder = os.pread(file.fileno(), 20, 0).decode(errors="replace") or "unknown"
            on_wait(
                f"waiting for another sorter command (process {holder}), which holds the filing"
                " lock. If it is suspended, resume it or end it"
            )
            fcntl.flock(file, fcntl.LOCK_EX)
        with contextlib.suppress(OSError):  # A full disk is reported where it matters.
            file.truncate(0)
            file.write(str(os.getpid()).encode())
        yield


@contextlib.contextmanager
def claimed(paths: Iterable[str]) -> Iterator[set[str]]:
    """Keep sorters with other states from taking these files, or any in these folders, meanwhile.

    Gives the paths that one of them is holding. Where they cannot be locked, none is.
    """
    refused = set()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with contextlib.ExitStack() as stack:
        held = set()
        for path in sorted(paths):  # One order for all, so that no two wait for each other.
            with contextlib.suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                stack.callback(os.close, descriptor)
                status = os.fstat(descriptor)
                if (identity := (status.st_dev, status.st_ino)) in held:
                    continue  # The same folder by another name.
                if _try_lock(descriptor, deadline - time.monotonic()):
                    held.add(identity)
                else:
                    refused.add(path)
        yield refused


class MoveLock:
    """Shows that a move in the journal is being made, though the filing lock has been let go.

    Take it, let it go and ask about it only with the filing lock held.
    """

    def __init__(self, state: Path, move: int) -> None:
        self._file = _open(state, f"move-{move}.lock")
        self._is_ours = _try_lock(self._file.fileno(), 0)

    def close(self) -> None:
        if self._is_ours:
            Path(self._file.name).unlink(missing_ok=True)
        self._file.close()

    @classmethod
    def is_held(cls, state: Path, move: int) -> bool:
        if not (state / f"move-{move}.lock").exists():
            return False
        with contextlib.closing(cls(state, move)) as lock:
            return not lock._is_ours


class Instance:
    """The claim to be the one sorter that scans with this state, and its word to `status`."""

    def __init__(self, state: Path, command: str, way_out: str = "") -> None:
        self._file = _open(state, "running.lock")
        self._facts = {"pid": os.getpid(), "command": command, "started": time.time()}
        if _try_lock(self._file.fileno(), 0.3):  # `running` holds the lock for an instant.
            self.announce()
            return
        self._file.close()
        other = running(state) or {}
        raise StateError(
            f"another sorter is already running with the state in {state}"
            f" (`sorter {other.get('command', 'run')}`, process {other.get('pid', 'unknown')})"
            + (way_out and f"; {way_out}")
        )

    def announce(self, **facts: object) -> None:
        with contextlib.suppress(OSError):  # A full disk is reported where it matters.
            self._file.truncate(0)
            self._file.write(json.dumps(self._facts | facts).encode())

    def close(self) -> None:
        self._file.close()


def running(state: Path) -> dict[str, Any] | None:
    """What the running instance last announced, or None if there is none."""
    try:
        with (state / "running.lock").open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return dict(json.loads(file.read()))
    except FileNotFoundError:
        pass
    except ValueError:
        return {}
    return None
