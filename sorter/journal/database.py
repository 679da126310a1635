"""The journal's SQLite file: opening it, and surviving its damage or loss."""

import contextlib
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from sorter.journal.migrations import has_sound_schema, migrate
from sorter.journal.schema import VERSION
from sorter.journal.values import stored
from sorter.system.errors import StateError
from sorter.system.locks import filing_lock

Record = TypeVar("Record")

# Writers take turns by the filing lock, so SQLite's own lock is only ever held for an instant.
_BUSY_SECONDS = 3
_ERRORS = (sqlite3.Error, OSError, ValueError, TypeError, zlib.error)
_DAMAGE = {
    *(sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB),
    *(sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH),
}


class JournalDamagedError(StateError):
    """The journal was found damaged. If it could be, it has been set aside: try again."""


def despite_damage(work: Callable[[], Record]) -> Record:
    """Do some work that can be begun again, if the journal has to be replaced part way."""
    with contextlib.suppress(JournalDamagedError):
        return work()
    return work()


def _warn(message: str) -> None:
    print(f"sorter: {message}", file=sys.stderr)


class Database:
    def __init__(
        self,
        state: Path,
        *,
        writable: bool = True,
        on_damage: Callable[[str], None] = _warn,
        on_wait: Callable[[str], None] = _warn,
    ) -> None:
        self.state, self.path, self.writable = state, state / "journal.sqlite", writable
        self._on_damage, self._on_wait = on_damage, on_wait
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._is_locked = False

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def run(self, sql: str, *values: object) -> int:
        """Change something. Returns the number of the row, if one was inserted."""
        return self._attempt(lambda it: it.execute(sql, stored(values)).lastrowid or 0)

    def read(self, record: Callable[..., Record], sql: str, *values: object) -> list[Record]:
        """Each row's values, passed to `record`. Paths may come as bytes."""
        return self._attempt(lambda it: [record(*row) for row in it.execute(sql, stored(values))])

    def gather(
        self, collect: Callable[[Iterable[Any]], Record], sql: str, *values: object
    ) -> Record:
        """What `collect` makes of all the rows."""
        return self._attempt(lambda it: collect(it.execute(sql, stored(values))))

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.read(lambda value: value, sql, *values)), None)

    def require_sound(self) -> None:
        """Read the whole file. Raises JournalDamagedError if a run would stumble over it."""
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise JournalDamagedError(f"the journal {self.path} is damaged")
        if os.access(self.path, os.W_OK):  # Some damage to the header stops only writers.
            with self.locked():
                self.run("DELETE FROM mounts WHERE point IS NULL")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The sole right to move files."""
        if self._is_locked:
            yield
            return
        with filing_lock(self.state, self._on_wait):
            # An open connection would go on writing into a deleted file.
            if not self.path.exists() or self.path.stat().st_ino != self._inode:
                self.close()
            self._is_locked = True
            try:
                yield
            finally:
                self._is_locked = False

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            self.close()
            raise
        self.run("COMMIT")

    def _attempt(self, work: Callable[[sqlite3.Connection], Record]) -> Record:
        # Until something has been read, a journal that is damaged can be replaced unnoticed.
        connection = self._connection or despite_damage(self._begin)
        try:
            return work(connection)
        except _ERRORS as error:
            raise self._explained(error) from error

    def _begin(self) -> sqlite3.Connection:
        try:
            self._connection = self._connect()
        except _ERRORS as error:
            raise self._explained(error) from error
        return self._connection

    def _explained(self, error: Exception) -> StateError:
        """The error for the user. A journal that is damaged is set aside on the way."""
        self.close()
        if not self._is_damage(error):
            return StateError(f"cannot use the journal {self.path}: {error}")
        if self.writable:
            self._set_aside()
        return JournalDamagedError(
            f"the journal {self.path} is damaged. No photo is affected,"
            " and sorting goes on with a new one"
        )

    def _is_damage(self, error: Exception) -> bool:
        if not isinstance(error, sqlite3.Error | OSError):
            return True  # A value is not what was written.
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_READONLY:  # Either the permissions say so, or a damaged header.
            files = [self.state, *self.state.glob(f"{self.path.name}*")]
            return all(os.access(file, os.W_OK) for file in files)
        unreadable = ("unsupported file format", "Could not decode")
        return code & 0xFF in _DAMAGE or str(error).startswith(unreadable)

    def _connect(self) -> sqlite3.Connection:
        if self.writable:
            self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = _open(self.path if self.writable or self.path.exists() else ":memory:")
        try:
            if self._checked_version(connection) != VERSION:
                if not self.writable:  # Only a command that writes may change the file.
                    with contextlib.closing(connection) as original:
                        original.backup(connection := _open(":memory:"))
                with self.locked() if self.writable else contextlib.nullcontext():
                    self._upgrade(connection)
            if self.writable:
                self._inode = self.path.stat().st_ino
        except BaseException:
            connection.close()
            raise
        return connection

    def _checked_version(self, connection: sqlite3.Connection) -> int:
        connection.execute("SAVEPOINT checking")  # Both reads must see the same format.
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise StateError(f"{self.path} has format version {version}: upgrade sorter")
        if not has_sound_schema(connection, version):
            raise ValueError("the tables are not those of its format")
        connection.execute("RELEASE checking")
        return version

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        if (version := self._checked_version(connection)) != VERSION:  # Another may have done it.
            migrate(connection, version)
        connection.execute("COMMIT")

    def _set_aside(self) -> None:
        aside = self.path.with_name(f"journal-damaged-{time.time_ns()}.sqlite")
        try:
            for end in ("-wal", "-shm", ""):
                with contextlib.suppress(FileNotFoundError):
                    os.rename(f"{self.path}{end}", f"{aside}{end}")
        except OSError as error:
            raise StateError(f"the journal {self.path} is damaged: {error.strerror}") from error
        self._on_damage(f"the journal was damaged, so a new one begins; the old one is {aside}")


def _open(place: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(place, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY")
    return connection
