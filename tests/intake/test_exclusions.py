"""What is skipped in incoming, by default and by pattern."""

import os
import shutil
import subprocess

import pytest
from support import named, write

from sorter.intake.exclusions import Exclusions


def found(root, *patterns):
    """The files that a scan reaches."""
    exclusions, root, paths = Exclusions(patterns), str(root), set()
    for folder, folders, files in os.walk(root):
        folders[:] = [it for it in folders if not exclusions.why_folder(root, f"{folder}/{it}")]
        paths |= {
            f"{folder}/{it}" for it in files if not exclusions.why_file(root, f"{folder}/{it}")
        }
    return {os.path.relpath(path, root) for path in paths}


@pytest.mark.parametrize(
    "path",
    [
        ".stversions/a.jpg",
        "trip/@eaDir/a.jpg",
        "$RECYCLE.BIN/a.jpg",
        "Catalog Smart Previews.lrdata/a.dng",
        "Photos Library.photoslibrary/a.jpg",
        "shoot/CaptureOne/Cache/a.jpg",
        "iCloud Photos/Recently Deleted/a.jpg",
        "Stickers/.nomedia",
        "thumbs/CACHEDIR.TAG",
        "Google Photos/Bin/a.jpg",
        "Google\xa0Fotos/Papierkorb/a.jpg",
        "Takeout 2/Google 포토/휴지통/a.jpg",
        "Zdjęcia Google/Kosz/a.jpg",
    ],
)
def test_caches_libraries_and_bins_are_skipped(tmp_path, path):
    write(tmp_path, named(path))
    assert not found(tmp_path)


def test_albums_that_only_sound_like_those_are_not(tmp_path):
    files = named("Bin/a.jpg", "Google Photos/Friends/Bin/a.jpg", "Takeout/Drive/Bin/a.jpg")
    files |= named("lrdata/a.jpg", "Luminar/a.jpg", "takeout food/x/Trash/a.jpg")
    write(tmp_path, files)
    assert found(tmp_path) == set(files)


def test_the_bin_of_a_renamed_export_is_told_by_its_json(tmp_path):
    write(tmp_path, {"Trash/a.jpg": b"", "Trash/a.jpg.json": b'{"trashed": true}'})
    assert not found(tmp_path)


def test_a_pattern_lets_a_skipped_folder_back_in_but_no_hidden_one_nor_those_below(tmp_path):
    write(tmp_path, named("chat/.nomedia", "chat/@eaDir/a.jpg", ".old/a.jpg"))
    assert found(tmp_path, "!chat/", "!.old/") == {"chat/.nomedia"}
    assert not found(tmp_path, "!*/")


def test_letter_case_and_composed_accents_do_not_count(tmp_path):
    write(tmp_path, named("E\u0301te\u0301/a.jpg", "noël/a.jpg", "a.GIF", "a.jpg"))
    assert found(tmp_path, "été/", "NOE\u0308L", "*.gif") == {"a.jpg"}


def test_the_reason_quotes_the_pattern_as_it_was_typed():
    assert Exclusions(["*.GIF"]).why_file("/", "/a.gif") == "it matches `*.GIF` in `exclude`"


@pytest.mark.parametrize("pattern", ["a\\", "!", "[z-a]"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(ValueError, match=r"is not a gitignore pattern: \w") as raised:
        Exclusions(["fine", pattern])
    assert f"`{pattern}`" in str(raised.value)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_patterns_mean_what_they_mean_to_git(tmp_path):
    root = tmp_path / "in"
    folders = ("", "a/", "a/b/", "b/", "b/a/", "a/b/c/", "new\nline/")
    write(root, named(*(folder + name for folder in folders for name in ("x.jpg", "y.gif")), "b/b"))
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "git"], check=True)
    for line in [
        *("a", "/a", "b/", "a/b", "*.gif !a/", "*.gif !a/*.gif", "a/ !a/x.jpg", "a/** !a/x.jpg"),
        *("a/* !a/b", "* !*/ !*.jpg", "**/b/*.jpg", "a/**/y.gif", "a/**/", "?.[g-h]if", "#a", "**"),
    ]:
        (tmp_path / "patterns").write_text(line.replace(" ", "\n"))
        command = ["git", "--git-dir=../git", "--work-tree=.", "ls-files", "-oz", "-X../patterns"]
        listed = subprocess.run(command, cwd=root, check=True, capture_output=True, text=True)
        assert found(root, *line.split()) == set(listed.stdout.split("\0")[:-1]), line
