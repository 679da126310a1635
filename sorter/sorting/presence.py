"""Which filed photos are still there. The journal goes on listing those that the user removes."""

import os
import time
from collections.abc import Iterable, Sequence

from sorter.filing.reviewing import GONE
from sorter.journal.disks import Disks
from sorter.journal.journal import Journal

AWAY = "its disk is away"
_AT_ONCE = 250


class Absences:
    """Says why a photo is not there. Make a new one for each look, as disks come and go."""

    def __init__(self, disks: Disks) -> None:
        self._disks = disks
        self._away: dict[str, str] = {}

    def cause(self, path: str, origin: str) -> str:
        """GONE, AWAY, or empty if the photo is there. A symlink is there if its original is."""
        try:
            os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            missing = origin if os.path.islink(path) else path
            return AWAY if self.disk_away(os.path.dirname(missing)) else GONE
        except OSError:
            pass  # It cannot be reached just now, which is no deletion.
        return ""

    def disk_away(self, folder: str) -> str:
        """A sentence if the folder's disk is away, and otherwise empty."""
        if folder not in self._away:
            self._away[folder] = self._disks.away([folder]).get(folder, "")
        return self._away[folder]

    def disks_away(self, folders: Iterable[str]) -> list[str]:
        return list(filter(None, map(self.disk_away, dict.fromkeys(folders))))


class Presence:
    """Remembers which shots were gone when last looked for. Any thread may use it."""

    def __init__(self) -> None:
        self.gone: set[int] = set()
        self.changes = 0
        """Rises whenever `gone` changes."""

    def look_for(
        self, journal: Journal, shots: Sequence[int], seconds: float | None = None
    ) -> None:
        """In their order, and for about as long as `seconds` allow."""
        absences, began = Absences(journal.disks()), time.monotonic()
        for start in range(0, len(shots), _AT_ONCE):
            for shot, path, origin in journal.browsing.photo_paths(shots[start : start + _AT_ONCE]):
                self.note(shot, is_gone=absences.cause(path, origin) == GONE)
            if seconds is not None and time.monotonic() - began > seconds:
                return

    def note(self, shot: int, *, is_gone: bool) -> None:
        if is_gone == (shot in self.gone):
            return
        self.changes += 1
        if is_gone:
            self.gone.add(shot)
        else:
            self.gone.discard(shot)
