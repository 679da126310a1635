"""Questions about the shots that are filed."""

import os
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from sorter.journal.database import Database
from sorter.journal.records import FiledFile, FiledShot, ShotState
from sorter.journal.values import ROUTE, Text, route_from, text
from sorter.naming.names import parse
from sorter.system.signature import Signature

_WITH_FILES = "shots JOIN files ON files.shot = shots.id"
_SHOT = "shots.id, state, filed_at, destination, label, verdict, deviation, certainty, corrected_at"
_FILE = "path, origin, signature, was_there, rewrite"
_STATES = {state.value: state for state in ShotState}
_MAX_NAMESAKES = 32


def _file(path: Text, origin: Text, signature: str, was_there: int, rewrite: str) -> FiledFile:
    return FiledFile(text(path), text(origin), Signature.parse(signature), bool(was_there), rewrite)


def _shot(rows: Sequence[Sequence[Any]]) -> FiledShot:
    """From a row for each of its files, the photo's first: _SHOT, ROUTE and _FILE."""
    number, state, filed_at, destination, label, verdict, deviation, certainty = rows[0][:8]
    photo, *companions = (_file(*row[15:]) for row in rows)
    return FiledShot(
        *(number, _STATES.get(state) or ShotState(state), filed_at),
        destination=text(destination),
        label=text(label),
        verdict=text(verdict),
        deviation=deviation,
        certainty=certainty,
        is_corrected=rows[0][8] is not None,
        route=route_from(*rows[0][9:15]),
        photo=photo,
        companions=tuple(companions),
    )


