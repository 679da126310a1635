"""Batches: the moves that `undo` takes back together."""

from sorter.journal.database import Database
from sorter.journal.moves import NOT_UNDONE, UNDOABLE
from sorter.journal.plans import Batch, Purpose, Undoable
from sorter.journal.values import text

# A batch in which every photo stayed where it was is not worth an undo, unless the user made it.
_WORTH_UNDOING = "(changes OR purpose = 'correct')"


class Batches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def new(self) -> int:
        return int(self._database.value("SELECT coalesce(max(batch), 0) + 1 FROM moves"))

    def last(self) -> int:
        """The latest that undo has not yet tried, or 0."""
        sql = f"SELECT batch FROM moves WHERE state = 'done' AND {UNDOABLE} AND {_WORTH_UNDOING}"
        return self._database.value(f"{sql} ORDER BY batch DESC LIMIT 1") or 0

    def of(self, move: int) -> int:
        return self._database.value("SELECT batch FROM moves WHERE id = ?", move) or 0

    def began_at(self, batch: int) -> float | None:
        sql = "SELECT at FROM moves WHERE batch = ? ORDER BY id LIMIT 1"
        began_at: float | None = self._database.value(sql, batch)
        return began_at

    def skipped(self, after: int) -> list[int]:
        """Those that undo could not wholly take back, latest first."""
        return self._database.read(
            int,
            "SELECT DISTINCT batch FROM moves WHERE batch > ? AND state = 'skipped'"
            " ORDER BY batch DESC",
            after,
        )

    def summaries(self, first: int = 1) -> list[Batch]:
        """What is left to undo of each batch from `first` on, latest first."""
        rows = self._database.read(
            lambda *row: row,
            "SELECT batch, max(at), max(purpose), count(DISTINCT shot), sum(changes), max(id),"
            f" min(state) = 'skipped' FROM moves WHERE batch >= ? AND {NOT_UNDONE}"
            f" AND {_WORTH_UNDOING} GROUP BY batch ORDER BY batch DESC",
            first,
        )
        return [
            Batch(number, at, Purpose(purpose), photos, files, self._target(move), bool(skipped))
            for number, at, purpose, photos, files, move, skipped in rows
        ]

    def _target(self, move: int) -> str:
        sql = "SELECT target FROM steps WHERE move = ? AND NOT is_outdated ORDER BY position"
        return text(self._database.value(f"{sql} LIMIT 1", move) or "")

    def undoable_in(self, batch: int) -> list[Undoable]:
        return self._undoable("batch = ?", batch)

    def undoable_since(self, when: float) -> list[Undoable]:
        return self._undoable("at >= ?", when)

    def last_undoable_of(self, shot: int) -> list[Undoable]:
        """The shot's part in the latest batch that has one."""
        sql = f"SELECT batch FROM moves WHERE shot = ? AND {NOT_UNDONE} ORDER BY id DESC LIMIT 1"
        return self._undoable("shot = ? AND +batch = ?", shot, self._database.value(sql, shot))

    def _undoable(self, condition: str, *values: object) -> list[Undoable]:
        """Latest first."""
        return self._database.read(
            lambda shot, first_move, unsorts: Undoable(shot, first_move, bool(unsorts)),
            "SELECT shot, min(id), max(purpose IN ('sort', 'follow')) FROM moves"
            f" WHERE {condition} AND {NOT_UNDONE} GROUP BY +shot ORDER BY max(id) DESC",
            *values,
        )
