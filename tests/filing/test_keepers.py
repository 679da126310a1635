"""With no `action` set, nothing is taken out of a synced or catalogued tree."""

import pytest
from support import flower, other, tree, wait_for, write

PHOTO = {"a.jpg": b"a"}


@pytest.mark.parametrize("top", ["in", "in/phone", "above"])
@pytest.mark.parametrize(
    "marker",
    [
        *(".stfolder/x", ".sync_58a3b2c1d0e9.db", "._sync_58a3.db", ".dropbox", ".sync/ID"),
        *(".SynologyWorkingDirectory/x", "digikam4.db", "My Catalog.lrcat", "Lightroom/a.lrcat"),
        *(".immich", ".ppstorage"),
    ],
)
def test_photos_under_a_marker_are_copied_once(bench, marker, top):
    if top == "above":
        bench.incoming.rmdir()
        (bench.home / "above/in").mkdir(parents=True)
        bench.incoming.symlink_to(bench.home / "above/in")
    write(bench.home / top, {marker: b""})
    bench.sort({"phone/2027/a.jpg": b"a", "b.jpg": b"b"})
    assert (bench.incoming / "phone/2027/a.jpg").exists()
    assert (bench.incoming / "b.jpg").exists() == (top != "in/phone")
    assert len(tree(bench.sorted)) == 2
    bench.sort()
    assert not bench.judge.judged


def test_a_move_within_the_tree_is_still_a_move(bench):
    write(bench.home, {".stfolder/x": b""})
    bench.sort(PHOTO)
    assert bench.trees() == ({}, {"flowers/a.jpg": b"a"})


def test_a_programs_settings_in_the_home_folder_mark_nothing(site, second_device):
    site.sorted = second_device
    site.configure(destination=second_device)
    write(site.home, {".dropbox/info.json": b"{}"})
    site.drop({"a.jpg": flower()})
    site.run("sort")
    site.expect({"flowers/a.jpg": flower()})


def test_every_command_says_what_it_does_and_why_and_move_still_moves(site):
    site.drop(files := {"a.jpg": flower(), "digikam4.db": b""})
    assert "digiKam catalogues" in (checked := site.run("check").stdout)
    assert "action       copy" in checked
    plan = site.run("sort", "--dry-run").stdout
    assert "(copy, 0." in plan and "1 file would be copied" in plan and "digikam4.db" in plan
    assert "1 file was copied" in site.run("sort").stdout
    site.expect({"flowers/a.jpg": flower()}, files)
    assert "digiKam" in site.run("status", site.incoming / "a.jpg").stdout
    assert "moved" in (usage := site.run("sort", "--help").stdout) and "copied" in usage

    site.configure(action="move")
    assert "1 file was moved" in site.run("sort").stdout
    site.expect({"flowers/a.jpg": flower()}, {"digikam4.db": b""})


def test_a_running_daemon_heeds_a_marker_that_comes_later(site):
    site.start()
    site.drop({"a.jpg": flower()})
    site.expect({"flowers/a.jpg": flower()})
    site.drop(kept := {".stfolder/x": b"", "b.jpg": other()})
    site.expect({"flowers/a.jpg": flower(), "noflowers/b.jpg": other()}, kept)
    assert "Syncthing" in wait_for(lambda: site.events("copying, not moving"))[0]["cause"]


@pytest.mark.parametrize("action", ["tag", "copy", "symlink"])
def test_a_config_that_loses_its_action_moves_nothing_until_it_names_one(site, action):
    site.configure(action=action)
    site.drop({"trip/a.jpg": flower()})
    site.start()
    wait_for(lambda: site.json("status")[0]["last_batch"])
    before = tree(site.incoming)
    site.configure(action=None)
    assert f"it was `{action}`" in wait_for(lambda: site.events("reload refused"))[0]["cause"]
    site.stop()
    for command in (["run"], ["check"], ["sort"], ["sort", site.incoming / "trip"]):
        assert "`action: move`" in site.run(*command, status=78).stderr
    assert tree(site.incoming) == before
    site.configure(action="move")
    site.run("sort")
    assert not tree(site.incoming)
    site.configure(action=None)
    site.run("sort")


def test_an_action_on_the_command_line_is_for_that_batch_alone(site):
    site.drop({"a.jpg": flower()})
    site.run("sort", "--action", "copy")
    site.run("sort")
    site.expect({"flowers/a.jpg": flower()})


def test_undo_sends_no_last_copy_into_a_synced_folder(site):
    site.drop({".stfolder/x": b"", "cleared.jpg": flower(1), "kept.jpg": flower(2)})
    site.run("sort")
    (site.incoming / "cleared.jpg").unlink()
    assert "so this copy stays" in site.run("undo", status=1).stdout
    site.expect({"flowers/cleared.jpg": flower(1)}, {".stfolder/x": b"", "kept.jpg": flower(2)})
