"""Moves: intended, concluded, and taken back."""

import json
import secrets
import time
import zlib
from collections.abc import Iterable
from typing import Any

from sorter.journal.analyses import Analyses
from sorter.journal.analysis import Analysis
from sorter.journal.database import Database
from sorter.journal.plans import Earlier, Move, Purpose, Rewrite, Step, StepAction
from sorter.journal.records import Route
from sorter.journal.shots import Shots
from sorter.journal.values import Text, route_values, text
from sorter.system.signature import Signature

UNDOABLE = "purpose IN ('sort', 'follow', 'correct', 'resort')"
NOT_UNDONE = f"state IN ('done', 'skipped') AND {UNDOABLE}"
_IN_FORCE = f"state IN ('done', 'skipped') AND ({UNDOABLE} OR purpose = 'update')"


def _step(
    action: StepAction,
    source: Text,
    target: Text,
    signature: str,
    duplicate: int,
    token: str,
    old_link: Text,
    is_outdated: int,
) -> Step:
    return Step(
        *(action, text(source), text(target), Signature.parse(signature), bool(duplicate)),
        *(token, text(old_link), bool(is_outdated)),
    )


def _route(values: list[Any]) -> Route:
    route = Route(*values)
    return route._replace(only=tuple(route.only))


def _move(
    number: int,
    shot: int,
    purpose: str,
    label: Text,
    undoes: int | None,
    destination: Text,
    is_corrected: int,
    route: str | None,
) -> Move:
    return Move(
        *(Purpose(purpose), [], text(label), shot, text(destination)),
        route=_route(json.loads(route)) if route else None,
        is_corrected=bool(is_corrected),
        undoes=undoes,
        id=number,
    )


def _earlier(stored: str) -> Earlier:
    label, is_corrected, was_in_place, route = json.loads(stored)
    return Earlier(label, is_corrected, was_in_place, _route(route))


def _rewrite(keyword: Text, *contents: bytes | None) -> Rewrite:
    return Rewrite(text(keyword), *(it and zlib.decompress(it) for it in contents))


