"""Remembers the disks that photos have been on, so that their bare mount points are known."""

import os
from collections.abc import Iterable

from sorter.journal.database import Database
from sorter.journal.facts import Facts
from sorter.system.container import in_container, is_outside_volumes, no_volume_at
from sorter.system.errors import DiskAwayError
from sorter.system.mounts import Mounts

_MOUNTED_AT = "mounted at "
"""With a mount point, this names the fact of which folder of the host a volume is."""


class Disks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known = set(database.read(os.fsdecode, "SELECT point FROM mounts"))
        self._mounts = Mounts(self._known)
        self._present: set[str] = set()

    def require(self, folder: str) -> None:
        """Raise DiskAwayError if the folder's disk is away. Otherwise remember that disk."""
        if folder in self._present:
            return
        real = os.path.realpath(folder)
        if point := self._mounts.missing(real):
            way_out = " (or, if it is gone for good, run `sorter check --forget-mounts`)"
            holding = "" if real == point else f", which holds {folder}"
            raise DiskAwayError(
                f"nothing is mounted at {point}{holding}. Mount it"
                + (way_out if point in self._known else "")
            )
        if in_container():
            self._require_volume(real)
        self._present.add(folder)
        self.remember(real)

    def _require_volume(self, real_folder: str) -> None:
        if is_outside_volumes(real_folder, self._mounts):
            raise DiskAwayError(no_volume_at(real_folder))
        # While a disk is away, the host hands its bare mount point to a container that starts.
        mount, facts = self._mounts.holding(real_folder), Facts(self._database)
        if facts.get(_MOUNTED_AT + mount.point) not in ("", mount.root):
            raise DiskAwayError(
                f"the volume at {mount.point} is not the folder that it was. If its disk is away,"
                " mount that on the host and restart the container. If you changed it on purpose,"
                " run `sorter check --forget-mounts`"
            )
        facts.set(_MOUNTED_AT + mount.point, mount.root)

    def away(self, folders: Iterable[str]) -> dict[str, str]:
        """For each of the folders whose disk is away, a sentence that says so."""
        causes = {}
        for folder in folders:
            try:
                self.require(folder)
            except DiskAwayError as error:
                causes[folder] = str(error)
        return causes

    def remember(self, real_folder: str) -> None:
        point = self._mounts.point_of(real_folder)
        if self._database.writable and point not in self._known:
            self._known.add(point)
            self._database.run("INSERT OR IGNORE INTO mounts VALUES (?)", point)

    def forget_all(self) -> None:
        self._database.run("DELETE FROM mounts")
        self._database.run("DELETE FROM facts WHERE name LIKE ?", _MOUNTED_AT + "%")
