"""With copy, link and symlink, each original has one entry."""

import contextlib
import os
import shutil
from itertools import count

import pytest
from bench import Bench, picture_in
from faulty_disk import Crash, Disk
from support import flower, other, taken, tree, wait_for

from sorter.sorting.retry import NEVER_GIVE_UP

VIEWS = pytest.mark.parametrize("action", ["copy", "link", "symlink"])


def rewrite(path, data):
    """As exiftool saves: a new file under the old name."""
    path.with_name("new").write_bytes(data)
    path.with_name("new").rename(path)


@VIEWS
def test_metadata_rewrites_leave_one_entry_and_its_correction(bench, action):
    bench.action = action
    bench.sort({"a.jpg": b"photo|0", "a.cr2": b"raw|0"})
    bench.correct("flowers/a.jpg", "noflowers")
    for number in (b"1", b"22", b"333"):
        rewrite(bench.incoming / "a.jpg", b"photo|" + number)
        rewrite(bench.incoming / "a.cr2", b"raw|" + number)
        bench.sort()
        wanted = {"noflowers/a.jpg": b"photo|" + number, "noflowers/a.cr2": b"raw|" + number}
        assert (bench.view(), bench.counts()) == (wanted, {"noflowers": 1})
    bench.sort()
    assert not bench.judge.judged and len(bench.journal.shots.corrected()) == 1


@VIEWS
@pytest.mark.parametrize("layout", ["{label}/{folder}", "{label}"])
def test_an_entry_follows_its_renamed_original_without_being_judged(bench, action, layout):
    bench.configure(action=action, layout=layout)
    bench.sort({"trip/a.jpg": b"photo", "trip/a.xmp": b"x"})
    bench.correct(next(it for it in bench.view() if "jpg" in it), "noflowers")
    folder = "noflowers/2019" if "folder" in layout else "noflowers"
    (bench.incoming / "trip").rename(bench.incoming / "2019")
    bench.sort()
    assert bench.view() == {f"{folder}/a.jpg": b"photo", f"{folder}/a.xmp": b"x"}
    for extension in ("jpg", "xmp"):
        (bench.incoming / f"2019/a.{extension}").rename(bench.incoming / f"2019/b.{extension}")
    bench.sort()
    assert bench.view() == {f"{folder}/b.jpg": b"photo", f"{folder}/b.xmp": b"x"}
    assert not bench.judge.judged and bench.counts() == {"noflowers": 1}
    assert not (bench.sorted / "noflowers/trip").exists()
    assert not bench.undo(since=0)
    assert (tree(bench.incoming), bench.view()) == (
        {"2019/b.jpg": b"photo", "2019/b.xmp": b"x"},
        {},
    )


@VIEWS
def test_a_dragged_entry_stays_where_the_user_put_it(bench, action):
    bench.action = action
    bench.sort({"trip/a.jpg": b"photo|0"})
    bench.drag("flowers/trip/a.jpg", "noflowers/best/a.jpg")
    (bench.incoming / "trip").rename(bench.incoming / "2019")
    bench.sort()
    rewrite(bench.incoming / "2019/a.jpg", b"photo|11")
    bench.sort()
    assert (bench.view(), bench.counts()) == (
        {"noflowers/best/a.jpg": b"photo|11"},
        {"noflowers": 1},
    )


@pytest.mark.parametrize("action", ["copy", "link"])
@pytest.mark.parametrize("edited", [False, True])
def test_both_are_kept_if_the_picture_differs_or_the_entry_was_edited(bench, action, edited):
    bench.action = action
    bench.sort({"a.jpg": b"photo|0"})
    if edited:
        rewrite(bench.sorted / "flowers/a.jpg", b"photo|rated")
        bench.correct("flowers/a.jpg", "noflowers")  # Which renews the signature on record.
    rewrite(bench.incoming / "a.jpg", new := b"photo|11" if edited else b"cropped")
    for _ in range(2):
        bench.sort()
        assert set(bench.view().values()) == {b"photo|rated" if edited else b"photo|0", new}


@pytest.mark.parametrize("action", ["link", "symlink"])
def test_an_entry_that_shows_another_picture_now_gets_that_ones_label(bench, action):
    bench.action = action
    bench.sort({"a.jpg": b"photo"})
    bench.sort({"a.jpg": b"some other"})
    assert (bench.view(), bench.counts()) == ({"noflowers/a.jpg": b"some other"}, {"noflowers": 1})


