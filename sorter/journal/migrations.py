"""Brings a journal of an earlier format to today's. The caller holds one transaction around it."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from sorter.journal import schema
from sorter.journal.plans import Earlier
from sorter.journal.records import Action, Route
from sorter.journal.values import families, identity, stored
from sorter.system.signature import Signature

_COLUMNS = {
    1: {
        "files": "id photo state filed_at origin family destination path suffix signature label"
        " verdict deviation certainty corrected_at",
        "moves": "id file state kind batch at action source target signature duplicate token label"
        " undoes",
        "notes": "path family signature reason detail",
        "mounts": "point",
    },
    2: {
        "shots": "id state filed_at destination label verdict deviation certainty corrected_at",
        "analyses": "shot taken_at model embedding_kind embedding",
        "files": "id shot is_photo path origin signature was_there family cut_family",
        "moves": "id shot state purpose batch at label undoes",
        "steps": "move position action source target signature duplicate token",
        "notes": "path reason detail signature checksum",
        "mounts": "point",
    },
}
# The keys of format 2, which the next migration joins by.
_FORMAT_2_TYPES = {"id": "INTEGER PRIMARY KEY", "shot": "INTEGER", "move": "INTEGER"}

# Format 1 had a row for each file and each file's move. A shot keeps its photo's number, by which
# stored corrections know it. A move keeps the number of its first file's.
_FROM_FORMAT_1 = """
CREATE INDEX old_moves_by_file ON old_moves (file);

INSERT INTO shots
SELECT id,
    CASE WHEN state != 'replaced' THEN state
        WHEN EXISTS (
            SELECT 1 FROM old_files later WHERE later.path = it.path AND later.state = 'filed'
            AND CAST(later.signature AS INTEGER) = CAST(it.signature AS INTEGER)
        ) THEN 'covered'
        ELSE 'displaced' END,
    filed_at, destination, label, verdict, deviation, certainty, corrected_at
FROM old_files it WHERE photo = id;

INSERT INTO files
SELECT it.id, photo, photo = it.id, path, origin, signature,
    coalesce((
        SELECT duplicate FROM old_moves WHERE file = it.id AND kind != 'undo'
        AND old_moves.state IN ('done', 'skipped') ORDER BY old_moves.id DESC LIMIT 1
    ), 0),
    family(origin, 0), family(origin, 1)
FROM old_files it JOIN shots ON shots.id = photo
WHERE it.state IN ('filed', 'replaced') AND shots.state != 'undone';

-- Without types that match those it is joined to, SQLite could not use the key.
CREATE TEMP TABLE grouped (
    photo INTEGER, batch INTEGER, kind TEXT, state TEXT, move, has_photo, at, label, undoes,
    PRIMARY KEY (photo, batch, kind, state)
);

INSERT INTO grouped
SELECT photo, batch, kind, it.state, min(it.id), max(file = photo), min(at), min(it.label),
    min(undoes)
FROM old_moves it JOIN old_files ON old_files.id = file GROUP BY 1, 2, 3, 4;

INSERT INTO steps
SELECT move, CASE WHEN file = grouped.photo THEN -it.id ELSE it.id END,
    action, source, target, it.signature, duplicate, token
FROM old_moves it CROSS JOIN old_files ON old_files.id = file
CROSS JOIN grouped ON grouped.photo = old_files.photo AND grouped.batch = it.batch
    AND grouped.kind = it.kind AND grouped.state = it.state;

INSERT INTO moves
SELECT move, photo, state,
    CASE WHEN kind = 'sort' THEN CASE WHEN has_photo THEN 'sort' ELSE 'follow' END
        WHEN kind = 'correct' THEN CASE WHEN has_photo THEN 'correct' ELSE 'catch up' END
        WHEN (SELECT kind FROM old_moves WHERE id = it.undoes) = 'sort' THEN 'unsort'
        ELSE 'uncorrect' END,
    batch, at, label, undoes
FROM grouped it;

-- More kinds of picture can be read now, so each that failed gets another try.
INSERT INTO notes SELECT path, replace(reason, 'failed', 'retrying'), detail, signature, NULL
FROM old_notes;

INSERT INTO mounts SELECT point FROM old_mounts;
DROP TABLE grouped
"""


# Format 2 knew one layout, so a shot's route can be read from the paths of its first move.
_FROM_FORMAT_2 = """
CREATE INDEX old_steps_by_move ON old_steps (move, position);

CREATE TEMP TABLE firsts (shot INTEGER PRIMARY KEY, action, source, target);

INSERT OR IGNORE INTO firsts
SELECT shot, action, source, target FROM old_moves CROSS JOIN old_steps ON move = id
WHERE purpose = 'sort' ORDER BY id, position;

CREATE TEMP TABLE dates (shot INTEGER PRIMARY KEY, date);

INSERT INTO dates SELECT shot, substr(taken_at, 1, 10) FROM old_analyses;

