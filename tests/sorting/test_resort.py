import os
import shutil
import signal
from itertools import count

import pytest
from faulty_disk import Crash
from support import BLUE, flower, other, taken, tree, wait_for, write

from sorter.filing import transfer
from sorter.filing.applier import Preview
from sorter.filing.filer import Filer
from sorter.journal.journal import Journal

PHOTOS = {"t/a.jpg": taken(2019), "t/a.xmp": b"x", "t/b.jpg": taken(2020, BLUE), "c.jpg": flower()}


def names(folder):
    return sorted(str(it.relative_to(folder)) for it in folder.rglob("*") if not it.is_dir())


@pytest.mark.parametrize("action", ["move", "copy", "link", "symlink"])
def test_a_new_layout_is_one_batch_that_opens_no_photo_and_can_be_undone(site, action):
    site.configure(action=action)
    site.drop(PHOTOS)
    site.run("sort")
    before = names(site.sorted)
    site.configure(layout="{year}/{label}")
    plan = site.run("resort", "--dry-run").stdout
    assert "Would re-sort 3 of 3" in plan and names(site.sorted) == before
    assert "opened" not in site.run("resort").stdout
    after = [
        "2019/flowers/a.jpg",
        "2019/flowers/a.xmp",
        "2020/noflowers/b.jpg",
        "undated/flowers/c.jpg",
    ]
    assert names(site.sorted) == after and all(f"-> {site.sorted / it} " in plan for it in after)
    assert sorted(os.listdir(site.sorted)) == ["2019", "2020", "undated"]
    assert "Re-sorted 0 of 3" in site.run("resort").stdout
    assert "Filed 0 photos" in site.run("sort").stdout
    assert "re-sorted 3 photos" in site.run("undo", "--list").stdout.splitlines()[1]
    site.run("undo")
    assert names(site.sorted) == before
    site.run("undo")
    assert (tree(site.incoming), names(site.sorted)) == (PHOTOS, [])


def test_new_weights_move_all_but_corrections_and_what_the_user_put_elsewhere(site, contrary):
    site.drop(
        {f"{name}.jpg": flower(seed) for seed, name in enumerate("abcd")} | {"e.jpg": other()}
    )
    site.drop({"e.xmp": b"x"})
    site.run("sort")
    write(site.sorted, {"flowers/best/.keep": b"", "album/.keep": b""})
    for old, new in (
        ("flowers/b.jpg", "flowers/best/b.jpg"),
        ("flowers/c.jpg", "album/c.jpg"),
        ("noflowers/e.jpg", "flowers/e.jpg"),
    ):
        (site.sorted / old).rename(site.sorted / new)
    (site.sorted / "flowers/d.jpg").unlink()
    assert "Would re-sort 0 of 5" in site.run("resort", "-n").stdout
    site.configure(weights=contrary)
    for arguments in (["--dry-run"], []):
        said = site.run("resort", *arguments).stdout
        assert "1 flowers -> noflowers" in said and "3 moved or deleted by you" in said
    assert [it for it in names(site.sorted) if ".keep" not in it] == [
        *("album/c.jpg", "flowers/best/b.jpg", "flowers/e.jpg", "flowers/e.xmp", "noflowers/a.jpg")
    ]
    site.run("undo")
    assert "1 new correction" in site.run("learn").stdout  # The undo has made none.


def test_names_that_come_to_clash_get_a_suffix_and_lose_it_again(site):
    site.drop({"x/a.jpg": flower(1), "x/a.xmp": b"1", "y/a.jpg": flower(2), "y/a.xmp": b"2"})
    site.run("sort")
    before = tree(site.sorted)
    site.configure(layout="{label}")
    site.run("resort")
    merged = tree(site.sorted)
    assert len(merged) == 4
    for name in (it for it in merged if it.endswith(".xmp")):
        assert merged[name[:-3] + "jpg"] == flower(int(merged[name]))
    site.configure(layout=None)
    site.run("resort")
    assert tree(site.sorted) == before


@pytest.mark.parametrize("action", ["move", "copy", "symlink", "tag"])
def test_with_only_a_resort_ends_as_a_first_sort_would(site, contrary, action):
    files = {"t/a.jpg": flower(), "t/b.jpg": other()}
    site.drop(files)
    site.run("sort", "--only", "flowers", "--action", action)
    first = tree(site.incoming), names(site.sorted)
    site.configure(weights=contrary)  # The config has neither option, and must not take it apart.
    site.run("resort")
    if action == "tag":
        assert names(site.incoming) == ["t/a.jpg", "t/b.jpg", "t/b.jpg.xmp"]
    else:
        assert names(site.sorted) == ["flowers/t/b.jpg"]
        assert names(site.incoming) == ["t/a.jpg", "t/b.jpg"][: 1 if action == "move" else 2]
    site.run("undo")
    assert (tree(site.incoming), names(site.sorted)) == first


