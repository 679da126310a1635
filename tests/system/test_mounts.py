"""Disks that go away or fill up, and limits of the kernel. Each test has a namespace of its own."""

import subprocess
import sys

import pytest
from support import flower, other, tree, wait_for, write

from sorter.system.mounts import Mounts


def test_an_unmounted_destination_pauses_filing_while_running_and_at_start(site, in_namespace):
    in_namespace("mkdir out disk && mount --bind disk out")
    site.start()
    site.drop({"a.jpg": flower()})
    wait_for(lambda: site.events("filed"))
    in_namespace("umount out")
    site.drop({"b.jpg": flower()})
    assert "nothing is mounted" in wait_for(lambda: site.events("paused"))[0]["cause"]
    wait_for(lambda: site.json("status")[0]["paused"])
    site.stop()
    assert "nothing is mounted" in site.run("sort", status=1).stderr
    assert "nothing is mounted" in site.run("undo", status=1).stderr
    site.start()
    wait_for(lambda: len(site.events("paused")) == 2)
    assert not list(site.sorted.iterdir())
    in_namespace("mount --bind disk out")
    wait_for(lambda: set(tree(site.home / "disk")) == {"flowers/a.jpg", "flowers/b.jpg"})

    site.stop()
    in_namespace("umount out")
    site.run("check", status=78)
    site.run("check", "--forget-mounts")


@pytest.mark.parametrize("point", ["out/flowers", "out/flowers/trip", "no\u00a0break"])
def test_any_disk_that_was_filed_on_pauses_filing_when_it_is_away(site, in_namespace, point):
    site.configure(destination=point.partition("/")[0])
    in_namespace(f"mkdir -p '{point}' disk && mount --bind disk '{point}'")
    site.start()
    site.drop({"trip/a.jpg": flower(1)})
    wait_for(lambda: site.events("filed"))
    in_namespace(f"umount '{point}'")
    site.drop({"trip/b.jpg": flower(2)})
    wait_for(lambda: site.json("status")[0]["paused"])
    assert not list((site.home / point).iterdir())
    in_namespace(f"mount --bind disk '{point}'")
    wait_for(lambda: len(tree(site.home / "disk")) == 2)
    assert len(site.events("paused")) == 1


def test_a_removable_disk_that_was_never_seen_is_not_made_up():
    assert Mounts().missing("/media/root/No such disk/photos") == "/media/root/No such disk"


def test_a_move_from_a_card_that_is_gone_waits_alone(site, in_namespace):
    write(site.home / "chip", on_card := {"a.jpg": flower(), "a.xmp": b"x"})
    in_namespace("mkdir card && mount --bind chip card")
    die_midway = (
        "import os, sys; from sorter.cli import main; from sorter.filing import transfer;"
        "transfer.rename_new = lambda *_: os._exit(9); main()"
    )
    arguments = ["sort", site.home / "card", "-c", site.config]
    killed = subprocess.run(
        [*site.prefix, sys.executable, "-c", die_midway, *arguments], env=site.env
    )
    assert killed.returncode == 9
    in_namespace("umount card")
    site.start()
    site.drop({"b.jpg": other()})
    site.expect({"noflowers/b.jpg": other()})
    assert "nothing is mounted" in site.events("a move waits")[0]["cause"]
    assert "Not yet finished" in site.run("status").stdout and not site.events("paused")
    in_namespace("mount --bind chip card")
    site.expect({"noflowers/b.jpg": other()} | {f"flowers/{k}": v for k, v in on_card.items()})
    wait_for(lambda: not tree(site.home / "chip"))


def test_a_sandbox_binding_is_crossed_but_not_taken_for_a_disk(site, in_namespace):
    in_namespace("mkdir out && mount --bind out out")
    site.drop({"a.jpg": flower()})
    site.run("sort")
    in_namespace("umount out")
    site.drop({"b.jpg": flower()})
    site.run("sort")
    site.expect({"flowers/a.jpg": flower(), "flowers/b.jpg": flower()})


def test_a_full_disk_leaves_the_source_and_no_part(site, in_namespace):
    in_namespace("mkdir out && mount -t tmpfs -o size=8k none out")
    site.drop(files := {"a.jpg": flower(size=(1200, 900))})
    assert "MB free" in site.run("check", status=1).stdout
    assert "No space left" in site.run("sort", status=1).stderr
    assert tree(site.incoming) == files and in_namespace("find out -type f") == ""


def test_a_remounted_incoming_is_scanned(site, in_namespace):
    site.start()
    (site.home / "card").mkdir()
    (site.home / "card/a.jpg").write_bytes(flower())
    in_namespace("mount --bind card in")
    site.expect({"flowers/a.jpg": flower()})


def test_past_the_watch_limit_scanning_carries_on(site, in_namespace):
    in_namespace("echo 1 > /proc/sys/user/max_inotify_watches && mkdir -p in/a/b")
    site.start()
    wait_for(lambda: site.events("cannot watch"))
    site.drop({"a/b/c.jpg": flower()})
    site.expect({"flowers/a/b/c.jpg": flower()})
    assert len(site.events("cannot watch")) == 1


def test_status_names_an_incoming_disk_that_is_away(site, in_namespace):
    in_namespace("mkdir card && mount --bind card in")
    site.run("sort")
    assert site.json("status")[0]["disks_away"] == []
    in_namespace("umount in")
    assert f"Away: nothing is mounted at {site.incoming}" in site.run("status").stdout
