"""A sidecar is swapped only if it is unchanged, and no save of an editor is ever lost."""

import contextlib
import errno
import functools
import itertools
import os
import struct
import subprocess
import sys
import time

import pytest
from faulty_disk import Crash, Disk
from support import tree, write

from sorter.filing.keywords import SidecarError
from sorter.filing.keywords.sidecars import read_sidecar
from sorter.filing.rewrite import rewrite, tidy
from sorter.system.errors import BusyError

DISKS = ["plain", "no-noreplace", "no-links"]
CHANGES = [(None, b"new"), (b"old", b"new"), (b"old", None), (b"", b"new"), (b"old", b"")]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


class Folder:
    def __init__(self, path, sidecar):
        self.path, self.sidecar, self.photo = path, path / "a.xmp", path / "a.jpg"
        write(path, {"a.jpg": b"photo"} | ({} if sidecar is None else {"a.xmp": sidecar}))

    def rewrite(self, old, new):
        rewrite(str(self.sidecar), old, new, part=f"{self.path}/.part", like=str(self.photo))

    def tidy(self, old, new):
        tidy(str(self.sidecar), old, new, part=f"{self.path}/.part")

    def files(self):
        return {name: data for name, data in tree(self.path).items() if name != "a.jpg"}


def holding(content):
    return {} if content is None else {"a.xmp": content}


@pytest.mark.parametrize("kind", DISKS)
@pytest.mark.parametrize(("old", "new"), CHANGES)
@pytest.mark.parametrize("error", [Crash, errno.EIO])
def test_a_failure_at_any_call_leaves_the_old_file_or_the_new(tmp_path, kind, old, new, error):
    for call in itertools.count(1):
        folder = Folder(tmp_path / str(call), old)
        with pytest.MonkeyPatch.context() as patch:
            disk = Disk(patch, kind, tmp_path)
            disk.fail_at, disk.error = call, error
            with contextlib.suppress(Crash, OSError):
                folder.rewrite(old, new)
            finished, disk.fail_at = disk.calls < call, None
            folder.tidy(old, new)
        assert folder.files() in (holding(old), holding(new)), call
        if finished:
            assert folder.files() == holding(new)
            return


def save_in_place(path):
    path.write_bytes(b"theirs")


def save_by_rename(path):
    path.with_name("temporary").write_bytes(b"theirs")
    path.with_name("temporary").replace(path)


class EditedDisk(Disk):
    """An editor saves just before one chosen call."""

    edit_at, edit = None, None

    def wrapped(self, name, call):
        def preceded(*arguments, **options):
            if self.calls == self.edit_at:
                self.edit()
            return call(*arguments, **options)

        return super().wrapped(name, preceded)


@pytest.mark.parametrize("kind", DISKS[:2])
@pytest.mark.parametrize(("old", "new"), CHANGES[:3])
@pytest.mark.parametrize("save", [save_in_place, save_by_rename])
def test_a_save_at_any_call_survives_even_with_a_crash_after_it(tmp_path, kind, old, new, save):
    for call, later in itertools.product(range(1, 40), [1, 2, 3, 5, 8, 12, 99]):
        folder = Folder(tmp_path / f"{call}-{later}", old)
        with pytest.MonkeyPatch.context() as patch:
            disk = EditedDisk(patch, kind, tmp_path)
            disk.edit_at, disk.edit = call, functools.partial(save, folder.sidecar)
            disk.fail_at, disk.error = call + later, Crash
            with contextlib.suppress(Crash, BusyError):
                folder.rewrite(old, new)
            if disk.calls < call:
                return
            disk.edit_at = disk.fail_at = None
            folder.tidy(old, new)
        files = folder.files()
        assert files.pop("a.xmp") == b"theirs", (call, later)
        assert files in ({}, {"a.kept-2.xmp": old}), (call, later)


