import os
import pwd
import re
import shutil
import signal
import socket
import subprocess

import pytest
from support import ROOT, flower, tree, wait_for, write

from sorter.config import load_config
from sorter.daemon import units


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_the_notify_protocol(site):
    name = f"sorter-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("\0" + name)
        manager.settimeout(30)

        def hear(start):
            while not manager.recv(4096).decode().startswith(start):
                pass

        site.env |= {"NOTIFY_SOCKET": "@" + name, "WATCHDOG_USEC": "1000000"}
        daemon = site.spawn("run")
        hear("READY=1")
        hear("WATCHDOG=1")
        site.drop({"a.jpg": flower()})
        hear("STATUS=1 filed")
        for change in (lambda: daemon.send_signal(signal.SIGHUP), lambda: site.configure(bad=1)):
            change()
            hear("RELOADING=1")
            hear("READY=1")
        daemon.terminate()
        hear("STOPPING=1")
        assert daemon.wait(5) == 0


def test_journald_gets_priorities(site):
    site.drop({"bad.jpg": b"junk"})
    with site.log.open("wb") as log:
        site.env["JOURNAL_STREAM"] = f"{site.log.stat().st_dev}:{site.log.stat().st_ino}"
        site.spawn("run", stderr=log)
    wait_for(lambda: "bad.jpg" in site.log.read_text())
    assert {line[:3] for line in site.log.read_text().splitlines()} == {"<6>", "<4>"}


def test_a_bad_config_exits_with_the_status_that_prevents_restarts(site):
    site.configure(weights="missing")
    assert "weights" in site.run("run", status=78).stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("kind", ["user", "system"])
def test_shipped_and_installed_units_verify(site, kind):
    site.config = site.home / 'my "odd" 100% $HOME.yaml'
    site.configure(incoming="in 50%h")
    if kind == "user":
        site.run("service", "install")
        installed = site.home / ".config/systemd/user/sorter.service"
    else:
        account = pwd.getpwnam("nobody").pw_name
        text = site.run("service", "install", "--system", "--user", account, "--print").stdout
        (installed := site.home / "sorter.service").write_text(text)
        assert f'ReadWritePaths="-{site.home}/in 50%%h"' in text and "User=nobody" in text
    assert r'my \"odd\" 100%% $$HOME.yaml"' in installed.read_text()
    for unit in (ROOT / "systemd" / kind / "sorter.service", installed):
        result = analyze("verify", "--man=no", unit)
        assert result.returncode == 0, result.stderr
        assert not re.search(r"(?i)ignoring|unknown|invalid", result.stderr)
        if kind == "system":
            report = analyze("security", "--offline=true", unit).stdout
            assert float(re.search(r"exposure level for \S+ (\d+\.\d)", report)[1]) <= 2.5


def test_the_system_unit_refuses_root(site):
    assert "root" in site.run("service", "install", "--system", "--user", "root", status=2).stderr


def system_unit(site):
    return site.run("service", "install", "--system", "--user", "nobody", "--print").stdout


def test_units_carry_the_variables_that_the_config_uses(site):
    site.env |= {"USER": "root", "PHOTOS": "/srv/50% of them", "UNUSED": "1"}
    site.configure(incoming="/media/$USER/card", destination="${PHOTOS}/$UID")
    own, system = site.run("service", "install", "--print").stdout, system_unit(site)
    assert 'Environment="USER=root"' in own and 'Environment="USER=nobody"' in system
    assert 'ReadWritePaths="-/media/nobody/card"' in system
    assert f'them/{pwd.getpwnam("nobody").pw_uid}"' in system
    for unit in (own, system):
        assert 'Environment="PHOTOS=/srv/50%% of them"' in unit and "UNUSED" not in unit