INSERT INTO shots
SELECT it.*, coalesce(action, 'move'), '{label}/{folder}', '',
    source_name(destination, source, target), subfolder(destination, target), coalesce(date, ''), 0
FROM old_shots it LEFT JOIN firsts ON firsts.shot = id LEFT JOIN dates ON dates.shot = id;

INSERT INTO layouts SELECT DISTINCT destination, layout FROM shots;

INSERT INTO analyses SELECT shot, taken_at, model, '', embedding_kind, embedding FROM old_analyses;

CREATE TEMP TABLE copied (path PRIMARY KEY, original, checksum);

INSERT OR IGNORE INTO copied
SELECT path, identity(signature), checksum FROM old_notes WHERE reason IN ('copy', 'link');

-- Of several shots from one path, the note is that of the one with its size.
INSERT INTO files
SELECT id, shot, is_photo, it.path, origin, signature, was_there, '', family, cut_family,
    original, checksum
FROM old_files it LEFT JOIN copied
    ON copied.path = +origin AND CAST(original AS INTEGER) = CAST(signature AS INTEGER);

INSERT INTO moves
SELECT it.*, (SELECT count(*) FROM old_steps WHERE move = it.id),
    purpose IN ('correct', 'uncorrect') AND it.label != verdict, NULL,
    CASE WHEN purpose = 'correct' THEN earlier(
        (SELECT source FROM old_steps WHERE move = it.id ORDER BY position LIMIT 1),
        destination, verdict, action, source, folder, date
    ) END
FROM old_moves it CROSS JOIN shots ON shots.id = it.shot;

INSERT INTO steps SELECT *, '', 0 FROM old_steps;

INSERT INTO notes
SELECT *, CASE WHEN reason = 'undone' THEN identity(signature) END FROM old_notes;

INSERT INTO mounts SELECT point FROM old_mounts;
DROP TABLE copied;
DROP TABLE firsts;
DROP TABLE dates
"""


def _family(origin: str, which: int) -> str | None:
    return families(origin)[which]


def _below(destination: str, path: str | None) -> list[str]:
    """A filed file's label, subfolders and name."""
    return (path or "")[len(destination) :].lstrip("/").split("/")


def _subfolder(destination: str, target: str | None) -> str:
    return "/".join(_below(destination, target)[1:-1])


def _source_name(destination: str, source: str | None, target: str | None) -> str:
    depth = len(_below(destination, target))
    return "".join((source or "").split("/")[-depth:][:1])


def _earlier(path: str, destination: str, verdict: str, action: Action, *facts: str) -> str:
    label, route = _below(destination, path)[0], Route(action, "{label}/{folder}", (), *facts)
    return json.dumps(Earlier(label, label != verdict, False, route))


def _identity(signature: str) -> str:
    return identity(Signature.parse(signature))


def _on_stored_text(function: Callable[..., object]) -> Callable[..., Any]:
    def wrapped(*values: object) -> Any:
        decoded = (os.fsdecode(it) if type(it) is bytes else it for it in values)
        return stored([function(*decoded)])[0]

    return wrapped


def _rebuild(connection: sqlite3.Connection, version: int, tables: list[str], script: str) -> None:
    """Replace the tables of `version` by these, which the script fills from old_NAME."""
    for table in _COLUMNS[version]:
        connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in (*tables, *script.split(";")):
        connection.execute(statement)
    for table in _COLUMNS[version]:
        connection.execute(f"DROP TABLE old_{table}")


def _format_2_tables() -> Iterator[str]:
    for table, names in _COLUMNS[2].items():
        columns = (f"{name} {_FORMAT_2_TYPES.get(name, '')}" for name in names.split())
        yield f"CREATE TABLE {table} ({', '.join(columns)})"


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """`version` is 0 for a journal that is still empty."""
    for function in (_family, _subfolder, _source_name, _earlier, _identity):
        connection.create_function(function.__name__.lstrip("_"), -1, _on_stored_text(function))
    if version == 1:
        _rebuild(connection, 1, list(_format_2_tables()), _FROM_FORMAT_1)
    if version:
        _rebuild(connection, 2, schema.CREATE_TABLES, _FROM_FORMAT_2)
    else:
        for statement in schema.CREATE_TABLES:
            connection.execute(statement)
    for statement in schema.CREATE_INDEXES:
        connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {schema.VERSION}")


def has_sound_schema(connection: sqlite3.Connection, version: int) -> bool:
    """Whether the tables are those of the format that the file claims."""
    found = {row[0] for row in connection.execute("SELECT sql FROM sqlite_master")}
    if version in _COLUMNS:
        return all(
            [row[1] for row in connection.execute(f"PRAGMA table_info({table})")] == names.split()
            for table, names in _COLUMNS[version].items()
        )
    if version == schema.VERSION:
        return found >= {*schema.CREATE_TABLES, *schema.CREATE_INDEXES}
    return version == 0 and not found