class Shots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, number: int) -> FiledShot | None:
        """None unless the shot has been filed, and not taken back."""
        return next(iter(self._whole("shots.id = ?", number)), None)

    def filed_between(self, first: int, last: int) -> list[FiledShot]:
        """Those with such numbers. One query, so much quicker than `get` for each."""
        return self._whole("shots.id BETWEEN ? AND ? AND +state = 'filed'", first, last)

    def last_number(self) -> int:
        return self._database.value("SELECT max(id) FROM shots") or 0

    def _whole(self, condition: str, *values: object) -> list[FiledShot]:
        return self._database.gather(
            lambda rows: [_shot(list(same)) for _, same in groupby(rows, itemgetter(0))],
            f"SELECT {_SHOT}, {ROUTE}, {_FILE} FROM {_WITH_FILES} WHERE {condition}"
            " ORDER BY shots.id, is_photo DESC, files.id",
            *values,
        )

    def _where(self, sql: str, *values: object) -> list[FiledShot]:
        numbers = self._database.read(int, sql, *values)
        return [shot for number in numbers if (shot := self.get(number))]

    def holding(self, path: str) -> list[FiledShot]:
        """The shots that a filed file is part of, latest first."""
        return self._where(
            f"SELECT shot FROM {_WITH_FILES} WHERE path = ? AND state IN ('filed', 'covered')"
            " ORDER BY shot DESC",
            path,
        )

    def numbers_at(self, path: str) -> list[int]:
        """Of the shots with a file at or below a path. Failing those, of the ones from there."""
        inside = path.rstrip("/") + "/"
        beyond = inside[:-1] + "0"  # The character after the slash.
        # A path is stored as text or as bytes, and SQLite orders those apart.
        below = (
            "state IN ('filed', 'covered') AND ({0} BETWEEN CAST(? AS TEXT) AND CAST(? AS TEXT)"
            " OR {0} BETWEEN CAST(? AS BLOB) AND CAST(? AS BLOB)) AND {0} != ?"
        )

        def numbers(column: str) -> list[int]:
            sql = f"SELECT DISTINCT shot FROM {_WITH_FILES} WHERE {below.format(column)}"
            return self._database.read(int, sql, inside, beyond, inside, beyond, beyond)

        came_from = [it for it in self.namesakes(path) if path in (f.origin for f in it.files)]
        return (
            [shot.id for shot in self.holding(path)[:1]]
            or numbers("path")
            or [shot.id for shot in came_from[:1]]
            or numbers("family")
        )

    def namesakes(self, origin: str) -> list[FiledShot]:
        """The latest filed shots that a file in incoming might belong to by its name."""
        folder, _, basename = origin.rpartition("/")
        name = parse(basename)
        numbers = self._database.read(
            int,
            "SELECT shot FROM files WHERE family = ? ORDER BY id DESC LIMIT ?",
            *(f"{folder}/{name.key}", _MAX_NAMESAKES),
        )
        for column in ("family", "cut_family") if name.second_key else ():
            sql = f"SELECT shot FROM files WHERE {column} = ? ORDER BY id DESC LIMIT ?"
            numbers += self._database.read(int, sql, f"{folder}/{name.second_key}", _MAX_NAMESAKES)
        shots = map(self.get, sorted(set(numbers), reverse=True))
        return [shot for shot in shots if shot and shot.state is not ShotState.DISPLACED]

    def counts(self, *, in_place: bool = False) -> dict[str, dict[str, int]]:
        """How many photos each destination has under each label: all, or only those in place."""
        found: dict[str, dict[str, int]] = {}
        for destination, label, number in self._database.read(
            lambda place, label, number: (text(place), text(label), number),
            "SELECT destination, label, count(*) FROM shots WHERE state = 'filed'"
            f" {'AND is_in_place' if in_place else ''} GROUP BY 1, 2",
        ):
            found.setdefault(destination, {})[label] = number
        return found

    def any_came_from(self, folder: str, destination: str) -> bool:
        start = os.fsencode(folder.rstrip("/") + "/")
        return bool(
            self._database.value(
                f"SELECT 1 FROM {_WITH_FILES} WHERE destination = ?"
                " AND substr(CAST(origin AS BLOB), 1, ?) = ? LIMIT 1",
                *(destination, len(start), start),
            )
        )

    def layouts(self) -> dict[str, list[str]]:
        """For each destination, the layouts by which photos have ever been filed there."""
        found: dict[str, list[str]] = {}
        for destination, layout in self._database.read(
            lambda *row: map(text, row), "SELECT destination, layout FROM layouts"
        ):
            found.setdefault(destination, []).append(layout)
        return found

    def paths(self, destination: str) -> dict[str, int | None]:
        """Every filed file by its path, with its shot's number if it is the photo."""
        return dict(
            self._database.read(
                lambda path, shot: (text(path), shot),
                f"SELECT path, CASE WHEN is_photo THEN shot END FROM {_WITH_FILES}"
                " WHERE destination = ? AND state = 'filed'",
                destination,
            )
        )

    def sizes(self, destination: str) -> dict[int, int]:
        """The size that each filed photo had, by its shot's number."""
        return dict(
            self._database.read(
                lambda *row: row,
                f"SELECT shot, CAST(signature AS INTEGER) FROM {_WITH_FILES}"
                " WHERE destination = ? AND state = 'filed' AND is_photo",
                destination,
            )
        )

    def symlinked(self, destination: str) -> list[str]:
        """The originals that have a symlink in a destination."""
        return self._database.read(
            text,
            f"SELECT origin FROM {_WITH_FILES} WHERE destination = ? AND action = 'symlink'"
            " AND +state IN ('filed', 'covered') AND origin NOT IN ('', path)",
            destination,
        )

    def displaced(self, destination: str) -> list[FiledShot]:
        return self._where(
            "SELECT id FROM shots WHERE state = 'displaced' AND destination = ?", destination
        )

    def corrected(self) -> list[FiledShot]:
        """Those whose label is the user's word, oldest correction first."""
        return self._where(
            "SELECT id FROM shots WHERE state = 'filed' AND corrected_at IS NOT NULL"
            " ORDER BY corrected_at"
        )

    def is_correction_withdrawn(self, number: int, filed_at: float) -> bool:
        """Whether the shot is back under its verdict, or back in incoming."""
        return bool(
            self._database.value(
                "SELECT 1 FROM shots WHERE id = ? AND filed_at = ?"
                " AND (corrected_at IS NULL OR state = 'undone')",
                *(number, filed_at),
            )
        )
