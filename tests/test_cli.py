"""What the commands say."""

import pytest
from support import flower, named, tree


def test_a_bad_option_is_blamed_and_not_the_config(site):
    for option in ("--only", "--weights"):
        said = site.run("sort", option, "flower", status=78).stderr
        assert said.startswith(f"sorter: {option}: ")


def test_a_destination_that_tagging_cannot_use_is_not_ignored_in_silence(site):
    site.configure(action="tag")
    assert "fills no folders" in site.run("sort", "--to", site.home / "views").stderr
    assert "destination" not in site.run("check").stdout.replace(str(site.home), "")


def test_check_says_that_the_default_incoming_folder_is_not_there_yet(site):
    site.configure(incoming=None)
    assert "`sorter run` creates it" in site.run("check").stdout
    assert "`sorter sort DIR`" in site.run("sort", status=78).stderr


def test_a_photo_given_to_find_is_not_taken_for_words(site):
    site.drop(named("a.jpg"))
    assert "--like" in site.run("find", site.incoming / "a.jpg", status=2).stderr


def test_a_home_variable_in_a_pattern_excludes_that_folder(site):
    site.configure(exclude=["$HOME/in/private"])
    site.drop({"private/a.jpg": flower(), "b.jpg": flower(1)})
    site.run("sort")
    assert list(tree(site.incoming)) == ["private/a.jpg"]


@pytest.mark.parametrize(
    ("action", "plan", "summary"),
    [
        ("move", "(move)", "Put back 1 file."),
        ("copy", "(remove; the original is", "Removed 1 file that only copied or linked"),
        ("symlink", "(remove; the original is", "Removed 1 file that only copied or linked"),
        ("tag", "(remove the keyword)", "Restored the keywords of 1 sidecar."),
    ],
)
def test_undo_says_what_it_does_for_each_action(site, action, plan, summary):
    site.drop({"a.jpg": flower()})
    site.run("sort", "--action", action)
    assert plan in site.run("undo", "--dry-run").stdout
    assert site.run("undo").stdout.startswith(summary)


def test_undo_recalls_the_photos_that_it_skipped(site):
    site.drop({"a.jpg": flower()})
    site.run("sort")
    site.drop({"a.jpg": flower(1)})
    assert site.run("undo", status=1).stdout.endswith("Skipped 1 photo.\n")
    assert "skipped earlier" in site.run("undo").stdout


def test_a_dry_run_shows_where_a_symlink_will_point(site):
    site.configure(action="symlink", layout="{label}")
    site.drop({"trip/a.jpg": flower()})
    site.run("sort")
    (site.incoming / "trip").rename(site.incoming / "holiday")
    plan = site.run("sort", "--dry-run").stdout
    assert f"(point the symlink at {site.incoming}/holiday/a.jpg)" in plan
