"""Filing under errors and crashes injected at each system call."""

import contextlib
import errno
import os
import random
import shutil
from collections import Counter
from itertools import product

import pytest
from faulty_disk import DISKS, Crash, Disk
from support import tree, write

from sorter.filing import transfer
from sorter.filing.filer import Filer
from sorter.filing.shot import Shot
from sorter.filing.undo import Choice, undo_chosen
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.journal.plans import Move, Purpose
from sorter.journal.records import Route
from sorter.system.errors import StateError
from sorter.system.signature import signature_of


def shots_in(root):
    by_stem = {}
    for name in sorted(tree(root / "in")):
        if "/." not in f"/{name}":
            path = str(root / "in" / name)
            by_stem.setdefault(name[:-4], {})[path] = signature_of(path)
    return [Shot(next(iter(files)), files) for files in by_stem.values()]


def file_all(root, shots=None, pulse=lambda: None):
    filer = Filer(Journal(root / "state"), pulse)

    def planned(shot):
        folder = shot.folder.replace(f"{root}/in", f"{root}/out/flowers")
        steps = filer.planner.to_folder(shot.drafts("move"), folder)
        analysis, route = Analysis("flowers", 0, 0), Route("move", "{label}", (), "in", "", "")
        return Move(Purpose.SORT, steps, "flowers", 0, f"{root}/out", analysis, route)

    try:
        with filer.locked():
            filer.apply(moves := [planned(shot) for shot in shots or shots_in(root)])
        return moves
    finally:
        filer.journal.close()


def undo_all(root):
    filer = Filer(Journal(root / "state"))
    try:
        return list(undo_chosen(filer, Choice(since=0)))
    finally:
        filer.journal.close()


def random_tree(root, seed):
    """New files, and at their targets nothing, the same bytes or a stranger's."""
    rng, new, standing = random.Random(seed), {}, {}
    for stem, fate in zip(rng.sample(["a", "b", "x/a", "x/y/é"], 3), "nsc", strict=True):
        new[f"{stem}.jpg"] = rng.randbytes(20)
        if fate != "n":
            standing[f"flowers/{stem}.jpg"] = (
                new[f"{stem}.jpg"] if fate == "s" else rng.randbytes(20)
            )
        elif rng.random() < 0.5:
            new[f"{stem}.xmp"] = rng.randbytes(20)
    write(root / "in", new)
    write(root / "out", standing)
    return new, standing


@pytest.mark.parametrize("undoing", [False, True])
@pytest.mark.parametrize(
    ("kind", "error"), [*product(DISKS, [errno.EIO, Crash]), ("across", errno.ENOSPC)]
)
def test_no_failing_call_loses_overwrites_or_doubles_a_file(second_device, kind, error, undoing):
    for fail_at in range(1, 1000):
        root = second_device / str(fail_at)
        new, standing = random_tree(root, f"{kind}{error}")
        shots = shots_in(root)
        if undoing:
            file_all(root)
        with pytest.MonkeyPatch.context() as patch:
            disk = Disk(patch, kind, root)
            disk.fail_at, disk.error = fail_at, error
            with contextlib.suppress(Crash, StateError, OSError):
                undo_all(root) if undoing else file_all(root, shots)
            reached, disk.fail_at = disk.calls >= fail_at, None

            found = tree(root / "in") | {f"out/{k}": v for k, v in tree(root / "out").items()}
            whole = {data for name, data in found.items() if "/." not in f"/{name}"}
            assert whole - {b""} == {*new.values(), *standing.values()}, fail_at

            if not undoing:
                file_all(root)
                assert not tree(root / "in"), fail_at
                assert Counter(tree(root / "out").values()) == Counter(whole - {b""}), fail_at
            undo_all(root)
            assert (tree(root / "in"), tree(root / "out")) == (new, standing), fail_at
        shutil.rmtree(root)
        if not reached:
            break
    assert 20 < fail_at < 999


@pytest.mark.parametrize("kind", DISKS)
def test_a_name_taken_at_the_last_moment_is_not_overwritten(tmp_path, monkeypatch, kind):
    write(tmp_path, {"old": b"ours", "new": b"theirs"})
    Disk(monkeypatch, kind, tmp_path)
    with pytest.raises(FileExistsError):
        transfer.rename_new(str(tmp_path / "old"), str(tmp_path / "new"))
    assert tree(tmp_path) == {"old": b"ours", "new": b"theirs"}


def test_a_photo_that_replaces_the_source_just_before_its_removal_survives(tmp_path, monkeypatch):
    write(tmp_path, {"in/a.jpg": b"first", "next": b"second"})
    Disk(monkeypatch, "across", tmp_path)
    rename = os.rename

    def racing(old, new):
        if new.endswith(".old"):
            rename(tmp_path / "next", old)
        rename(old, new)

    monkeypatch.setattr(os, "rename", racing)
    file_all(tmp_path)
    assert tree(tmp_path / "in") == {"a.jpg": b"second"}
    assert tree(tmp_path / "out") == {"flowers/a.jpg": b"first"}


def test_a_file_is_never_its_own_duplicate(tmp_path):
    write(tmp_path, {"in/a.jpg": b"only"})
    (tmp_path / "out").mkdir()
    (tmp_path / "out/flowers").symlink_to(tmp_path / "in")
    [outcome] = file_all(tmp_path)
    assert outcome.error and tree(tmp_path / "in") == {"a.jpg": b"only"}


def test_a_source_that_grows_during_the_copy_stays(tmp_path, monkeypatch):
    write(tmp_path, {"in/a.jpg": b"start"})
    Disk(monkeypatch, "across", tmp_path)

    def grow():
        if list(tmp_path.glob("out/flowers/.*")) and tree(tmp_path / "in")["a.jpg"] == b"start":
            write(tmp_path, {"in/a.jpg": b"start and more"})

    file_all(tmp_path, pulse=grow)
    assert tree(tmp_path / "in") == {"a.jpg": b"start and more"} and not tree(tmp_path / "out")


def test_a_file_system_that_renumbers_on_rename_gets_no_double(bench, monkeypatch):
    lstat = os.lstat

    def numbered_by_path(path):
        status = lstat(path)
        extra = {name: getattr(status, name) for name in ("st_mtime_ns", "st_ctime_ns")}
        return os.stat_result((status[0], hash(str(path)) % 2**60, *status[2:]), extra)

    monkeypatch.setattr(os, "lstat", numbered_by_path)
    Disk(monkeypatch, "across", bench.home)
    bench.sort({"a.jpg": b"a"})
    assert bench.trees() == ({}, {"flowers/a.jpg": b"a"}) and not bench.report.failures
