import errno
import os
import threading
import time

import pytest
from support import flower, write
from watchdog.events import EventsLostEvent

from sorter.config import load_config
from sorter.filing import transfer
from sorter.imaging import UnreadableError
from sorter.service.backlog import Backlog
from sorter.service.batch import sort_batch
from sorter.service.folders import Folders
from sorter.service.intake import Intake
from sorter.service.processors import usable_processors
from sorter.service.report import Report
from sorter.service.watcher import Watcher
from sorter.service.workers import Workers


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_a_family_is_due_only_after_its_last_change_and_is_taken_once(tmp_path):
    backlog = Backlog(100, clock := Clock())
    for clock.now, name in ((0, "a.jpg"), (60, "a.xmp")):
        write(tmp_path, {name: b"x"})
        backlog.look(str(tmp_path), name)
    clock.now = 150
    assert backlog.take() is None
    write(tmp_path, {"a.jpg": b"grown, and no event told of it"})
    clock.now = 170
    assert backlog.take() is None
    clock.now = 280
    family = backlog.take()
    assert sorted(family.names) == ["a.jpg", "a.xmp"]
    write(tmp_path, {"a.xmp": b"changed while being judged"})
    backlog.look(str(tmp_path), "a.xmp")
    clock.now = 999
    assert backlog.take() is None and family.stale
    backlog.give_back(family)
    assert backlog.take() is family


def test_a_file_that_vanishes_is_no_error(tmp_path):
    backlog = Backlog(0)
    write(tmp_path, {"a.jpg": b"x"})
    backlog.look(str(tmp_path), "a.jpg")
    (tmp_path / "a.jpg").unlink()
    backlog.give_back(backlog.take())
    assert not backlog.waiting


def misbehave(_, item):
    if item == "crash":
        os.kill(os.getpid(), 11)
    if item == "hang":
        time.sleep(1000)
    if item == "hoard":
        try:
            bytearray(7 << 30)
        except MemoryError:
            return "capped"
    return item


def test_a_crash_or_a_hang_costs_only_its_item():
    items = [*range(20), "crash", *range(20), "hang", "hoard"]
    with Workers(object, 2, limit_seconds=2) as workers:
        results = dict(zip(items, workers.map(misbehave, items), strict=True))
    crash, hang = results.pop("crash"), results.pop("hang")
    assert isinstance(crash, UnreadableError) and "crashed" in str(crash) and "limit" in str(hang)
    assert results == {n: n for n in range(20)} | {"hoard": "capped"}


@pytest.mark.parametrize("code", [errno.EBUSY, errno.EIO])
def test_a_passing_error_is_retried_with_no_further_event(site, monkeypatch, code):
    site.drop({"a.jpg": flower()})
    real, errors = transfer.rename_new, [OSError(code, "passing")] * 2

    def flaky(old, new):
        if errors:
            raise errors.pop()
        real(old, new)

    monkeypatch.setattr(transfer, "rename_new", flaky)
    sort_batch(
        load_config(site.config), report := Report(), dry_run=False, progress=lambda *_: None
    )
    site.expect({"flowers/a.jpg": flower()})
    assert not report.failures and not errors


def test_lost_events_bring_a_scan_and_one_warning(site):
    intake = Intake(Folders(load_config(site.config), []), Backlog(0), rescans=False)
    intake.advance()
    watcher = Watcher([], threading.Event(), warned := set())
    site.drop({"a.jpg": flower()})
    for _ in range(2):
        watcher.dispatch(EventsLostEvent(str(site.incoming)))
    watcher.hand_over(intake)
    intake.advance()
    watcher.close()
    assert len(intake.backlog.waiting) == len(warned) == 1


def test_a_cgroup_quota_limits_the_workers(tmp_path):
    assert usable_processors(tmp_path) == len(os.sched_getaffinity(0))
    version_1 = {"cpu.cfs_quota_us": b"50000\n", "cpu.cfs_period_us": b"100000\n"}
    write(tmp_path, {"cpu.max": b"50000 100000\n"})
    for controller in ("cpu", "cpu,cpuacct"):
        write(tmp_path / controller, version_1)
    assert usable_processors(tmp_path) == 1
