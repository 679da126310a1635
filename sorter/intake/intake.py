"""Keeps the backlog in step with the incoming folders, a slice of time at a go."""

import os
import time
from collections import deque
from collections.abc import Iterator

import structlog

from sorter.intake.backlog import Backlog
from sorter.intake.incoming import Incoming
from sorter.naming.names import kind_of
from sorter.system.errors import describe

log = structlog.get_logger()

_SLICE_SECONDS = 0.05
_MIN_RESCAN_SECONDS = 3
# Rescans are spaced to use at most this share of a core, and of the disk's time.
_CPU_SHARE, _DISK_SHARE = 1 / 400, 1 / 10


class Intake:
    def __init__(self, incoming: Incoming, backlog: Backlog, *, rescans: bool) -> None:
        self._rescans = rescans
        self.incoming, self.backlog = incoming, backlog
        self.unreadable: dict[str, str] = {}
        self.skipped: dict[str, str] = {}
        """Folders that the last whole scan did not enter, and why."""
        self._rescan_at = float("inf")
        self.scanned_once = False
        self._walks: deque[Iterator[None]] = deque()
        self._cpu_seconds = self._wall_seconds = 0.0
        self._scan_wanted = False
        self.rescan()

    @property
    def scanning(self) -> bool:
        return bool(self._walks)

    def seconds_to_next(self) -> float:
        return 0 if self.scanning else self._rescan_at - self.backlog.clock()

    def rescan(self) -> None:
        if not self._scan_wanted:
            self._scan_wanted, self._rescan_at = True, float("inf")
            self._walks.append(self._scan_all())

    def notice(self, path: str, *, is_folder: bool) -> None:
        """Look at a path that an event named. Events say where to look, never what is there."""
        folder, name = os.path.split(path)
        if folder not in self.backlog.folders or not (root := self.incoming.root_of(path)):
            return
        if not is_folder:
            if name == ".nomedia":
                self.rescan()
            elif kind_of(name) and not self.incoming.exclusions.why_file(root, path):
                self.backlog.look(path)
        elif not self.incoming.exclusions.why_folder(root, path) and not os.path.islink(path):
            self._walks.appendleft(self._scan(path, set()))

    def advance(self) -> None:
        if self.backlog.clock() >= self._rescan_at:
            self.rescan()
        began, cpu = time.monotonic(), time.thread_time()
        while self._walks and time.monotonic() < began + _SLICE_SECONDS:
            if next(self._walks[0], True):
                self._walks.popleft()
        self._wall_seconds += time.monotonic() - began
        self._cpu_seconds += time.thread_time() - cpu

    def _scan_all(self) -> Iterator[None]:
        self._scan_wanted = False
        self._cpu_seconds = self._wall_seconds = 0
        self.skipped = {}
        before, visited = set(self.backlog.folders), set[str]()
        for root in self.incoming.roots:
            yield from self._scan(root, visited)
        for folder in (before - visited) & self.backlog.folders.keys():
            self.backlog.drop_folder(folder)
        gap = max(self._cpu_seconds / _CPU_SHARE, self._wall_seconds / _DISK_SHARE)
        if self._rescans:
            self._rescan_at = self.backlog.clock() + max(_MIN_RESCAN_SECONDS, gap)
        self.scanned_once = True

    def _scan(self, top: str, visited: set[str]) -> Iterator[None]:
        for listing in self.incoming.walk(top):
            if listing.complete:
                folder, error = listing.folder, listing.error
                visited.add(folder)
                self.backlog.update(listing)
                self.skipped |= {f"{folder}/{it}": why for it, why in listing.skipped.items()}
                if not error:
                    self.unreadable.pop(folder, None)
                elif isinstance(error, FileNotFoundError) and folder not in self.incoming.roots:
                    self.backlog.drop_folder(folder)
                elif folder not in self.unreadable:
                    self.unreadable[folder] = describe(error)
                    log.warning("cannot read folder", folder=folder, cause=error.strerror)
            yield
