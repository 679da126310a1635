"""Photos that stay where they are: `only`, `exclude` and `action: tag`."""

import os
import time

import pytest
from support import SIDECAR, flower, other, tree, wait_for

from sorter.sorting.retry import NEVER_GIVE_UP


@pytest.mark.parametrize("action", ["move", "copy", "link", "symlink"])
def test_other_labels_stay_are_judged_once_and_can_be_corrected_both_ways(bench, action):
    bench.configure(action=action, only=("Flowers",))
    stays, goes = {"t/b.jpg": b"other", "t/b.xmp": b"y"}, {"t/a.jpg": b"photo", "t/a.xmp": b"x"}
    kept = {} if action == "move" else stays | goes
    bench.sort(stays | goes)
    first = (stays | kept, {"flowers/t/a.jpg": b"photo", "flowers/t/a.xmp": b"x"})
    assert (tree(bench.incoming), bench.view()) == first

    bench.correct(bench.incoming / "t/b.jpg", "flowers")
    bench.correct("flowers/t/a.jpg", "noflowers")
    bench.sort()
    assert not bench.judge.judged and len(bench.journal.shots.corrected()) == 2
    assert tree(bench.incoming) == goes | kept
    assert bench.view() == {"flowers/t/b.jpg": b"other", "flowers/t/b.xmp": b"y"}

    assert not bench.undo() + bench.undo()
    bench.sort()
    assert (tree(bench.incoming), bench.view()) == first
    assert not bench.judge.judged and not bench.journal.shots.corrected()
    assert not bench.undo() and (tree(bench.incoming), bench.view()) == (stays | goes, {})


@pytest.mark.parametrize("action", ["move", "copy"])
def test_dragging_a_photo_that_stayed_into_a_label_is_a_correction(bench, action):
    bench.configure(action=action, only=("flowers",))
    bench.sort({"a.jpg": b"photo", "b.jpg": b"other", "b.xmp": b"y"})
    (bench.sorted / "flowers/b.jpg").write_bytes(b"other")
    if action == "move":
        (bench.incoming / "b.jpg").unlink()
    assert bench.notice_drags() == 1
    bench.sort()
    assert sorted(bench.view()) == ["flowers/a.jpg", "flowers/b.jpg", "flowers/b.xmp"]
    assert bench.counts() == {"flowers": 2}


def test_a_photo_that_stayed_is_known_after_a_rename_and_filed_once_only_is_lifted(bench):
    bench.configure(action="move", only=("flowers",))
    bench.sort({"a.jpg": b"photo"})
    bench.correct("flowers/a.jpg", "noflowers")
    (bench.incoming / "a.jpg").rename(bench.incoming / "b.jpg")
    bench.sort({"b.xmp": b"late"})
    assert not bench.judge.judged and bench.view() == {}
    bench.configure(only=())
    bench.sort()
    assert bench.trees() == ({}, {"noflowers/b.jpg": b"photo", "noflowers/b.xmp": b"late"})


def test_undo_passes_over_a_batch_in_which_everything_stayed(bench):
    bench.configure(only=("flowers",))
    bench.sort({"a.jpg": b"photo"})
    bench.sort({"b.jpg": b"other"})
    assert not bench.undo() and bench.view() == {}


def test_a_label_that_does_not_exist_is_refused_with_a_hint(site):
    assert "did you mean `flowers`" in site.run("sort", "--only", "flower", status=78).stderr


def test_excluded_files_and_other_programs_folders_stay_and_are_named(site):
    left = {
        "Old/a.jpg": flower(1),
        "b.GIF": flower(2),
        "chat/.nomedia": b"",
        "chat/c.jpg": flower(3),
    }
    left |= {"notes.txt": b"text", "lone.xmp": SIDECAR}
    site.configure(exclude=["old/", "*.gif"])
    site.drop(left | {"d.jpg": flower()})
    said = site.run("sort").stdout
    site.expect({"flowers/d.jpg": flower()}, left)
    for line in (
        *("Old: it matches `old/`", "b.GIF: it matches `*.gif`", "chat: it holds a .nomedia"),
        *("notes.txt: its name is not", "lone.xmp: it is a companion"),
    ):
        assert line in said
    assert ".nomedia" in site.run("status", site.incoming / "chat/c.jpg").stdout
    site.start()
    site.drop(more := {"Old/e.jpg": flower(4), "f.gif": flower(5)})
    site.drop({"g.jpg": flower(6)})
    site.expect({"flowers/d.jpg": flower(), "flowers/g.jpg": flower(6)}, left | more)