class Moves:
    def __init__(self, database: Database) -> None:
        self._database = database

    def intend(self, move: Move, batch: int) -> None:
        """Enter a move, and its shot if that is new. Both get their numbers."""
        route = earlier = None
        if not move.shot and move.analysis and move.route:
            move.shot = self._new_shot(move, move.analysis, move.route)
        elif move.route:
            route = json.dumps(move.route)
        is_refiled = move.purpose in (Purpose.CORRECT, Purpose.RESORT)
        if is_refiled and (it := Shots(self._database).get(move.shot)):
            earlier = json.dumps(Earlier(it.label, it.is_corrected, it.is_in_place, it.route))
        move.id = self._database.run(
            "INSERT INTO moves VALUES (NULL, ?, 'planned', ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(move.shot, move.purpose.value, batch, time.time(), move.label, move.undoes),
            *(len(move.changes), int(move.is_corrected), route, earlier),
        )
        for position, step in enumerate(move.steps):
            self._add_step(move.id, position, step)

    def _new_shot(self, move: Move, analysis: Analysis, route: Route) -> int:
        shot = self._database.run(
            "INSERT INTO shots VALUES"
            " (NULL, 'planned', ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, 0)",
            *(time.time(), move.destination, move.label),
            *(analysis.verdict, analysis.deviation, analysis.certainty, *route_values(route)),
        )
        Analyses(self._database).add(shot, analysis)
        return shot

    def _add_step(self, move: int, position: int, step: Step) -> None:
        step.token = secrets.token_hex(8)
        self._database.run(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(move, position, step.action, step.source, step.target, str(step.signature)),
            *(int(step.duplicate), step.token, step.old_link, int(step.is_outdated)),
        )
        if step.rewrite:
            contents = (it and zlib.compress(it) for it in step.rewrite[1:])
            self._database.run(
                "INSERT INTO rewrites VALUES (?, ?, ?, ?, ?)",
                *(step.token, step.rewrite.keyword, *contents),
            )

    def note_layout(self, destination: str, layout: str) -> None:
        self._database.run("INSERT OR IGNORE INTO layouts VALUES (?, ?)", destination, layout)

    def mark_done(self, move: Move) -> None:
        self._database.run("UPDATE moves SET state = 'done' WHERE id = ?", move.id)

    def abandon(self, move: Move) -> None:
        """Forget a move of which nothing came."""
        run = self._database.run
        run("DELETE FROM moves WHERE id = ?", move.id)
        run("DELETE FROM steps WHERE move = ?", move.id)
        for step in (step for step in move.steps if step.rewrite):
            run("DELETE FROM rewrites WHERE token = ?", step.token)
        if self._database.value("SELECT state = 'planned' FROM shots WHERE id = ?", move.shot):
            run("DELETE FROM shots WHERE id = ?", move.shot)
            run("DELETE FROM analyses WHERE shot = ?", move.shot)

    def mark_undone(self, shot: int, first_move: int) -> None:
        self._mark("undone", shot, first_move)

    def mark_skipped(self, shot: int, first_move: int) -> None:
        self._mark("skipped", shot, first_move)

    def _mark(self, state: str, shot: int, first_move: int) -> None:
        self._database.run(
            f"UPDATE moves SET state = ? WHERE shot = ? AND id >= ? AND {_IN_FORCE}",
            *(state, shot, first_move),
        )

    def unfinished_numbers(self) -> list[int]:
        return self._database.read(int, "SELECT id FROM moves WHERE state = 'planned' ORDER BY id")

    def unfinished(self) -> list[Move]:
        return self.get(self.unfinished_numbers())

    def get(self, numbers: Iterable[int]) -> list[Move]:
        moves = [move for number in numbers for move in self._where("moves.id = ?", number)]
        for move in moves:
            if move.purpose is Purpose.SORT:
                move.analysis = Analyses(self._database).get(move.shot)
        return moves

    def history(self, shot: int) -> list[Move]:
        """The moves that brought a shot to where it is, oldest first."""
        return self._where(f"shot = ? AND moves.{_IN_FORCE} ORDER BY moves.id", shot)

    def paths_of(self, shot: int) -> set[str]:
        """All that the shot's moves have named."""
        rows = self._database.read(
            lambda *paths: paths,
            "SELECT source, target FROM moves JOIN steps ON move = id WHERE shot = ?",
            shot,
        )
        return {text(path) for paths in rows for path in paths}

    def keyword_before(self, move: Move) -> str:
        """The keyword that the shot had been given by its moves before this one."""
        keyword = self._database.value(
            "SELECT keyword FROM moves JOIN steps ON move = id JOIN rewrites USING (token)"
            f" WHERE shot = ? AND id < ? AND {_IN_FORCE} ORDER BY id DESC, keyword DESC LIMIT 1",
            *(move.shot, move.id),
        )
        return text(keyword or "")

    def earlier(self, move: int) -> Earlier:
        return self._database.read(_earlier, "SELECT earlier FROM moves WHERE id = ?", move)[0]

    def rewrite(self, token: str) -> Rewrite | None:
        sql = "SELECT keyword, previous, untagged, content FROM rewrites WHERE token = ?"
        return next(iter(self._database.read(_rewrite, sql, token)), None)

    def _where(self, condition: str, *values: object) -> list[Move]:
        moves = self._database.read(
            _move,
            "SELECT moves.id, shot, purpose, moves.label, undoes, destination, is_corrected, route"
            f" FROM moves JOIN shots ON shots.id = shot WHERE {condition}",
            *values,
        )
        for move in moves:
            move.steps = self._database.read(
                _step,
                "SELECT action, source, target, signature, duplicate, token, old_link, is_outdated"
                " FROM steps WHERE move = ? ORDER BY position",
                move.id,
            )
            for step in (step for step in move.steps if step.action == "tag"):
                step.rewrite = self.rewrite(step.token)
        return [move for move in moves if move.steps]
