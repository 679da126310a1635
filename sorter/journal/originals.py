"""What each original was like when it was filed, so that it is known again under any name."""

from collections.abc import Iterator

from sorter.journal.database import Database
from sorter.journal.records import Original
from sorter.journal.values import Text, identity, text
from sorter.system.signature import Signature

_MAX_ALIKE = 8


def _original(path: Text, stored: str, checksum: int | None) -> tuple[str, Original]:
    size, mtime_ns, inode = map(int, stored.split())
    return text(path), Original(Signature(size, mtime_ns, 0, inode), checksum)


class Originals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set(self, shot: int, path: str, original: Original) -> None:
        self._database.run(
            "UPDATE files SET original = ?, checksum = ? WHERE shot = ? AND origin = ?",
            *(identity(original.signature), original.checksum, shot, path),
        )

    def of(self, shot: int) -> dict[str, Original]:
        """By path."""
        sql = "SELECT origin, original, checksum FROM files WHERE shot = ? AND original IS NOT NULL"
        return dict(self._database.read(_original, sql, shot))

    def photos_like(self, signature: Signature) -> Iterator[tuple[int, str, Original]]:
        """Some that had this size, with shot and path. Any with this mtime and inode come first."""

        def starting(start: str) -> list[tuple[int, str, Original]]:
            return self._database.read(
                lambda shot, *rest: (shot, *_original(*rest)),
                "SELECT shot, origin, original, checksum FROM files"
                " WHERE is_photo AND original BETWEEN ? AND ? LIMIT ?",
                *(start, f"{start}~", _MAX_ALIKE),
            )

        size, mtime_ns, _, inode = signature
        by_size = starting(f"{size} ")
        if len(by_size) > 1:
            yield from starting(f"{size} {mtime_ns} {inode}")
            yield from starting(f"{size} {mtime_ns} ")
        yield from by_size
