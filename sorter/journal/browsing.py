"""Questions that the review page asks, mostly about all filed shots at once."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from sorter.journal.database import Database
from sorter.journal.values import text

DateKind = Literal["taken", "filed"]

_DAY = {
    "taken": "nullif(date, '')",
    "filed": "date(julianday('1970-01-01') + filed_at / 86400, 'localtime')",
}


class Period(NamedTuple):
    """Days such as 2019-03-01, both included. An empty one leaves that end open."""

    kind: DateKind = "taken"
    since: str = ""
    until: str = ""


class Outline(NamedTuple):
    """As much of a filed shot as it takes to filter and count it."""

    id: int
    label: str
    deviation: float
    is_corrected: bool
    folder: str


class PhotoPaths(NamedTuple):
    shot: int
    path: str
    origin: str


def _outlines(rows: Iterable[Any]) -> list[Outline]:
    return [
        Outline(number, text(label), deviation, corrected_at is not None, text(folder))
        for number, label, deviation, corrected_at, folder in rows
    ]


class Browsing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def most_doubtful(self, period: Period) -> list[Outline]:
        """All filed shots of a period, the most doubtful first. Undated ones are in no period."""
        condition, values = "state = 'filed'", []
        if period.since or period.until:
            condition += f" AND {_DAY[period.kind]} BETWEEN ? AND ?"
            values = [period.since, period.until or "9999-12-31"]
        return self._database.gather(
            _outlines,
            "SELECT id, label, deviation, corrected_at, folder FROM shots"
            f" WHERE {condition} ORDER BY certainty, id",
            *values,
        )

    def folders(self) -> list[str]:
        """The subfolders of incoming that filed shots came from."""
        sql = "SELECT DISTINCT folder FROM shots WHERE +state = 'filed' AND folder != ''"
        return self._database.read(text, sql)

    def photo_paths(self, shots: Sequence[int]) -> list[PhotoPaths]:
        """For at most 999 shots, which is as many values as SQLite 3.31 takes."""
        return self._database.read(
            lambda shot, path, origin: PhotoPaths(shot, text(path), text(origin)),
            "SELECT shot, path, origin FROM files"
            f" WHERE is_photo AND shot IN ({', '.join('?' * len(shots))})",
            *shots,
        )

    def last_move(self) -> int:
        """Rises whenever any command files, corrects or undoes anything."""
        sql = "SELECT id FROM moves WHERE state != 'planned' ORDER BY id DESC LIMIT 1"
        return self._database.value(sql) or 0
