"""Trees that another program syncs or catalogues. Moving a photo out of one does harm."""

import fnmatch
import os
import re
from pathlib import Path
from typing import NamedTuple

from sorter.filing.cache import FolderCache
from sorter.journal.records import Action
from sorter.system.container import is_outside_volumes
from sorter.system.mounts import is_within

_SYNCED = "syncs {}, and would delete a moved photo on your other devices"
_CATALOGUED = "catalogues {}, and would lose track of a moved photo"
# What each program leaves at the top of its tree.
_PROGRAMS = {
    "Syncthing": (_SYNCED, ".stfolder"),
    "Nextcloud": (
        _SYNCED,
        ".sync_*.db ._sync_*.db .csync_journal.db .nextcloudsync.log .owncloudsync.log"
        " .ocdata .ncdata",
    ),
    "Dropbox": (_SYNCED, ".dropbox .dropbox.cache"),
    "Resilio Sync": (_SYNCED, ".sync .SyncID"),
    "Synology Drive": (_SYNCED, ".SynologyWorkingDirectory"),
    "digiKam": (_CATALOGUED, "digikam4.db"),
    "Lightroom": (_CATALOGUED, "*.lrcat"),
    "Immich": (_CATALOGUED, ".immich"),
    "PhotoPrism": (_CATALOGUED, ".ppstorage .ppignore .photoprism"),
}
_SETTINGS = (".dropbox", ".sync", ".photoprism")
"""In a home folder these hold the program's settings, and mark nothing."""
_LIGHTROOM_FOLDER = "Lightroom"
"""Lightroom keeps its catalogue in this folder beside the photos, unless told otherwise."""

_MARKERS = {
    program: re.compile("|".join(map(fnmatch.translate, markers.split())), re.IGNORECASE)
    for program, (_, markers) in _PROGRAMS.items()
}
_ANY_MARKER = re.compile("|".join(marker.pattern for marker in _MARKERS.values()), re.IGNORECASE)


class Keeper(NamedTuple):
    program: str
    """Empty for a folder of the host that a container does not show, and that any might keep."""
    top: str
    marker: str

    def __str__(self) -> str:
        if not self.program:
            return (
                f"the container does not show whether {self.top} is synced or catalogued."
                " If it is not, set `action: move`"
            )
        harm = _PROGRAMS[self.program][0].format(self.top)
        return f"{self.program} {harm} (it holds {self.marker}). `action: move` moves all the same"


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _keeper_at(folder: str) -> Keeper | None:
    if is_outside_volumes(folder):
        return Keeper(program="", top=folder, marker="")
    names = _names_in(folder)
    if _LIGHTROOM_FOLDER in names:
        inside = _names_in(os.path.join(folder, _LIGHTROOM_FOLDER))
        names += [f"{_LIGHTROOM_FOLDER}/{name}" for name in inside]
    for name in sorted(filter(_ANY_MARKER.match, names)):
        is_home = folder == os.path.realpath(Path.home()) or os.path.dirname(folder) == "/home"
        if not (is_home and name in _SETTINGS):
            program = next(it for it, marker in _MARKERS.items() if marker.match(name))
            return Keeper(program, folder, name)
    return None


class Actions:
    """Whether files are moved, copied or linked."""

    def __init__(self, configured: Action | None, destination: str) -> None:
        self._configured, self._destination = configured, destination
        self.keepers = FolderCache(_keeper_at)

    def out_of(self, folder: str) -> Action:
        return self._configured or ("copy" if self.keeper_of(folder) else "move")

    def keeper_of(self, folder: str) -> Keeper | None:
        """The program on whose account an unset action copies out of this folder."""
        while not self._configured and not is_within(self._destination, folder):
            if keeper := self.keepers.get(folder):
                return keeper
            folder = os.path.dirname(folder)
        return None
