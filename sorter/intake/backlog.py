"""The one settle rule: a file is due once neither it nor a relative has changed for a while."""

import heapq
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count

from sorter.intake.scanner import Listing
from sorter.naming.index import NameIndex
from sorter.system.mounts import keeps_ctime
from sorter.system.signature import Signature, status_of

Clock = Callable[[], float]

_RELATIVE_BUSY_SECONDS = 0.05


class State(Enum):
    """A file that changes goes back to SETTLING, whatever its state."""

    SETTLING = auto()
    TAKEN = auto()
    """On its way through the stages."""
    RETRYING = auto()
    ORPHAN = auto()
    """A companion without a photo. It is taken again with any relative that comes."""
    LEFT = auto()
    """The journal says to leave it. It too is taken again with a relative."""
    FILED_BEFORE = auto()
    """An original that was found to be filed already."""
    UNJUDGED = auto()
    """A video that cannot be judged. It still goes along with a photo."""
    FILED = auto()
    FAILED = auto()


_WAITING = (State.SETTLING, State.TAKEN, State.RETRYING)
_TAKEN_WITH_A_RELATIVE = (State.SETTLING, State.RETRYING, State.ORPHAN, State.LEFT)


@dataclass(slots=True, eq=False)
class Entry:
    folder: str
    name: str
    signature: Signature
    changed_at: float
    state: State = State.SETTLING
    due_at: float = 0
    queued_for: float | None = None
    attempts: int = 0

    @property
    def path(self) -> str:
        return f"{self.folder.rstrip('/')}/{self.name}"


