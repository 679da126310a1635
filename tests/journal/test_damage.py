import random
import shutil
import sqlite3

import pytest
from support import flower, other, tree

from sorter.journal.database import despite_damage


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_journal_is_set_aside(site, start):
    site.drop({"a.jpg": flower()})
    site.run("sort")
    journal = site.state / "journal.sqlite"
    journal.write_bytes(journal.read_bytes()[:start].ljust(journal.stat().st_size, b"?"))
    site.drop({"b.jpg": other()})
    assert "journal was damaged" in site.run("sort").stderr
    site.expect({"flowers/a.jpg": flower(), "noflowers/b.jpg": other()})
    assert list(site.state.glob("journal-damaged-*"))


def test_a_journal_from_a_later_release_is_left_alone(site):
    site.run("sort")
    sqlite3.connect(site.state / "journal.sqlite").execute("PRAGMA user_version = 99").close()
    assert "upgrade sorter" in site.run("sort", status=1).stderr


@pytest.mark.parametrize("where", [18, 19, 47, 60, b"CREATE TABLE notes", b"verdict TEXT"])
def test_one_bad_byte_in_the_header_or_the_schema_brings_a_new_journal(site, where):
    site.drop({"a.jpg": flower()})
    site.run("sort")
    data = bytearray((site.state / "journal.sqlite").read_bytes())
    data[where if isinstance(where, int) else data.rindex(where) + 2] = 0xC5
    (site.state / "journal.sqlite").write_bytes(data)
    site.drop({"b.jpg": other()})
    assert "damaged" in site.run("check").stdout
    assert "journal was damaged" in site.run("sort").stderr
    site.expect({"flowers/a.jpg": flower(), "noflowers/b.jpg": other()})


def test_no_bad_byte_keeps_photos_from_being_filed(bench):
    bench.sort({f"{n}.{end}": b"%d" % n for n in range(20) for end in ("jpg", "xmp")})
    bench.restart()
    rng, sound = random.Random(0), bench.journal.path.read_bytes()
    in_use = [at for at, byte in enumerate(sound) if byte and not 60 < at < 64]  # The version.
    for number in range(150):
        shutil.rmtree(bench.journal.state)
        bench.journal.state.mkdir()
        data = bytearray(sound)
        data[rng.choice(in_use)] = 0xC5
        bench.journal.path.write_bytes(data)
        bench.drop({f"{number % 20}.jpg": b"new %d" % number})
        despite_damage(bench.sort)
        assert not tree(bench.incoming) and len(tree(bench.sorted)) == 41 + number
        bench.restart()


def test_a_journal_that_may_not_be_written_is_not_taken_for_damaged(unprivileged):
    site = unprivileged
    site.run("sort")
    (site.state / "journal.sqlite").chmod(0o444)
    site.drop({"a.jpg": flower()})
    assert "no permission to write" in site.run("check", status=78).stderr
    assert "cannot use the journal" in site.run("sort", status=1).stderr
    assert not list(site.state.glob("journal-damaged-*"))


def test_a_command_that_has_ended_leaves_nothing_in_sqlites_log(site):
    """So a backup of the one file is whole."""
    site.drop({"a.jpg": flower(), "b.jpg": other()})
    site.run("sort")
    (site.sorted / "noflowers/b.jpg").rename(site.sorted / "flowers/b.jpg")
    for command in (["learn"], ["undo", site.incoming / "a.jpg"], ["check", "--forget-mounts"]):
        site.run(*command)
        assert not tree(site.state).get("journal.sqlite-wal"), command
