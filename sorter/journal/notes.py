"""Why files are still in incoming."""

import os

from sorter.journal.database import Database
from sorter.journal.records import Note, Reason
from sorter.journal.values import Text, identity, text
from sorter.system.signature import Signature, signature_of


def _note(reason: str, detail: Text, signature: str, checksum: int | None) -> Note:
    return Note(Reason(reason), text(detail), Signature.parse(signature), checksum)


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def write(self, path: str, note: Note) -> None:
        self._database.run(
            "INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)",
            *(path, note.reason, note.detail, str(note.signature), note.checksum),
            identity(note.signature) if note.reason is Reason.UNDONE else None,
        )

    def latest(self, path: str) -> Note | None:
        """The note on a path, though the file there may have changed since."""
        notes = self._database.read(
            _note, "SELECT reason, detail, signature, checksum FROM notes WHERE path = ?", path
        )
        return notes[0] if notes else None

    def forget(self, path: str) -> None:
        self._database.run("DELETE FROM notes WHERE path = ?", path)

    def undone_as(self, signature: Signature) -> Note | None:
        """The note that `undo` left on this very file, under whatever path."""
        return next(iter(self._where("identity = ? LIMIT 1", identity(signature)).values()), None)

    def _where(self, condition: str, *values: object) -> dict[str, Note]:
        return dict(
            self._database.read(
                lambda path, *rest: (text(path), _note(*rest)),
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
