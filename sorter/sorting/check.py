"""`sorter check`: finds beforehand what would stop a run, or surprise whoever starts it."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sorter.config import Config, ConfigError
from sorter.filing.layout import folder_for
from sorter.intake.scanner import Listing
from sorter.journal.database import JournalDamagedError
from sorter.journal.journal import Journal
from sorter.naming.names import parse
from sorter.sorting.lost_action import require_action_kept
from sorter.sorting.places import Places
from sorter.sorting.reasons import note_in_force
from sorter.system.access import Access, require_removable
from sorter.system.errors import DiskAwayError, describe
from sorter.system.mounts import is_remote, is_within
from sorter.system.signature import Signature
from sorter.text import counted

_PATH_MAX_BYTES = 4095


def open_for_checking(config: Config) -> tuple[Journal, list[str]]:
    """The journal as a run will find it, and a warning if that means a new one."""
    journal = Journal(config.state, writable=False)
    try:
        journal.require_sound()
    except JournalDamagedError:
        warning = "The journal is damaged. The next run sets it aside, and begins a new one."
        return Journal(Path(os.devnull), writable=False), [warning]
    return journal, []


def problems(config: Config, places: Places, journal: Journal) -> Iterator[ConfigError]:
    """What would keep all photos from being filed now."""
    wanted = [("incoming", root) for root in places.incoming.roots]
    if places.uses_destination:
        wanted += [("destination", path) for path in (places.destination, *places.label_folders)]
    wanted += [("state", str(config.state))]
    disks = journal.disks()
    for key, path in wanted:
        try:
            disks.require(path)
        except DiskAwayError as error:
            yield config.error(key, error)
            continue
        is_written = key != "incoming" or places.actions.out_of(path) in ("move", "tag")
        if key == "incoming" and key in config.lines and not os.path.exists(path):
            yield config.error(key, f"{path} does not exist")
        elif fault := _fault(path, is_written):
            yield config.error(key, fault)
    try:
        require_action_kept(config, places, journal)
    except ConfigError as error:
        yield error
    if journal.path.exists() and not os.access(journal.path, os.W_OK):
        yield config.error("state", f"no permission to write {journal.path}")


def _nearest_existing(path: str) -> str:
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return path


def _fault(path: str, is_written: bool) -> str | None:
    """Why a folder cannot be used, or made if it is missing."""
    existing = _nearest_existing(path)
    if not os.path.isdir(existing):
        return f"{existing} is not a folder"
    if not os.access(existing, os.R_OK | os.X_OK):
        return f"no permission to read {existing}"
    if (is_written or existing != path) and not os.access(existing, os.W_OK):
        return f"no permission to write in {existing}"
    return None


@dataclass
class Forecast:
    """What a run would make of the files that are in incoming now."""

    obstacles: dict[str, str] = field(default_factory=dict)
    """Files and folders that would be left, with the cause."""
    surprises: set[str] = field(default_factory=set)
    bytes_to_write: int = 0


def forecast(config: Config, places: Places, journal: Journal) -> Forecast:
    found = Forecast()
    destination = places.destination
    disk = _nearest_existing(destination)
    for listing in places.incoming.walk_all():
        if listing.error and os.path.lexists(listing.folder):
            found.obstacles[listing.folder] = str(listing.error.strerror)
        elif listing.complete and not listing.error:
            if keeper := places.actions.keeper_of(listing.folder):
                found.surprises.add(f"Photos will be copied, not moved: {keeper}.")
            found.surprises.update(_look_over(listing, places, journal, disk, found))
    if found.bytes_to_write > (free := shutil.disk_usage(disk).free):
        needed = f"{found.bytes_to_write / 1e6:,.1f} MB"
        found.obstacles[destination] = f"{needed} are to be written, and {free / 1e6:,.1f} MB free"
    for archive in places.archives.keys() - {destination}:
        if any(is_within(archive, root) for root in places.incoming.roots):
            is_left = archive not in places.sorted_again
            fate = "are left alone" if is_left else "will be sorted again"
            found.surprises.add(f"The photos once filed in {archive} {fate}.")
    if unfinished := journal.moves.unfinished():
        moves = counted(len(unfinished), "interrupted move")
        found.surprises.add(f"{moves} will be finished, such as {unfinished[0].lead.source}.")
    if is_remote(os.stat(_nearest_existing(str(config.state))).st_dev):
        found.surprises.add("The state folder is on a network share, where locks may not work.")
    return found


def _look_over(
    listing: Listing, places: Places, journal: Journal, disk: str, found: Forecast
) -> Iterator[str]:
    """Add one folder's obstacles and bytes to `found`. Yields its surprises."""
    action, device = places.actions.out_of(listing.folder), os.stat(disk).st_dev
    root = places.incoming.root_of(listing.folder) or listing.folder
    longest_label = max(places.labels, key=len, default="")
    route = places.route(listing.folder, datetime.now())
    folder = folder_for(places.destination, longest_label, route)
    access = Access()
    for name, status in listing.files.items():
        path = os.path.join(listing.folder, name)
        if not status or not parse(name).can_lead:
            continue
        note = note_in_force(journal, places, path, Signature.of(status))
        if note and note.is_of_original:
            continue
        try:
            if not os.access(path, os.R_OK):
                raise PermissionError("no permission to read it")
            if action == "tag" and not os.access(listing.folder, os.W_OK):
                raise PermissionError("no permission to write a sidecar beside it")
            if action in ("tag", "symlink"):
                continue  # Its bytes go nowhere.
            if len(os.fsencode(f"{folder}/{name}")) > _PATH_MAX_BYTES:
                raise OSError("its path in the destination would be too long")
            if action == "move":
                require_removable(path)
            # A private subfolder gets a private twin, so only the way to the root counts here.
            if listing.folder == root and access.narrowed(path, f"{disk}/{name}"):
                yield (
                    f"{root} is more private than the destination, so photos from there will get"
                    " narrower permissions."
                )
        except OSError as error:
            found.obstacles[path] = describe(error)
        if action == "copy" or status.st_dev != device:
            found.bytes_to_write += status.st_size
        if action == "link" and status.st_dev != device:
            yield f"Photos from {root} will be copied: a hard link cannot reach another disk."