@VIEWS
def test_a_corrected_date_takes_the_entry_to_its_folder(bench, action):
    bench.configure(action=action, layout="{label}/{year}")
    bench.sort({"a.jpg": b"photo"})
    (bench.incoming / "a.jpg").rename(bench.incoming / "IMG-20180304-WA0001.jpg")
    bench.sort()
    assert bench.view() == {"flowers/2018/IMG-20180304-WA0001.jpg": b"photo"}


@VIEWS
def test_only_a_symlink_goes_when_its_original_does(bench, action):
    bench.action = action
    bench.sort({"trip/a.jpg": b"photo", "trip/a.xmp": b"x"})
    bench.correct("flowers/trip/a.jpg", "noflowers")
    filed = bench.view()
    (bench.incoming / "trip").rename(bench.home / "bin")
    bench.sort()
    assert bench.view() == ({} if action == "symlink" else filed)
    (bench.home / "bin").rename(bench.incoming / "trip")
    bench.sort()
    assert (bench.view(), bench.counts()) == (filed, {"noflowers": 1})


def test_symlinks_stay_while_an_empty_folder_stands_in_for_the_library(bench):
    bench.action = "symlink"
    bench.sort({"a.jpg": b"photo"})
    bench.incoming.rename(bench.home / "away")
    bench.sort()
    bench.incoming.mkdir()
    bench.sort()
    assert bench.view() == {"flowers/a.jpg": None}


def test_symlinks_stay_while_a_disk_inside_the_library_is_away(site, in_namespace):
    site.configure(action="symlink")
    site.drop({"a.jpg": flower(), "b.jpg": flower(1)})
    in_namespace("mkdir in/disk && mount -t tmpfs none in/disk && mv in/a.jpg in/disk")
    site.run("sort")
    in_namespace("umount in/disk && rm in/b.jpg")
    assert "1 dead symlink removed" in site.run("sort").stdout
    assert os.listdir(site.sorted / "flowers") == ["disk"]
    assert (site.sorted / "flowers/disk/a.jpg").is_symlink()


@VIEWS
def test_a_deleted_view_comes_back_only_when_asked_for(bench, action):
    bench.action = action
    bench.sort({"a.jpg": b"photo|0", "a.xmp": b"x", "b.jpg": b"b", "b.xmp": b"y"})
    bench.correct("flowers/a.jpg", "noflowers")
    shutil.rmtree(bench.sorted / "noflowers")
    (bench.sorted / "flowers/b.xmp").unlink()
    rewrite(bench.incoming / "a.jpg", b"photo|11")
    bench.sort()
    assert bench.view() == {"flowers/b.jpg": b"b"}
    for _ in range(2):
        bench.sort(again=True)
        assert bench.view() == {
            "noflowers/a.jpg": b"photo|11",
            "noflowers/a.xmp": b"x",
            "flowers/b.jpg": b"b",
            "flowers/b.xmp": b"y",
        }
        assert bench.counts() == {"flowers": 1, "noflowers": 1}


def test_moving_what_had_symlinks_leaves_no_dead_one(bench):
    bench.action = "symlink"
    bench.sort(files := {"a.jpg": b"photo", "a.xmp": b"x"})
    bench.action = "move"
    bench.sort()
    assert bench.trees() == ({}, {f"flowers/{name}": data for name, data in files.items()})
    assert len(bench.view()) == 2 and bench.counts() == {"flowers": 1}


def test_the_daemon_keeps_a_view_true(site):
    def links():
        found = (path for path in site.sorted.rglob("*") if path.is_symlink())
        return {str(it.relative_to(site.sorted)): it.exists() for it in found}

    site.configure(action="symlink")
    site.start()
    site.drop({"trip/a.jpg": flower(), "trip/b.jpg": other()})
    wait_for(lambda: links() == {"flowers/trip/a.jpg": True, "noflowers/trip/b.jpg": True})
    (site.incoming / "trip").rename(site.incoming / "2019")
    wait_for(lambda: links() == {"flowers/2019/a.jpg": True, "noflowers/2019/b.jpg": True})
    (site.incoming / "2019/a.jpg").unlink()
    wait_for(lambda: links() == {"noflowers/2019/b.jpg": True})
    assert len(site.events("filed")) == 2


