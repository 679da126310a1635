"""Why files are still in incoming."""

import os

from sorter.journal.database import Database
from sorter.journal.records import Note, Reason
from sorter.journal.values import identity
from sorter.system.signature import Signature, signature_of

_MAX_ALIKE = 8


def _note(reason: str, detail: str | bytes, signature: str, checksum: int | None) -> Note:
    return Note(Reason(reason), os.fsdecode(detail), Signature.parse(signature), checksum)


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def write(self, path: str, note: Note) -> None:
        may_be_renamed = note.is_of_original or note.reason is Reason.GONE
        self._database.run(
            "INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)",
            *(path, note.reason, note.detail, str(note.signature), note.checksum),
            identity(note.signature) if may_be_renamed else None,
        )

    def latest(self, path: str) -> Note | None:
        """The note on a path, though the file there may have changed since."""
        notes = self._database.read(
            _note, "SELECT reason, detail, signature, checksum FROM notes WHERE path = ?", path
        )
        return notes[0] if notes else None

    def forget(self, path: str) -> None:
        self._database.run("DELETE FROM notes WHERE path = ?", path)

    def rename(self, old_path: str, path: str) -> None:
        self._database.run("UPDATE OR REPLACE notes SET path = ? WHERE path = ?", path, old_path)

    def originals_like(self, signature: Signature) -> dict[str, Note]:
        """By path, some that had this size and mtime. Any with this inode too come first."""
        start, order = f"{signature.size} {signature.mtime_ns}", f"LIMIT {_MAX_ALIKE}"
        alike = self._where(f"identity BETWEEN ? AND ? {order}", f"{start} ", f"{start}!")
        return alike and self._where(f"identity = ? {order}", identity(signature)) | alike

    def _where(self, condition: str, *values: object) -> dict[str, Note]:
        return dict(
            self._database.read(
                lambda path, *rest: (os.fsdecode(path), _note(*rest)),
                f"SELECT path, reason, detail, signature, checksum FROM notes WHERE {condition}",
                *values,
            )
        )

    def failures(self, limit: int) -> dict[str, Note]:
        """The files that failed and are still there, unchanged."""
        found: dict[str, Note] = {}
        for path, note in self._where("reason IN ('failed', 'retrying', 'unjudged')").items():
            now = signature_of(path) if os.path.exists(path) else None
            if now and note.signature.untouched(now):
                found[path] = note
                if len(found) == limit:
                    break
        return found
