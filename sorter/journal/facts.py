"""Small things that have to outlast a process, by name."""

from sorter.journal.database import Database
from sorter.journal.values import text


class Facts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str:
        """Empty if there is none."""
        return text(self._database.value("SELECT value FROM facts WHERE name = ?", name) or "")

    def set(self, name: str, value: str) -> None:
        """Does nothing in a journal that is only being read."""
        if self._database.writable and value != self.get(name):
            self._database.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)