def test_a_real_photo_whose_date_is_mended_replaces_its_copy(site):
    site.configure(action="copy", layout="{label}/{year}")
    for year in (2019, 2020, 2021):
        site.drop({"a.jpg": taken(year)})
        site.run("sort")
        assert tree(site.sorted) == {f"flowers/{year}/a.jpg": taken(year)}
    site.drop({"a.jpg": taken(2021, seed=1)})
    site.run("sort")
    assert set(tree(site.sorted).values()) == {taken(2021), taken(2021, seed=1)}


@pytest.mark.parametrize("name", ["a.jpg", "a.cr2"])
@pytest.mark.parametrize("afterwards", [None, b"cropped"])
def test_a_crash_while_a_copy_is_replaced_never_costs_its_picture(second_device, name, afterwards):
    """Before the restart, the original is deleted, or made another picture."""
    for call in count(1):
        bench = Bench(second_device / str(call))
        bench.action = "copy"
        bench.sort({"a.jpg": b"a.jpg|0", "a.cr2": b"a.cr2|0"})
        rewrite(original := bench.incoming / name, name.encode() + b"|11")
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Crash):
            disk = Disk(patch, "plain", bench.home)
            disk.fail_at, disk.error = call, Crash
            bench.sort()
        rewrite(original, afterwards) if afterwards else original.unlink()
        bench.restart()
        bench.sort()
        assert {b"a.jpg", b"a.cr2"} <= set(map(picture_in, bench.view().values())), call
        bench.journal.close()
        if disk.calls < call:
            return


@VIEWS
def test_renumbering_leaves_each_original_its_entry_and_name(bench, action):
    bench.action = action
    bench.sort(
        {f"{n}.{it}": b"%d" % n * n + it.encode() for n in (1, 2, 3) for it in ("jpg", "xmp")}
    )
    for path in sorted(bench.incoming.iterdir(), reverse=True):
        path.rename(path.with_stem(str(int(path.stem) + 1)))
    bench.sort()
    assert bench.view() == {f"flowers/{name}": it for name, it in tree(bench.incoming).items()}
    assert bench.counts() == {"flowers": 3}


def test_an_original_that_is_moved_without_its_mtime_keeps_its_one_copy(bench):
    bench.action = "copy"
    bench.sort({"a.jpg": b"photo"})
    (bench.incoming / "a.jpg").unlink()
    bench.sort({"new/b.jpg": b"photo"})
    assert bench.view() == {"flowers/new/b.jpg": b"photo"}


def test_a_copy_that_is_the_last_with_a_date_is_kept(site):
    site.configure(action="copy", layout="{label}/{year}")
    for photo in (taken(2019), flower()):
        site.drop({"a.jpg": photo})
        site.run("sort")
    assert tree(site.sorted) == {
        "flowers/2019/a.jpg": taken(2019),
        "flowers/undated/a.jpg": flower(),
    }


def test_real_files_in_a_view_of_symlinks_are_never_left_behind_or_forgotten(bench):
    bench.action = "symlink"
    bench.sort({"t/a.jpg": b"a", "t/b.jpg": b"b"})
    (bench.sorted / "flowers/t/a.jpg.xmp").write_bytes(b"history")
    rewrite(bench.sorted / "flowers/t/b.jpg", b"b|rated")
    (bench.incoming / "t/b.jpg").unlink()
    bench.sort()
    bench.configure(action="move", layout="{label}")
    bench.sort()
    assert sorted(bench.view()) == ["flowers/a.jpg", "flowers/a.jpg.xmp", "flowers/t/b.jpg"]
    assert bench.counts() == {"flowers": 2}


def test_sorting_a_part_of_incoming_keeps_its_patterns_and_folders(site):
    site.configure(action="copy", exclude=["2019/private/"])
    site.drop({"2019/private/a.jpg": flower(), "2019/trip/b.jpg": flower(1)})
    site.run("sort")
    site.run("sort", "--again", site.incoming / "2019")
    assert list(tree(site.sorted)) == ["flowers/2019/trip/b.jpg"]


def test_renaming_a_folder_does_not_have_the_daemon_file_what_was_undone(bench):
    bench.action = "copy"
    bench.sort({"t/a.jpg": b"photo"})
    bench.undo()
    (bench.incoming / "t").rename(bench.incoming / "u")
    bench.start(NEVER_GIVE_UP)
    bench.run()
    assert bench.view() == {}


