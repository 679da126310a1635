"""File system events. They only say where to look; rescans catch whatever they miss."""

import os
import threading

import structlog
from watchdog import events
from watchdog.observers import Observer

from sorter.intake.intake import Intake

log = structlog.get_logger()

_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileClosedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


def _identities(roots: list[str]) -> list[tuple[str, int, int, int]]:
    found = []
    for root in roots:
        try:
            status = os.stat(root)
        except OSError:
            continue
        found.append((root, status.st_dev, status.st_ino, status.st_mode))
    return found


class Watcher(events.FileSystemEventHandler):
    def __init__(self, roots: list[str], wake: threading.Event, warned: set[str]) -> None:
        self._wake, self._warned = wake, warned
        self._identities = _identities(roots)
        self._lock = threading.Lock()
        self._paths: dict[str, bool] = {}
        self._wants_rescan = self._root_deleted = False
        self._closed = threading.Event()
        # Setting watches walks the whole tree, which filing need not wait for.
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        observer = Observer()
        observer.start()
        for root, *_ in self._identities:
            try:
                observer.schedule(self, root, recursive=True, event_filter=_WANTED)
            except OSError as error:
                self._warn_once("cannot watch, so only scanning", root, error.strerror)
            except RecursionError:
                self._warn_once("cannot watch, so only scanning", root, "folders nest too deeply")
        self._wants_rescan = True  # For what came before the watches stood.
        self._closed.wait()
        observer.stop()

    def _warn_once(self, event: str, folder: str, cause: str | None) -> None:
        if event + folder not in self._warned:
            self._warned.add(event + folder)
            log.warning(event, folder=folder, cause=cause)

    def close(self) -> None:
        self._closed.set()

    def watches(self, roots: list[str]) -> bool:
        """False once a root is replaced or remounted: the old watch then falls silent."""
        return not self._root_deleted and _identities(roots) == self._identities

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        if isinstance(event, events.EventsLostEvent):
            self._warn_once("events were lost, so scanning", path, "too many at once")
            self._wants_rescan = True
        else:
            if isinstance(event, events.DirDeletedEvent):
                self._root_deleted |= any(path == root for root, *_ in self._identities)
            with self._lock:
                self._paths[os.fsdecode(event.src_path)] = self._paths[path] = event.is_directory
        self._wake.set()

    def hand_over(self, intake: Intake) -> None:
        with self._lock:
            paths, self._paths = self._paths, {}
        for path, is_folder in paths.items():
            intake.notice(path, is_folder=is_folder)
        if self._wants_rescan:
            self._wants_rescan = False
            intake.rescan()
