"""The incoming folders, and the parts of them that are not to be entered."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sorter.intake.exclusions import Exclusions
from sorter.intake.scanner import Listing, walk
from sorter.system.mounts import is_within


def innermost(path: str, folders: Iterable[str]) -> str | None:
    """The deepest of the folders that hold a path."""
    return max((folder for folder in folders if is_within(path, folder)), key=len, default=None)


class Incoming(NamedTuple):
    roots: list[str]
    avoided: list[str]
    """Where photos are filed. One that is itself a root is entered all the same."""
    exclusions: Exclusions = Exclusions()
    filed_tests: Sequence[Callable[[str], bool]] = ()
    """Each tells whether photos are filed in a folder, for a destination that is a root too."""
    homes: Sequence[str] = ()
    """Incoming folders of the config that are not being sorted now, but may hold the roots."""

    def home_of(self, root: str) -> str:
        """Where the patterns of `exclude` start."""
        return innermost(root, self.homes) or root

    def root_of(self, path: str) -> str | None:
        return innermost(path, self.roots)

    def holds_filed(self, folder: str) -> bool:
        root = self.root_of(folder) or ""
        is_avoided = any(is_within(folder, it) and not is_within(root, it) for it in self.avoided)
        return is_avoided or any(is_filed(folder) for is_filed in self.filed_tests)

    def why_excluded(self, path: str, *, is_folder: bool = False) -> str:
        """Empty unless the path, or a folder above it, is skipped."""
        root, folder = self.root_of(path) or path, path if is_folder else os.path.dirname(path)
        while folder != root and is_within(folder, root):
            if why := self.exclusions.why_folder(self.home_of(root), folder):
                return f"{folder} is skipped, since {why}"
            folder = os.path.dirname(folder)
        return "" if is_folder else self.exclusions.why_file(self.home_of(root), path)

    def walk(self, top: str) -> Iterator[Listing]:
        root = self.root_of(top) or top
        avoided = [path for path in (*self.roots, *self.avoided) if path != root]
        return walk(top, avoided, self.exclusions, self.home_of(root), self.filed_tests)

    def walk_all(self) -> Iterator[Listing]:
        for root in self.roots:
            yield from self.walk(root)