def test_tagging_moves_nothing_and_undo_restores_the_exact_bytes(site):
    files = {"a.jpg": flower(), "b.jpg": flower(1), "b.xmp": SIDECAR, "c.jpg": other()}
    site.configure(action="tag")
    site.drop(files)
    assert "a.jpg.xmp (tag flowers" in site.run("sort", "--dry-run").stdout
    assert tree(site.incoming) == files
    assert "Tagged 2 photos" in site.run("sort").stdout
    tagged = tree(site.incoming)
    assert {name for name in tagged if tagged[name] != files.get(name)} == {"a.jpg.xmp", "b.xmp"}
    assert tagged["b.xmp"].count(b">flowers<") == 3 and not site.sorted.exists()
    assert "Tagged 0 photos" in site.run("sort").stdout
    assert "it was tagged flowers" in site.run("status", site.incoming / "a.jpg").stdout
    site.run("undo")
    assert tree(site.incoming) == files


def test_undo_of_a_tag_keeps_what_was_edited_since_even_after_a_rename(bench):
    bench.action = "tag"
    bench.sort({"t/a.jpg": flower(), "t/a.xmp": SIDECAR})
    sidecar = bench.incoming / "t/a.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b'Rating="3"', b'Rating="-1"'))
    bench.sort()
    (bench.incoming / "t").rename(bench.incoming / "u")
    bench.sort()
    assert not bench.judge.judged and not bench.undo()
    left = (bench.incoming / "u/a.xmp").read_bytes()
    assert b'Rating="-1"' in left and b"flowers" not in left


def test_a_correction_retags_and_its_undo_gives_back_each_earlier_state(bench):
    bench.action = "tag"
    bench.drop(
        {"a.jpg": flower(), "b.jpg": flower(1), "b.xmp": SIDECAR, "c.jpg": other() + b"other"}
    )
    states = [tree(bench.incoming)]
    bench.sort()
    for name, label in (("a", "noflowers"), ("b", "noflowers"), ("c", "flowers"), ("b", "flowers")):
        states.append(tree(bench.incoming))
        bench.correct(bench.incoming / f"{name}.jpg", label)
        bench.sort()
        assert not bench.judge.judged and tree(bench.incoming) != states[-1]
    assert [name for name, it in sorted(tree(bench.incoming).items()) if b">flowers<" in it] == [
        *("b.xmp", "c.jpg.xmp")
    ]
    for state in reversed(states):
        assert not bench.undo() and tree(bench.incoming) == state


def test_a_keyword_that_the_user_removed_comes_back_only_when_asked_for(bench):
    bench.action = "tag"
    bench.sort({"a.jpg": flower(), "a.xmp": SIDECAR})
    bench.sort({"a.xmp": SIDECAR})
    assert tree(bench.incoming)["a.xmp"] == SIDECAR
    bench.sort(again=True)
    assert b">flowers<" in tree(bench.incoming)["a.xmp"]


def test_a_broken_or_open_sidecar_is_left_alone_reported_and_tagged_later(bench):
    bench.action = "tag"
    bench.drop(
        files := {"a.jpg": flower(), "a.xmp": b"<x:xmp", "b.jpg": flower(1), "b.xmp": SIDECAR}
    )
    with open(bench.incoming / "b.xmp", "ab"):
        bench.sort()
        assert (bench.report.failures, tree(bench.incoming)) == (2, files)
        bench.start(NEVER_GIVE_UP)
        bench.run(seconds=100)
    bench.drop({"a.xmp": SIDECAR})
    bench.run()
    assert sum(b">flowers<" in data for data in tree(bench.incoming).values()) == 2


def test_the_daemons_own_writes_start_no_loop(site):
    site.configure(action="tag")
    site.start()
    site.drop({"a.jpg": flower(), "b.jpg": flower(1), "b.xmp": SIDECAR})
    wait_for(lambda: len(site.events("tagged")) == 2)
    written = {it.name: it.stat().st_ctime_ns for it in os.scandir(site.incoming)}
    time.sleep(1)
    site.stop()
    site.start()
    site.drop({"later/c.jpg": flower(2)})
    wait_for(lambda: len(site.events("tagged")) == 3)
    assert (
        written.items()
        <= {it.name: it.stat().st_ctime_ns for it in os.scandir(site.incoming)}.items()
    )


@pytest.mark.parametrize("pattern", ["{incoming}/old", "./old/", "*.gif\nOLD/", "/old"])
def test_a_pattern_works_however_its_path_is_written(bench, pattern):
    bench.configure(exclude=(pattern.format(incoming=bench.incoming),))
    bench.sort({"old/a.jpg": b"a", "b.jpg": b"b"})
    assert bench.trees() == ({"old/a.jpg": b"a"}, {"flowers/b.jpg": b"b"})


def test_a_dry_run_names_the_sidecars_that_cannot_be_written(site):
    site.configure(action="tag")
    site.drop(files := {"a.jpg": flower(), "a.xmp": SIDECAR, "b.jpg": flower(1), "b.jpg.xmp": b""})
    (site.incoming / "a.xmp").chmod(0o444)
    for arguments in (["--dry-run"], []):
        said = site.run("sort", *arguments, status=1)
        assert "read-only" in said.stderr and "empty" in said.stderr and " 0 photos" in said.stdout
    assert tree(site.incoming) == files