class Backlog:
    def __init__(self, settle_seconds: float, clock: Clock = time.monotonic) -> None:
        self.settle_seconds, self.clock = settle_seconds, clock
        self.folders: dict[str, dict[str, Entry | None]] = {}
        """Every file by folder and name. None for one that is no photo or companion."""
        self.counts = Counter[State]()
        self.vanished: list[str] = []
        """Files that have gone. Whoever reads this empties it."""
        self._index = NameIndex()
        self._queue: list[tuple[float, int, Entry]] = []
        self._order = count()
        self._unreleased: set[str] = set()
        """Taken and not yet released, even if changed or deleted since."""
        self._changing_since: dict[Entry, float] = {}

    @property
    def waiting(self) -> int:
        return sum(self.counts[state] for state in _WAITING)

    def entry(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self.folders.get(folder or "/", {}).get(name)

    def update(self, listing: Listing) -> None:
        known = self.folders.setdefault(listing.folder, {})
        for name in known.keys() - listing.files.keys():
            # It may have come since the listing was made.
            self.look(os.path.join(listing.folder, name))
        for name, status in listing.files.items():
            if status:
                self._observe(listing.folder, name, status)
            else:
                self._drop(listing.folder, name)
                known[name] = None

    def look(self, path: str) -> None:
        try:
            status = status_of(path)
        except OSError:
            return  # Reading it will fail too, and be reported and retried.
        if status:
            self._observe(*os.path.split(path), status)
        else:
            self._drop(*os.path.split(path))

    def drop_folder(self, folder: str) -> None:
        for name in list(self.folders[folder]):
            self._drop(folder, name)
        del self.folders[folder]

    def seconds_to_next(self) -> float:
        return self._queue[0][0] - self.clock() if self._queue else float("inf")

    def take(self) -> list[Entry]:
        """A file that is due, with all its relatives. Each that is TAKEN must be released."""
        while self._queue and self._queue[0][0] <= self.clock():
            queued_for, _, entry = heapq.heappop(self._queue)
            if queued_for != entry.queued_for:
                continue
            entry.queued_for = None
            if entry.state not in (State.SETTLING, State.RETRYING):
                continue
            relatives = self._relatives(entry)
            for relative in relatives:
                if relative.state is not State.FAILED:
                    self.look(relative.path)  # Shares send no events, so look once more.
            known = self.folders.get(entry.folder, {})
            relatives = [it for it in relatives if known.get(it.name) is it]
            if entry not in relatives:
                continue
            if (due_at := self._due_at(entry, relatives)) > self.clock():
                self._enqueue(entry, due_at)
                continue
            self.take_along(it.path for it in relatives if it.state in _TAKEN_WITH_A_RELATIVE)
            return relatives
        return []

    def take_along(self, paths: Iterable[str]) -> None:
        """Take files whatever their state, as when a changed photo needs its copied sidecar."""
        for path in paths:
            if path not in self._unreleased and (entry := self.entry(path)):
                self._set(entry, State.TAKEN)
                self._unreleased.add(path)

    def release(self, paths: Iterable[str], state: State, seconds: float = 0) -> None:
        """Hand taken files back. Those that are RETRYING are due again in `seconds`."""
        for path in paths:
            self._unreleased.discard(path)
            if (entry := self.entry(path)) and entry.state is State.TAKEN:
                self._set(entry, state)
                if state is State.RETRYING:
                    entry.due_at = self.clock() + seconds
                    self._enqueue(entry, entry.due_at)

    def is_unchanged(self, paths: Iterable[str]) -> bool:
        """Whether taken files are as they were, and no relative has come or changed since."""
        entries = [self.entry(path) for path in paths]
        if not all(entry and entry.state is State.TAKEN for entry in entries):
            return False
        relatives = self._relatives(entries[0]) if entries[0] else []
        return not any(relative.state is State.SETTLING for relative in relatives)

    def give_up_on_changing(self, seconds: float) -> list[str]:
        """Mark as FAILED the files that have kept changing for this long, and name them."""
        restless = [
            entry
            for entry, since in self._changing_since.items()
            if entry.changed_at - since >= seconds and entry.path not in self._unreleased
        ]
        for entry in restless:
            self._set(entry, State.FAILED)
        return [entry.path for entry in restless]

    def _relatives(self, entry: Entry) -> list[Entry]:
        known = self.folders.get(entry.folder, {})
        names = self._index.relatives(entry.folder, entry.name)
        return [relative for name in names if (relative := known[name])]

    def _due_at(self, entry: Entry, relatives: list[Entry]) -> float:
        if any(relative.path in self._unreleased for relative in relatives):
            return self.clock() + _RELATIVE_BUSY_SECONDS
        return max([entry.due_at, *(it.due_at for it in relatives if it.state is State.SETTLING)])

    def _observe(self, folder: str, name: str, status: os.stat_result) -> None:
        known, signature = self.folders.setdefault(folder, {}), Signature.of(status)
        if (entry := known.get(name)) and entry.signature.untouched(signature):
            return
        # Where ctime can be believed, the quiet before we first saw the file counts.
        quiet_seconds = time.time() - status.st_ctime if keeps_ctime(status.st_dev) else 0
        changed_at = self.clock() - max(0, quiet_seconds)
        if entry:
            self._set(entry, State.SETTLING)
            self._changing_since.setdefault(entry, self.clock())
            entry.signature, entry.changed_at, entry.attempts = signature, changed_at, 0
        else:
            entry = known[name] = Entry(folder, name, signature, changed_at)
            self.counts[entry.state] += 1
            self._index.add(folder, name)
        entry.due_at = max(self.clock(), changed_at + self.settle_seconds)
        self._enqueue(entry, entry.due_at)

    def _drop(self, folder: str, name: str) -> None:
        if entry := self.folders.get(folder, {}).pop(name, None):
            self.counts[entry.state] -= 1
            self.vanished.append(entry.path)
            self._index.remove(folder, name)
            self._changing_since.pop(entry, None)
            entry.queued_for = None

    def _set(self, entry: Entry, state: State) -> None:
        self.counts[entry.state] -= 1
        self.counts[state] += 1
        entry.state = state
        if state not in _WAITING:
            self._changing_since.pop(entry, None)

    def _enqueue(self, entry: Entry, due_at: float) -> None:
        """A file that changes often is queued once. Coming up early, it is queued again."""
        if entry.queued_for is None or due_at < entry.queued_for:
            entry.queued_for = due_at
            heapq.heappush(self._queue, (due_at, next(self._order), entry))