@pytest.mark.parametrize("there_at_the_start", [True, False])
def test_the_sandbox_sees_a_disk_go_and_come_back(site, in_namespace, there_at_the_start):
    """Builds the unit's ReadWritePaths as systemd does: each is bound, unless it is a mount."""
    in_namespace("mount --make-rshared / && mkdir disk one two")
    in_namespace("mount -t tmpfs one one && mount -t tmpfs two two && mount --bind one disk")
    site.configure(destination="disk/sorted")
    site.run("sort")
    site.drop({"a.jpg": flower(1)})
    site.run("sort")
    unit = system_unit(site)
    assert "RequiresMountsFor" not in unit
    if not there_at_the_start:
        in_namespace("umount disk")
    binds = [
        f"mountpoint -q {path} || ! test -e {path} || mount --rbind {path} {path}"
        for path in re.findall(r'ReadWritePaths="-(.*)"', unit)
    ]
    script = "; ".join([*binds, 'exec "$@"'])
    site.prefix, outside = [*site.prefix, "unshare", "-m", "--propagation=slave"], site.prefix
    site.prefix += ["sh", "-c", script, "sh"]
    daemon = site.start()
    site.prefix = outside
    if there_at_the_start:
        in_namespace("umount disk")

    write(site.incoming, {"b.jpg": flower(2)})
    wait_for(lambda: site.events("paused"))
    assert not tree(site.home / "disk") and daemon.poll() is None
    in_namespace("mount --bind two disk")
    wait_for(lambda: not tree(site.incoming))
    assert in_namespace("ls two/sorted/flowers") == "b.jpg\n"


def test_deleted_folders_are_made_again_as_the_account(site, in_namespace):
    """But not on another disk, whose mount point may be bare by then."""
    in_namespace("mkdir disk && mount -t tmpfs disk disk")
    site.configure(incoming="/srv/in $5", destination="disk/sorted", state="/var/lib/photos")
    unit, nobody = system_unit(site), pwd.getpwnam("nobody")
    command = re.search(r"ExecStartPre=(.*)", unit)[1]
    assert command.startswith(f"-+setpriv --reuid={nobody.pw_uid} --regid={nobody.pw_gid} ")
    assert '"/srv/in $$5"' in command and "disk" not in command
    assert '"/var/lib/photos"' in command and 'ReadWritePaths="-/var/lib/photos"' in unit


def test_the_service_does_not_start_without_the_disk_of_its_state(site, in_namespace):
    in_namespace("mkdir disk && mount -t tmpfs disk disk")
    site.configure(state="disk/state")
    unit = system_unit(site)
    assert f'ReadWritePaths="{site.home}/disk/state"' in unit and unit.count("disk/state") == 1


@pytest.mark.parametrize(
    ("incoming", "destination", "opened", "system", "home"),
    [
        ("/home/ann/in", "/home/ann/out", "/home/ann", "strict", "read-only"),
        ("/home/ann/in", "/home/shared", "/home", "strict", "no"),
        ("/opt/in", "/srv/out", "/", "full", "no"),
    ],
)
def test_no_protection_overrules_the_opening_for_links(
    site, incoming, destination, opened, system, home
):
    site.configure(action="link", incoming=incoming, destination=destination)
    expected = {f'ReadWritePaths="-{opened}"', f"ProtectSystem={system}", f"ProtectHome={home}"}
    assert expected <= set(system_unit(site).splitlines())


@pytest.mark.parametrize(("kind", "opened"), [("ext4", "/mnt/my disk"), ("autofs", "/mnt")])
def test_an_automount_is_opened_by_its_parent(site, monkeypatch, kind, opened):
    write(site.home, {"mounts": rf"systemd-1 /mnt/my\040disk {kind} rw 0 0".encode()})
    monkeypatch.setattr(units, "MOUNT_TABLE", site.home / "mounts")
    monkeypatch.setattr(units, "mount_point", lambda it: "/mnt/my disk" if "my disk" in it else "/")
    site.configure(destination="/mnt/my disk/sorted")
    unit = units.system_unit(load_config(site.config), pwd.getpwnam("nobody"))
    assert f'ReadWritePaths="-{opened}"' in unit
