"""Searching, on the tiny network, to which photos of one colour are alike."""

import contextlib
import os
import pty
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from support import BLUE, GREEN, RED, encoded, flower, picture, write

from sorter.cli.find import find
from sorter.config import load_config
from sorter.journal.journal import Journal
from sorter.sorting.find import Finder

PHOTOS = {
    f"{name}{seed}.jpg": encoded(picture(colour, seed))
    for name, colour in {"red": RED, "green": GREEN, "blue": BLUE}.items()
    for seed in range(3)
}


@contextlib.contextmanager
def finder_of(site):
    with contextlib.closing(Journal(site.state)) as journal:
        yield Finder(load_config(site.config), journal)


def in_process(site, *arguments):
    """Quicker than `site.run`."""
    return CliRunner().invoke(find, [*map(str, arguments), "-c", str(site.config)])


def names(found):
    return [os.path.basename(it.path) for it in found]


def file_with_embeddings(site, photos, *options):
    """With any category, photos get their embedding as they are filed."""
    site.configure(categories=["flowers/roses"])
    site.drop(photos)
    site.run("sort", *options)


def filed(site, name):
    return next(site.sorted.rglob(name))


def test_with_nothing_filed_it_says_so_and_neither_downloads_nor_writes(site):
    site.env |= {"XDG_CACHE_HOME": str(site.home / "cache"), "HF_HUB_OFFLINE": "1"}
    result = site.run("find", "a", "dog")
    assert (result.stdout, result.stderr[:26]) == ("", "Nothing has been filed yet")
    assert not site.state.exists()
    assert not (site.home / "cache").exists()


@pytest.mark.parametrize(
    "arguments", [[], [" "], ["?"], ["a", "--limit=0"], ["a", "-0", "--json"], ["--like=none"]]
)
def test_a_search_that_makes_no_sense_is_a_usage_error(arguments):
    assert CliRunner().invoke(find, arguments).exit_code == 2


def test_the_command_prints_the_best_first_and_tells_of_doubtful_words(tiny):
    file_with_embeddings(tiny, PHOTOS)
    lines = tiny.json("find", "a", "red", "car")
    assert {os.path.basename(it["path"]) for it in lines} == set(PHOTOS)
    assert [it["score"] for it in lines] == sorted((it["score"] for it in lines), reverse=True)
    assert all(it["path"].startswith(f"{tiny.sorted}/{it['label']}/") for it in lines)
    plain = in_process(tiny, "a red car", "--limit", 2)
    assert plain.stdout.splitlines() == [it["path"] for it in lines[:2]]
    assert "is too long" in in_process(tiny, "a cat " * 60).stderr
    assert "may not be English" in in_process(tiny, "猫").stderr


