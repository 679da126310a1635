"""The configured folders, how they lie to each other, and the routes that lead between them."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from sorter.config import Config
from sorter.filing.archives import archives_in
from sorter.filing.keepers import Actions
from sorter.filing.layout import Archive
from sorter.intake.incoming import Incoming
from sorter.journal.journal import Journal
from sorter.journal.records import Route
from sorter.sorting.choices import chosen_labels, exclusions_of
from sorter.system.mounts import is_within

_USUAL_LABELS = ("flowers", "noflowers")


class Places:
    """`labels` is empty for a command that does not load the weights."""

    def __init__(
        self, config: Config, labels: Sequence[str], journal: Journal, usual: Sequence[Path] = ()
    ) -> None:
        """`usual` has the config's own incoming folders, where a batch is given others."""
        self._usual = [os.path.realpath(folder) for folder in usual]
        self._config, self.labels, self._journal = config, labels, journal
        self.layout, self.only = config.layout, chosen_labels(config, labels)
        self.uses_destination = config.action != "tag"
        self._exclusions = exclusions_of(config, usual)
        self._read_archives()
        roots = [os.path.realpath(folder) for folder in config.incoming]
        # An old destination that is named as incoming is there to be sorted again, unless it has
        # been both all along.
        self.sorted_again = {
            root
            for root in roots
            if root in self.archives and not journal.shots.any_came_from(root, root)
        }
        self.destination, self._avoids_more = "", False
        self.follow_links()

    def _read_archives(self) -> None:
        self._layouts = self._journal.shots.layouts()
        self.counts = self._journal.shots.counts()
        """For every destination that holds filed photos, its count for each label."""
        found = archives_in(self._journal, self.labels)
        self.archives = {place: it for place, it in found.items() if place in self.counts}

    def follow_journal(self) -> bool:
        """Whether another command has begun a new destination, which may lie inside incoming."""
        if self._journal.shots.layouts() == self._layouts:
            return False
        avoided = self.incoming.avoided
        self._read_archives()
        self.follow_links()
        self._avoids_more |= set(self.incoming.avoided) != set(avoided)
        return self._avoids_more

    def is_filed_folder(self, folder: str) -> bool:
        """For a folder that was scanned before `follow_journal` knew better."""
        return self._avoids_more and self.incoming.holds_filed(folder)

    def follow_links(self) -> None:
        """Take the folders as their links lead now."""
        destination = os.path.realpath(self._config.destination)
        if destination != self.destination:
            self.destination = destination
            self.actions = Actions(self._config.action, destination)
        earlier = self.archives.get(destination, Archive(destination, [], []))
        layouts = [self.layout, *earlier.layouts]
        labels = [*(self.labels or _USUAL_LABELS), *earlier.labels]
        archive = Archive(destination, layouts, labels)
        route = self.route("", None)
        filed = [label for label in self.labels if not route.leaves_in_place(label)]
        self.label_folders = archive.fixed_folders(filed)
        """Those that photos will be filed in, if the layout gives each label just one."""
        others = [it for place, it in self.archives.items() if place not in self.sorted_again]
        archives = [archive, *others] if self.uses_destination else []
        avoided = [
            path for it in archives for path in (it.destination, *it.fixed_folders(it.labels))
        ]
        roots = list(dict.fromkeys(map(os.path.realpath, self._config.incoming)))
        # Where a destination is an incoming folder too, only its labels' folders are avoided.
        shared = [it for it in archives if it.destination in roots]
        self.incoming = Incoming(
            roots, avoided, self._exclusions, [it.holds for it in shared], self._usual
        )

    def route(self, folder: str, taken_at: datetime | None, source: str = "") -> Route:
        """For a shot in this incoming folder. With no folder, whatever all routes share.

        One that was filed before from the `source` around a batch's folder still counts from there.
        """
        date = taken_at.date().isoformat() if taken_at else ""
        if not folder:
            return Route(self._config.action or "move", self.layout, self.only, "", "", date)
        root = self.incoming.root_of(folder) or ""
        if source and source == os.path.basename(home := self.incoming.home_of(root)):
            root = home
        source, subfolder = os.path.basename(root), folder[len(root) :].lstrip("/")
        return Route(self.actions.out_of(folder), self.layout, self.only, source, subfolder, date)


def require_usable(config: Config, labels: Sequence[str]) -> None:
    """Refuse what could never work, whatever is mounted or permitted later."""
    chosen_labels(config, labels)
    exclusions_of(config)
    roots = [os.path.realpath(folder) for folder in config.incoming]
    archive = Archive(os.path.realpath(config.destination), [config.layout], labels)
    for key, paths in (("incoming", roots), ("destination", [archive.destination])):
        for path in paths:
            if os.path.exists(path) and not os.path.isdir(path):
                raise config.error(key, f"{path} is not a folder")
    if config.action == "tag":
        return
    linked = [os.path.realpath(folder) for folder in archive.fixed_folders(labels)]
    for root in roots:
        if archive.holds(root) or any(is_within(root, folder) for folder in linked):
            raise config.error("incoming", f"{root} is inside a folder where photos are filed")
