import contextlib
import multiprocessing
import os
import shutil
import signal
import sqlite3
from functools import partial
from pathlib import Path

from bench import Bench
from support import flower, taken

from benchmarks.journal import write_format_1
from benchmarks.rig import Rig
from sorter.journal import database
from sorter.journal.journal import Journal

FORMAT_1 = Path(__file__).parents[1] / "released/format-1/state/journal.sqlite"


def dump(state):
    with contextlib.closing(sqlite3.connect(state / "journal.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0], list(connection.iterdump())


def copy_of_format_1(state):
    state.mkdir()
    shutil.copyfile(FORMAT_1, state / "journal.sqlite")
    return state


def migrate_and_die(state, instructions):
    """SIGKILL this process once SQLite has run so many of its instructions."""
    real_open = database._open

    def opening(place):
        connection = real_open(place)
        connection.execute("PRAGMA cache_size = 1")  # So that half the work is on the disk.
        counter = iter(range(instructions))
        connection.set_progress_handler(
            lambda: next(counter, None) is None and os.kill(os.getpid(), signal.SIGKILL), 1
        )
        return connection

    database._open = opening
    Journal(state).shots.counts()


def test_a_migration_that_is_killed_anywhere_is_all_or_nothing(tmp_path):
    untouched = dump(whole := copy_of_format_1(tmp_path / "whole"))
    with contextlib.closing(Journal(whole)) as journal:
        journal.shots.counts()
    migrated, seen = dump(whole), []
    for instructions in range(0, 1_000_000, 250):
        state = copy_of_format_1(tmp_path / str(instructions))
        child = multiprocessing.get_context("fork").Process(
            target=migrate_and_die, args=(state, instructions)
        )
        child.start()
        child.join()
        seen.append(dump(state))
        with contextlib.closing(Journal(state)) as journal:
            journal.shots.counts()
        assert dump(state) == migrated
        if child.exitcode == 0:
            break
    assert len(seen) > 10 and all(it in (untouched, migrated) for it in seen)
    assert (untouched[0], migrated[0]) == (1, 3)


def test_the_work_of_migrating_and_of_later_commands_grows_no_faster_than_it_must(
    tmp_path, monkeypatch
):
    """Counted in SQLite's instructions, which no other load on the machine can change."""
    real_open, ticks = database._open, []

    def opening(place):
        connection = real_open(place)
        connection.set_progress_handler(lambda: ticks.append(1), 10)
        return connection

    def cost(work):
        ticks.clear()
        work()
        return len(ticks)

    def one_photos_life(bench):
        bench.drop({"new.jpg": b"a", "new.xmp": b"x"})
        bench.run()
        bench.correct("flowers/new.jpg", "noflowers")
        assert not bench.undo() + bench.undo()

    monkeypatch.setattr(database, "_open", opening)
    migrating, living = [], []
    for photos in (100, 1000):
        bench = Bench(tmp_path / str(photos))
        write_format_1(Rig(bench.home), photos)
        migrating.append(cost(bench.start))
        living.append(cost(partial(one_photos_life, bench)))
        bench.journal.close()
    assert migrating[1] < 11 * migrating[0] and living[1] < 1.1 * living[0]


def test_the_journal_keeps_each_photos_analysis(site):
    site.drop({"a.jpg": taken(2019), "b.jpg": flower()})
    site.run("sort")
    with contextlib.closing(Journal(site.state)) as journal:
        dated, undated = (
            journal.analyses.get(journal.shots.holding(str(site.sorted / "flowers" / name))[0].id)
            for name in ("a.jpg", "b.jpg")
        )
    assert (str(dated.taken_at), undated.taken_at) == ("2019-01-01 12:00:00", None)
    assert dated.model == undated.model != "" and dated.embedding_kind
    assert dated.embedding == undated.embedding != b""  # They show the same picture.
    assert "taken 2019-01-01" in site.run("status", site.sorted / "flowers/a.jpg").stdout


def test_no_query_needs_more_than_sqlite_3_31():
    source = "".join(it.read_text() for it in Path(database.__file__).parent.glob("*.py"))
    newer = ("iif(", "RETURNING", "DROP COLUMN", "sqlite_schema", " STRICT", "unixepoch", "->>")
    assert [word for word in newer if word in source] == []