def test_a_copy_that_may_be_the_last_is_never_removed(site, contrary):
    site.configure(action="copy", only="flowers")
    site.drop({"a.jpg": flower()})
    site.run("sort")
    shutil.rmtree(site.incoming)
    site.incoming.mkdir()
    site.configure(weights=contrary)
    site.run("resort")
    assert (tree(site.incoming), tree(site.sorted)) == ({}, {"noflowers/a.jpg": flower()})


def test_a_killed_resort_goes_on_as_the_same_batch(site, contrary):
    site.drop({f"{n // 100}/{n}.jpg": flower() + b"%d" % n for n in range(900)})
    site.run("sort")
    before = tree(site.sorted)
    site.configure(weights=contrary)
    process = site.spawn("resort")
    wait_for(
        lambda: (site.sorted / "noflowers/3").exists() or (site.sorted / "noflowers/6").exists()
    )
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert "900 opened" not in site.run("resort").stdout
    assert tree(site.sorted) == {f"no{name}": data for name, data in before.items()}
    assert len(Journal(site.state, writable=False).batches.summaries()) == 2
    site.run("undo")
    assert tree(site.sorted) == before


def test_learn_and_a_reload_point_to_resort(site):
    site.drop({"a.jpg": flower()})
    site.run("sort")
    site.start()
    site.configure(layout="{label}/{year}")
    wait_for(lambda: site.events("`sorter resort`"))
    (site.sorted / "flowers/a.jpg").rename(site.sorted / "noflowers/a.jpg")
    assert "`sorter resort`" in site.run("learn").stdout


def test_undo_takes_single_photos_by_either_of_their_paths(site):
    files = {
        "a.jpg": flower(1),
        "a.xmp": b"x",
        "b.jpg": flower(2),
        "é/c.jpg": other(),
        "d.jpg": other(1),
    }
    site.drop(files | {"é2/e.jpg": other(2)})
    site.run("sort")
    site.run("undo", site.sorted / "flowers/a.xmp", site.incoming / "b.jpg")
    site.run("undo", site.sorted / "noflowers/é")
    assert names(site.sorted) == ["noflowers/d.jpg", "noflowers/é2/e.jpg"]
    assert "nothing there" in site.run("undo", site.home / "nowhere.jpg", status=1).stdout
    site.run("undo", site.incoming / "é2")
    assert "sorted 1 photo" in site.run("undo", "--list").stdout
    site.run("undo")
    assert not names(site.sorted) and "Nothing to undo" in site.run("undo", "--list").stdout


def test_sort_with_a_folder_works_beside_the_daemon_and_doubles_nothing(site):
    site.configure(action="symlink")
    site.start()
    write(site.home / "card", {"a.jpg": flower()})
    site.run("sort", site.home / "card", "--action", "move", "--to", site.incoming / "kept")
    site.drop({f"{n}.jpg": flower() + b"%d" % n for n in range(300)})
    site.run("sort", site.incoming)
    site.drop({"last.jpg": other()})
    wait_for(lambda: (site.sorted / "noflowers/last.jpg").exists())
    assert len(names(site.sorted)) == 301
    assert site.json("status")[0]["filed"] == {"flowers": 301, "noflowers": 1}
    assert "already running" in site.run("sort", status=1).stderr


def test_a_date_that_is_mended_in_a_filed_photo_counts(site):
    site.configure(layout="{label}/{year}")
    site.drop({"a.jpg": flower(), "b.jpg": taken(1999, seed=1)})
    site.run("sort")
    write(site.sorted, {"flowers/undated/a.jpg": taken(2011), "flowers/1999/b.jpg": taken(2012)})
    for _ in range(2):
        site.run("resort")
        assert names(site.sorted) == ["flowers/2011/a.jpg", "flowers/2012/b.jpg"]


def kill_a_resort(bench, monkeypatch, *, after_files):
    """It takes three photos from their label's folder to one below that."""
    bench.sort({f"{number}.jpg": b"photo %d" % number for number in range(3)})
    bench.configure(layout="{label}/{year}")
    calls, publish = count(), transfer.publish

    def publish_or_crash(*arguments):
        if next(calls) == after_files:
            raise Crash
        return publish(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(transfer, "publish", publish_or_crash)
        bench.resort()
    bench.restart()


@pytest.mark.parametrize("after_files", [0, 2])
def test_a_dry_run_after_a_killed_resort_counts_as_the_real_one(bench, monkeypatch, after_files):
    kill_a_resort(bench, monkeypatch, after_files=after_files)
    for applier in (Preview, Filer):
        moves, tally = bench.resorted(applier(bench.journal))
        assert sorted(move.lead.target for move in moves) == [
            str(bench.sorted / f"flowers/undated/{number}.jpg") for number in range(3)
        ]
        assert (tally.looked_at, tally.corrected, tally.left_alone) == (3, 0, 0)


def test_a_move_that_cannot_be_finished_yet_is_not_taken_for_a_drag(bench, monkeypatch):
    kill_a_resort(bench, monkeypatch, after_files=2)

    def refuse(step):
        raise PermissionError

    monkeypatch.setattr(transfer, "tidy", refuse)
    before = bench.journal.shots.filed_between(1, 3)
    bench.notice_drags()
    assert bench.journal.shots.filed_between(1, 3) == before
