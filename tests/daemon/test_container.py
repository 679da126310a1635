"""How sorter behaves in its image. `.ci/container` runs the image itself."""

import os
import shutil
import subprocess
import time

import pytest
import yaml
from support import ROOT, SORTER, flower, tree, wait_for, write

from sorter.config import load_config


@pytest.fixture
def mount(site, in_namespace, second_device):
    """Makes the site a container, and gives a function that mounts folders of its host."""
    site.env |= {"SORTER_CONTAINER": "1", "XDG_RUNTIME_DIR": str(site.home)}
    # As in a container, whatever is not mounted belongs to the root or to a /tmp in memory.
    place = in_namespace("findmnt --noheadings --output TARGET,FSTYPE --target .").split()
    if place[0] != "/" and place != ["/tmp", "tmpfs"]:
        pytest.skip("needs a temporary folder that is not a volume")

    def mount(*names, source=None):
        for name in names:
            (second_device / (source or name)).mkdir(parents=True, exist_ok=True)
            in_namespace(f"mkdir -p {name}; mount --bind {second_device}/{source or name} {name}")

    return mount


def health(site, status):
    result = subprocess.run([*SORTER, "health"], env=site.env, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout.strip()


def test_no_photo_is_filed_outside_a_volume(site, mount, second_device):
    mount("in", "state")
    (second_device / "in/a.jpg").write_bytes(flower())
    assert "is not on a volume" in site.run("sort", status=1).stderr
    assert "is not on a volume" in site.run("check", status=78).stderr
    site.start()
    wait_for(lambda: site.events("paused"))
    assert health(site, 1).startswith(f"Paused: {site.sorted} is not on a volume")
    assert not site.sorted.exists() and tree(second_device / "in") == {"a.jpg": flower()}
    mount("out")
    wait_for(lambda: tree(second_device / "out") == {"flowers/a.jpg": flower()})


def test_no_journal_is_begun_outside_a_volume(site, mount):
    mount("in", "out")
    for command in ("run", "sort"):
        assert f"{site.state} is not on a volume" in site.run(command, status=1).stderr
    assert not site.state.exists()


def test_the_hosts_bare_mount_point_is_not_taken_for_its_disk(
    site, mount, in_namespace, second_device
):
    mount("in", "out", "state")
    site.run("sort")
    in_namespace("umount out")
    mount("out", source="bare")
    (second_device / "in/a.jpg").write_bytes(flower())
    assert "is not the folder that it was" in site.run("sort", status=1).stderr
    assert not os.listdir(second_device / "bare")
    site.run("check", "--forget-mounts")
    site.run("sort")
    assert tree(second_device / "bare") == {"flowers/a.jpg": flower()}


def test_health_follows_the_daemon(site, mount):
    mount("in", "out", "state")
    assert health(site, 1) == "No daemon has started in this container."
    site.start()
    sign = site.home / "sorter-health"
    wait_for(lambda: "filed" in sign.read_text())
    assert health(site, 0) == "0 filed since the start, 0 waiting"
    long_ago = time.time() - 200
    os.utime(sign, (long_ago, long_ago))
    wait_for(lambda: sign.stat().st_mtime > long_ago + 100)
    site.stop()
    assert health(site, 1) == "Stopped"
    sign.write_text("well 0 filed")
    os.utime(sign, (long_ago, long_ago))
    assert health(site, 1).startswith("No sign of life")


def test_the_shipped_config_names_the_folders_that_compose_mounts(tmp_path, monkeypatch):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    environment = services["sorter"]["environment"]
    for name in environment:
        monkeypatch.setenv(name, f"/host/{name}")
    config = load_config(shutil.copy(ROOT / "container/config.yaml", tmp_path))
    targets = {it["target"] for it in services["sorter"]["volumes"] if isinstance(it, dict)}
    assert {environment[it.name] for it in (*config.incoming, config.destination)} <= targets
    assert config.action is None
    assert all(port.startswith("127.0.0.1:") for port in services["review"]["ports"])


def test_photos_are_copied_out_of_a_tree_whose_top_is_not_mounted(site, mount, second_device):
    mount("out", "state", "cloud/camera", "in")
    site.configure(incoming=["in", "cloud/camera"])
    write(second_device, {"in/a.jpg": flower(1), "cloud/camera/b.jpg": flower(2)})
    assert f"whether {site.home}/cloud is synced" in site.run("check").stdout
    site.run("sort")
    files = {"out/flowers/a.jpg", "out/flowers/b.jpg", "cloud/camera/b.jpg"}
    assert {name for name in tree(second_device) if name.endswith(".jpg")} == files


def test_an_incoming_folder_on_no_volume_is_not_healthy(site, mount):
    mount("out", "state")
    site.start()
    wait_for(lambda: "not on a volume" in (site.home / "sorter-health").read_text())
    assert f"{site.incoming} is not on a volume" in health(site, 1)