@VIEWS
@pytest.mark.parametrize("corrected", ["a", "b"])
@pytest.mark.parametrize("new_names", ["ba", "bc"])
def test_a_correction_stays_with_its_picture_when_names_are_exchanged(
    bench, action, corrected, new_names
):
    bench.action = action
    pictures = {"a": b"first", "b": b"the second"}
    bench.sort({f"{name}.jpg": data for name, data in pictures.items()})
    bench.correct(f"flowers/{corrected}.jpg", "noflowers")
    for old in pictures:
        (bench.incoming / f"{old}.jpg").rename(bench.incoming / old)
    for old, new in zip(pictures, new_names, strict=True):
        (bench.incoming / old).rename(bench.incoming / f"{new}.jpg")
    bench.sort()
    assert bench.view() == {
        f"{'noflowers' if old == corrected else 'flowers'}/{new}.jpg": pictures[old]
        for old, new in zip(pictures, new_names, strict=True)
    }
    [shot] = bench.journal.shots.corrected()
    assert (shot.verdict, shot.label) == ("flowers", "noflowers")


def test_a_correction_waits_for_its_picture_while_a_symlink_shows_another(bench):
    bench.action = "symlink"
    bench.sort({"a.jpg": b"first"})
    bench.correct("flowers/a.jpg", "noflowers")
    (bench.incoming / "a.jpg").rename(bench.home / "away")
    bench.sort({"a.jpg": b"the second"})
    (bench.home / "away").rename(bench.incoming / "b.jpg")
    bench.sort()
    assert bench.view() == {"flowers/a.jpg": b"the second", "noflowers/b.jpg": b"first"}


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_photo_that_was_copied_and_then_moved_counts_once(bench, is_undone):
    bench.configure(action="copy", layout="{label}")
    bench.sort({"a.jpg": b"photo", "twin/a.jpg": b"photo"})
    bench.configure(action="move")
    bench.sort()
    if is_undone:
        bench.undo()
    bench.configure(action="copy")
    bench.sort({} if is_undone else {"a.jpg": b"photo"})
    assert (bench.view(), bench.counts()) == ({"flowers/a.jpg": b"photo"}, {"flowers": 1})


def test_the_one_copy_of_two_identical_originals_keeps_its_correction(bench):
    bench.configure(action="copy", layout="{label}")
    bench.sort({"a.jpg": b"photo", "twin/a.jpg": b"photo"})
    bench.correct("flowers/a.jpg", "noflowers")
    bench.sort(again=True)
    assert (bench.view(), bench.counts()) == ({"noflowers/a.jpg": b"photo"}, {"noflowers": 1})


@pytest.mark.parametrize("action", ["copy", "symlink", "tag"])
@pytest.mark.parametrize("label", ["flowers", "noflowers"])
def test_a_correction_outlasts_a_swap_whose_halves_are_seen_apart(bench, action, label):
    bench.action = action
    bench.sort({"a.jpg": b"first", "b.jpg": b"another one"})
    for shot in bench.journal.shots.filed_between(1, 2):
        bench.correct(shot.photo.path, label)
    (bench.incoming / "b.jpg").rename(bench.home / "away")
    (bench.incoming / "a.jpg").rename(bench.incoming / "b.jpg")
    bench.sort()
    (bench.home / "away").rename(bench.incoming / "a.jpg")
    bench.sort()
    shots = bench.journal.shots.filed_between(1, 9)
    found = sorted((os.path.basename(it.photo.origin), it.label) for it in shots)
    assert found == [("a.jpg", label), ("b.jpg", label)]


def test_a_symlink_waits_for_its_renamed_original_just_after_a_start_too(bench):
    bench.action = "symlink"
    bench.sort({"a.jpg": b"photo"})
    bench.start(NEVER_GIVE_UP)
    bench.pipeline.step()
    bench.clock.now += 5
    (bench.incoming / "a.jpg").rename(bench.incoming / "b.jpg")
    bench.pipeline.backlog.look(str(bench.incoming / "a.jpg"))
    bench.pipeline.step()
    bench.run()
    assert (bench.view(), bench.report.pruned) == ({"flowers/b.jpg": b"photo"}, 0)