def test_a_file_that_an_editor_makes_while_the_old_one_is_aside_does_not_replace_it(tmp_path):
    folder = Folder(tmp_path, b"blank")
    write(tmp_path, {".part": b"history", ".part~": b"history and keyword"})
    folder.tidy(b"history", b"history and keyword")
    assert folder.files() == {"a.xmp": b"blank", "a.kept-2.xmp": b"history"}


APPENDER = """
import sys, time
for number in range(1000):
    with open(sys.argv[1], "a") as file:
        file.write(f"{number}\\n")
    time.sleep(number % 7 / 2000)
"""


def test_a_real_writer_loses_no_line(tmp_path):
    folder, rewrites = Folder(tmp_path, b""), 0
    with subprocess.Popen([sys.executable, "-c", APPENDER, folder.sidecar]) as writer:
        while writer.poll() is None:
            old = read_sidecar(str(folder.sidecar))
            with contextlib.suppress(BusyError):
                folder.rewrite(old, old + b"ours\n")
                rewrites += 1
    lines = {line for data in folder.files().values() for line in data.split()}
    assert lines >= {b"%d" % number for number in range(1000)}
    assert rewrites
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("expected", [None, b"other"])
def test_other_bytes_than_expected_are_left(tmp_path, expected):
    folder = Folder(tmp_path, b"old")
    with pytest.raises(BusyError):
        folder.rewrite(expected, b"new")
    assert folder.files() == holding(b"old")


def test_a_file_that_is_open_for_writing_is_left(tmp_path):
    folder = Folder(tmp_path, b"old")
    with folder.sidecar.open("ab"), pytest.raises(BusyError):
        folder.rewrite(b"old", b"new")
    assert folder.files() == holding(b"old")


@pytest.mark.parametrize("new", [b"new", None])
def test_a_read_only_file_is_refused_even_to_root(tmp_path, new):
    folder = Folder(tmp_path, b"old")
    folder.sidecar.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        folder.rewrite(b"old", new)


@needs_root
def test_a_file_keeps_its_owner_mode_and_acl_but_not_its_time(tmp_path):
    folder = Folder(tmp_path, b"old")
    entries = [(1, 6, -1), (2, 6, 77), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(folder.sidecar, "system.posix_acl_access", acl)
    os.chown(folder.sidecar, 12, 34)
    os.utime(folder.sidecar, (0, 0))
    folder.rewrite(b"old", b"new")
    status = folder.sidecar.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (12, 34, 0o660)
    assert os.getxattr(folder.sidecar, "system.posix_acl_access") == acl
    assert status.st_mtime > time.time() - 60


@needs_root
def test_a_file_whose_owner_cannot_be_kept_is_refused(tmp_path):
    folder = Folder(tmp_path, b"old")
    os.chown(folder.sidecar, 12, 34)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(PermissionError, match="owner"):
        Disk(patch, "no-links", tmp_path)
        folder.rewrite(b"old", b"new")
    assert folder.files() == holding(b"old")


@pytest.mark.parametrize(("photo", "sidecar"), [(0o600, 0o600), (0o750, 0o640), (0o444, 0o644)])
def test_a_new_file_is_as_private_as_its_photo(tmp_path, photo, sidecar):
    folder = Folder(tmp_path, None)
    folder.photo.chmod(photo)
    folder.rewrite(None, b"new")
    assert folder.sidecar.stat().st_mode & 0o777 == sidecar


def test_only_a_small_regular_file_is_read(tmp_path):
    write(tmp_path, {"file": b"text", "huge": b""})
    os.truncate(tmp_path / "huge", 1 << 30)
    os.symlink("file", tmp_path / "link")
    os.symlink("none", tmp_path / "dangling")
    os.mkfifo(tmp_path / "fifo")
    assert read_sidecar(f"{tmp_path}/file") == b"text"
    assert read_sidecar(f"{tmp_path}/none") is None
    for name in ("huge", "link", "dangling", "fifo", "."):
        with pytest.raises(SidecarError):
            read_sidecar(f"{tmp_path}/{name}")
