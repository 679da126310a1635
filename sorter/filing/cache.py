"""Keeps what was read from folders, for longer the longer it took to read."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

Content = TypeVar("Content")

_KEPT_PER_SECOND_SPENT = 50


class FolderCache(Generic[Content]):
    """A few small folders are as good as read afresh each time.

    A huge one costs a fiftieth of the time at most, and so do the many of a layout by date.
    """

    def __init__(self, read: Callable[[str], Content]) -> None:
        self._read = read
        self._contents: dict[str, tuple[Content, float]] = {}
        self._seconds_spent = 0.0
        """On reading, since `expire` was last called."""

    def __contains__(self, folder: str) -> bool:
        return folder in self._contents

    def get(self, folder: str) -> Content:
        if folder not in self._contents:
            began = time.monotonic()
            content = self._read(folder)
            self._seconds_spent += time.monotonic() - began
            self._contents[folder] = content, began + self._seconds_spent * _KEPT_PER_SECOND_SPENT
        return self._contents[folder][0]

    def expire(self) -> None:
        """Nothing is read again until this is called."""
        now, self._seconds_spent = time.monotonic(), 0
        self._contents = {folder: it for folder, it in self._contents.items() if it[1] > now}
