"""Keeps the record of where each shot's files stand. Call it inside a transaction."""

import time

from sorter.journal.database import Database
from sorter.journal.records import FiledFile, Route, ShotState
from sorter.journal.values import ROUTE, families, route_values, text

_STANDING = "(SELECT state FROM shots WHERE id = shot) IN ('filed', 'covered')"


class Placing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, shot: int, file: FiledFile, *, is_photo: bool = False) -> None:
        self._make_room(shot, file)
        self._insert(shot, file, is_photo)

    def replace_photo(self, shot: int, file: FiledFile) -> None:
        """Its earlier file, if that is on record under another name, becomes a companion."""
        self._database.run("UPDATE files SET is_photo = 0 WHERE shot = ?", shot)
        self.add(shot, file, is_photo=True)

    def relocate(self, shot: int, old_path: str, file: FiledFile, *, alone: bool = False) -> None:
        """Note a file's new place. The shots that share it go along, unless it goes `alone`.

        It keeps its origin and its last rewrite, unless `file` has new ones.
        """
        rows = self._database.read(
            int,
            f"SELECT id FROM files WHERE path = ? AND (shot = ? OR NOT ? AND {_STANDING} AND EXISTS"
            " (SELECT 1 FROM shots WHERE id IN (shot, ?) AND state = 'covered'))",
            *(old_path, shot, alone, shot),
        )
        if not rows:
            self.add(shot, file)
        elif file.path != old_path:
            self._make_room(shot, file)
        for row in rows:
            self._database.run(
                "UPDATE files SET path = ?, signature = ?,"
                " rewrite = coalesce(nullif(?, ''), rewrite),"
                " was_there = CASE WHEN shot = ? THEN ? ELSE was_there END WHERE id = ?",
                *(file.path, str(file.signature), file.rewrite, shot, file.was_there, row),
            )
        if file.origin:
            self._set_origin(file.origin, "shot = ? AND path = ?", shot, file.path)
        if alone:
            self._uncover(shot, old_path)

    def rename_originals(self, shot: int, renamed: dict[str, str]) -> None:
        """`renamed` has the new paths by the old. One file may take another's name."""
        rows = self._database.read(
            lambda row, origin: (row, text(origin)),
            "SELECT id, origin FROM files WHERE shot = ?",
            shot,
        )
        for row, origin in (it for it in rows if it[1] in renamed):
            sql = "UPDATE files SET path = ? WHERE id = ? AND origin = path"
            self._database.run(sql, renamed[origin], row)
            self._set_origin(renamed[origin], "id = ?", row)

    def _set_origin(self, origin: str, condition: str, *values: object) -> None:
        self._database.run(
            f"UPDATE files SET origin = ?, family = ?, cut_family = ? WHERE {condition}",
            *(origin, *families(origin), *values),
        )

    def remove(self, shot: int, path: str) -> None:
        self._database.run("DELETE FROM files WHERE shot = ? AND path = ?", shot, path)
        self._uncover(shot, path)

    def file_under(self, shot: int, label: str, *, is_corrected: bool) -> None:
        self._database.run(
            "UPDATE shots SET state = 'filed', label = ?, corrected_at = CASE WHEN NOT ? THEN NULL"
            " WHEN label = ? THEN coalesce(corrected_at, ?) ELSE ? END, is_in_place = EXISTS"
            " (SELECT 1 FROM files WHERE shot = shots.id AND is_photo AND path = origin)"
            " WHERE id = ?",
            *(label, is_corrected, label, time.time(), time.time(), shot),
        )

    def cover_twins(self, shot: int) -> None:
        """Have a shot stand for all others that share its entry. They take its label."""
        self._database.run(
            "UPDATE shots SET state = 'covered', (label, corrected_at) = (SELECT label,"
            " CASE WHEN label = shots.label THEN shots.corrected_at ELSE corrected_at END"
            " FROM shots it WHERE id = ?)"
            " WHERE +state IN ('filed', 'covered') AND id IN (SELECT twin.shot FROM files own"
            " JOIN files twin ON twin.path = own.path AND twin.shot != own.shot"
            " WHERE own.shot = ? AND own.is_photo AND twin.is_photo AND own.path != own.origin"
            " AND CAST(own.signature AS INTEGER) = CAST(twin.signature AS INTEGER))",
            *(shot, shot),
        )

    def reroute(self, shot: int, route: Route) -> None:
        self._database.run(
            f"UPDATE shots SET ({ROUTE}) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
            *(*route_values(route), shot),
        )

    def mark(self, shot: int, state: ShotState) -> None:
        self._database.run("UPDATE shots SET state = ? WHERE id = ?", state.value, shot)

    def clear(self, shot: int) -> None:
        """Forget all of a shot's files."""
        self._database.run("DELETE FROM files WHERE shot = ?", shot)

    def unfile(self, shot: int) -> None:
        self.mark(shot, ShotState.UNDONE)
        self.clear(shot)
        self._database.run("DELETE FROM analyses WHERE shot = ?", shot)

    def _insert(self, shot: int, file: FiledFile, is_photo: bool) -> None:
        self._database.run(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
            *(shot, int(is_photo), file.path, file.origin, str(file.signature)),
            *(int(file.was_there), file.rewrite, *families(file.origin)),
        )

    def _make_room(self, shot: int, file: FiledFile) -> None:
        """Deal with what was on record at the file's path."""
        for row, other, is_photo in self._database.read(
            lambda *values: values,
            f"SELECT id, shot, is_photo FROM files WHERE path = ? AND {_STANDING}",
            file.path,
        ):
            if is_photo and other != shot:
                self.mark(other, ShotState.COVERED if file.was_there else ShotState.DISPLACED)
            elif not is_photo and (other == shot or not file.was_there):
                self._database.run("DELETE FROM files WHERE id = ?", row)

    def _uncover(self, leaving: int, path: str) -> None:
        """A shot has left a file behind. The latest that it covered there has it again."""
        beneath = self._database.read(
            lambda *values: values,
            "SELECT shot, state, verdict FROM files JOIN shots ON shots.id = shot"
            " WHERE path = ? AND is_photo AND state IN ('filed', 'covered')"
            " ORDER BY state = 'filed' DESC, shot DESC LIMIT 1",
            path,
        )
        if beneath and beneath[0][1] == "covered":
            label = self._database.value("SELECT label FROM shots WHERE id = ?", leaving)
            self.file_under(beneath[0][0], label, is_corrected=label != beneath[0][2])
