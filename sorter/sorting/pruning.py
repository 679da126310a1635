"""Removes the symlinks whose originals have been deleted."""

import os

from sorter.filing.applier import Applier
from sorter.filing.drags import Drags
from sorter.filing.filer import MAX_MOVES
from sorter.intake.intake import Intake
from sorter.journal.disks import Disks
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose, Step
from sorter.journal.records import ShotState
from sorter.sorting.places import Places
from sorter.system.errors import DiskAwayError
from sorter.system.signature import signature_of

# An original may only have been renamed, so its link waits a moment, and while there is other work.
_SHORTEST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 1, 10


class Pruner:
    def __init__(self, journal: Journal, places: Places, intake: Intake, applier: Applier) -> None:
        self._journal, self._places, self._applier = journal, places, applier
        self._intake, self._backlog = intake, intake.backlog
        self._drags = Drags(journal, places.labels)
        self._is_wanted = places.route("", None).action == "symlink"
        self._must_look_at_all = self._is_wanted
        self._vanished: list[str] = []
        self._since = self.due_at = self._backlog.clock()

    @property
    def has_work(self) -> bool:
        return self._must_look_at_all or bool(self._vanished)

    def step(self, *, is_quiet: bool, expects_more: bool) -> list[Move]:
        """Returns the moves that it has made."""
        vanished, self._backlog.vanished = self._backlog.vanished, []
        is_first_to_vanish = bool(vanished) and not self._vanished
        if is_first_to_vanish or not self.has_work:
            self._since = self._backlog.clock()
        self._vanished += vanished if self._is_wanted else []
        shortest = _SHORTEST_WAIT_SECONDS if expects_more else 0
        self.due_at = self._since + (shortest if is_quiet else _LONGEST_WAIT_SECONDS)
        is_due = self.has_work and self._backlog.clock() >= self.due_at
        if not is_due or not self._intake.scanned_once:
            return []
        present = [root for root in self._places.incoming.roots if self._is_present(root)]
        if self._must_look_at_all:
            originals = self._journal.shots.symlinked(self._places.destination)
            self._vanished += (it for it in originals if not self._backlog.entry(it))
            self._must_look_at_all = False
        with self._applier.locked():
            disks = self._journal.disks()
            moves = [
                move
                for path in dict.fromkeys(self._vanished[-MAX_MOVES:])
                if self._places.incoming.root_of(path) in present and _is_deleted(path, disks)
                for move in self._moves_for(path)
            ]
            self._applier.apply(moves)
        del self._vanished[-MAX_MOVES:]
        return moves

    def _is_present(self, root: str) -> bool:
        """An empty folder that is not the one we knew stands in for a disk that is away."""
        name = f"inode of {root}"
        try:
            inode = str(os.stat(root).st_ino)
            with os.scandir(root) as entries:
                is_empty = next(entries, None) is None
        except OSError:
            return False
        if not is_empty:
            self._journal.facts.set(name, inode)
        return not is_empty or self._journal.facts.get(name) == inode

    def note_roots(self) -> None:
        """Call it when symlinks have been made."""
        for root in self._places.incoming.roots if self._is_wanted else ():
            self._is_present(root)

    def _moves_for(self, original: str) -> list[Move]:
        moves = []
        for record in self._journal.shots.namesakes(original):
            if not record.has_symlink:
                continue
            for file in (file for file in record.files if file.origin == original):
                is_photo = file is record.photo
                if is_photo and record.state is ShotState.GONE:
                    continue
                drag = self._drags.find(record) if is_photo else None
                link = drag.path if drag else file.path
                # An editor may have put a real file there, or a dry run have planned its rename.
                if signature_of(link) or self._applier.planner.is_promised(link):
                    continue
                step = Step("stay", original, original, file.signature, old_link=link)
                moves.append(
                    Move(Purpose.PRUNE, [step], record.label, record.id, record.destination)
                )
        return moves


def _is_deleted(path: str, disks: Disks) -> bool:
    """Not if it only cannot be reached."""
    try:
        disks.require(os.path.dirname(path))
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, DiskAwayError):
        pass
    return False