def test_a_pipe_gets_odd_names_whole_a_terminal_gets_them_escaped(tiny):
    name = "caf\udce9\n\x1b[2J.jpg"
    file_with_embeddings(tiny, {name: flower()})
    [path] = tiny.sorted.rglob("*.jpg")
    piped = tiny.spawn("find", "cat", "-0", stdout=subprocess.PIPE)
    assert piped.communicate(timeout=60)[0] == os.fsencode(path) + b"\0"

    ours, theirs = pty.openpty()
    assert tiny.spawn("find", "cat", stdout=theirs).wait(60) == 0
    assert os.read(ours, 4096).endswith(rb"/caf\xe9\n\x1b[2J.jpg" + b"\r\n")
    os.close(ours)
    os.close(theirs)

    unread = tiny.spawn("find", "cat", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    unread.stdout.close()
    with unread.stderr:
        assert unread.stderr.read() == b""


def test_like_gives_photos_of_its_kind_without_itself_and_opens_no_filed_one(tiny):
    file_with_embeddings(tiny, PHOTOS, "--action", "copy")
    for path in (*tiny.sorted.rglob("*.jpg"), *tiny.incoming.iterdir()):
        path.write_bytes(b"no longer a photo")
    with finder_of(tiny) as finder:
        assert finder.unindexed() == 0
        found = finder.like(str(filed(tiny, "green0.jpg")), 20)
        assert set(names(found[:2])) == {"green1.jpg", "green2.jpg"}
        assert set(names(found)) == set(PHOTOS) - {"green0.jpg"}
        assert finder.like(str(tiny.incoming / "green0.jpg"), 20) == found
        assert "green0.jpg" in names(finder.like_shot(found[0].record.id, 2))

        by_words = {it.path: it.score for it in finder.by_words("snow", 20)}
        both = finder.like(str(filed(tiny, "green0.jpg")), 20, "snow")
        halfway = {it.path: (it.score + by_words[it.path]) / 2 for it in found}
        assert {it.path: it.score for it in both} == pytest.approx(halfway)

    lines = in_process(tiny, "--like", tiny.home / "examples/5.jpg", "--limit", 3).stdout
    assert lines.count("/green") == 3
    assert "cannot read" in in_process(tiny, "--like", tiny.config).stderr


def test_a_dragged_photo_is_found_where_it_is_and_a_missing_one_gives_way(tiny):
    file_with_embeddings(tiny, PHOTOS)
    filed(tiny, "red1.jpg").unlink()
    dragged = filed(tiny, "red2.jpg").rename(tiny.sorted / "noflowers/renamed.jpg")
    with finder_of(tiny) as finder:
        first, second = finder.like(str(filed(tiny, "red0.jpg")), 2)
        assert (first.path, first.record.label) == (str(dragged), "noflowers")
        assert os.path.exists(second.path)
        assert names(finder.like_shot(first.record.id, 1)) == ["red0.jpg"]
        dragged.unlink()
        with pytest.raises(FileNotFoundError):
            finder.like_shot(first.record.id, 1)


def test_a_search_says_why_it_finds_nothing_in_a_renamed_destination(tiny):
    file_with_embeddings(tiny, {"a.jpg": flower()})
    tiny.sorted.rename(tiny.home / "archive")
    assert "moved elsewhere" in in_process(tiny, "red").stderr


def test_photos_in_views_and_in_place_are_found_once_each_until_they_are_undone(tiny):
    tiny.configure(categories=["flowers/roses"])
    tiny.drop({name: PHOTOS[name] for name in ("red0.jpg", "red1.jpg", "blue0.jpg")})
    write(tiny.home / "tagged", {"red2.jpg": PHOTOS["red2.jpg"]})
    os.link(tiny.incoming / "red0.jpg", tiny.home / "tagged/red0.jpg")
    tiny.run("sort", "--action=symlink", "--only=flowers")
    tiny.run("sort", tiny.home / "tagged", "--action=tag")
    with finder_of(tiny) as finder:
        assert sorted(names(finder.by_words("cat", 20))) == [
            "blue0.jpg",
            "red0.jpg",
            "red1.jpg",
            "red2.jpg",
        ]
        (tiny.incoming / "red1.jpg").unlink()
        tiny.run("undo", tiny.home / "tagged/red2.jpg")
        assert sorted(names(finder.by_words("cat", 20))) == ["blue0.jpg", "red0.jpg"]


def test_threads_search_side_by_side(tiny):
    file_with_embeddings(tiny, PHOTOS)

    def search(words):
        with finder_of(tiny) as finder:
            return finder.by_words(words, 5)

    phrases = ["a cat", "a dog", "a cat", "snow"]
    with ThreadPoolExecutor(len(phrases)) as threads:
        assert list(threads.map(search, phrases)) == list(map(search, phrases))


def test_a_disk_that_is_away_is_named_and_its_photos_are_indexed_once_it_is_back(
    tiny, in_namespace
):
    in_namespace("mkdir disk out && mount -t tmpfs none disk && mount --bind disk out")
    tiny.drop(PHOTOS)
    tiny.run("sort")
    in_namespace("umount out")
    away = tiny.run("find", "cat", status=1)
    assert "nothing is mounted" in away.stderr
    assert "Indexing" not in away.stderr
    in_namespace("mount --bind disk out")
    assert len(tiny.json("find", "cat")) == len(PHOTOS)
