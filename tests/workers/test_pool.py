import contextlib
import errno
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
import pytest
from support import ROOT, wait_for

from sorter.imaging import UnreadableError
from sorter.model.errors import ModelError
from sorter.workers.pool import Workers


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


def collect(workers):
    results = {}

    def all_in():
        results.update(workers.finished())
        return not workers.busy

    wait_for(all_in, 60)
    return results


def signal_once(_, item):
    """The first worker to get the item sends itself the signal."""
    marker, number = item
    if number and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), number)
    return "done"


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGSTOP", "SIGSEGV"])
def test_one_mishap_costs_nothing(tmp_path, caplog, name):
    items = [(tmp_path / "marker", number) for number in (0, signal.Signals[name], 0)]
    with Workers(object, 1) as workers:
        assert list(workers.map(signal_once, items)) == ["done"] * 3
    assert len(caplog.messages) == 1 and "replacing worker" in caplog.text


def announce_and_wait(_, path):
    if path:
        (path / str(os.getpid())).touch()
        time.sleep(1000)
    return "done"


def test_an_item_whose_workers_are_all_killed_is_not_blamed(tmp_path):
    with Workers(object, 1) as workers:
        workers.submit(announce_and_wait, [tmp_path, None])
        results = {}
        while workers.busy:
            for marker in tmp_path.iterdir():
                marker.unlink()
                os.kill(int(marker.name), signal.SIGKILL)
            results.update(workers.finished())
            time.sleep(0.02)
    assert results[None] == "done"
    assert results[tmp_path].errno == errno.EAGAIN and "from outside" in str(results[tmp_path])


def test_a_tool_that_kills_its_worker_blames_no_item():
    with Workers(os.abort, 1) as workers:
        results = list(workers.map(misbehave, range(40)))
    assert {result.errno for result in results} == {errno.EAGAIN}


def load_if_there(path):
    if not path.exists():
        raise ModelError("the model is gone")


def test_a_tool_that_cannot_be_made_raises_once_and_is_tried_again(tmp_path):
    with Workers(partial(load_if_there, tmp_path / "model"), 1) as workers:
        workers.submit(misbehave, [1, 2, 3])
        with pytest.raises(ModelError, match="gone"):
            collect(workers)
        assert not workers.busy
        (tmp_path / "model").touch()
        workers.submit(misbehave, [4])
        assert collect(workers) == {4: 4}


def fill_memory(_, item):
    """Joins a cgroup, in which the kernel kills it once it has grown past the limit."""
    if item is None:
        return "done"
    (item / "cgroup.procs").write_text(str(os.getpid()))
    return len([b"x" * (1 << 20) for _ in range(1000)])


@pytest.fixture
def memory_cgroup():
    """A new cgroup below the test's own."""
    own = re.search(r":memory:/(.*)", Path("/proc/self/cgroup").read_text())
    try:
        group = Path(tempfile.mkdtemp(dir=Path("/sys/fs/cgroup/memory", own[1])))
    except (TypeError, OSError):
        pytest.skip("needs to make a memory cgroup of version 1")
    yield group
    group.rmdir()


@pytest.mark.parametrize(("megabytes", "blamed"), [(300, True), (8, False)])
def test_running_out_of_memory_is_the_fault_only_of_a_greedy_item(memory_cgroup, megabytes, blamed):
    (memory_cgroup / "memory.limit_in_bytes").write_text(f"{megabytes}M")
    (memory_cgroup / "memory.swappiness").write_text("0")
    with Workers(object, 1) as workers:
        failure, other = workers.map(fill_memory, [memory_cgroup, None])
    assert other == "done" and "memory" in str(failure)
    assert isinstance(failure, UnreadableError if blamed else BlockingIOError)


def test_suspending_the_whole_group_uses_up_no_time(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, signal, time\n"
        "from sorter.workers.pool import Workers\n"
        "def suspend_all(_, item):\n"
        "    os.killpg(0, signal.SIGSTOP)\n"
        "    time.sleep(0.3)\n"
        "    return item\n"
        "if __name__ == '__main__':\n"
        "    with Workers(object, 1, limit_seconds=8) as workers:\n"
        "        print(*workers.map(suspend_all, ['done']))\n"
    )
    with subprocess.Popen(
        [sys.executable, script],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as group:
        try:
            wait_for(lambda: psutil.Process(group.pid).status() == "stopped")
            time.sleep(3)
            os.killpg(group.pid, signal.SIGCONT)
            assert group.communicate(timeout=30)[0] == b"done\n"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group.pid, signal.SIGKILL)


def test_a_worker_loads_none_of_the_libraries_that_only_the_main_process_needs():
    tasks = "sorter.sorting.worker_task, sorter.sorting.comparing, sorter.review.pictures"
    needless = "{'pydantic', 'yaml', 'structlog', 'sqlite3', 'flask'}"
    code = f"import sys, sorter.cli, {tasks}; print(*{needless} & set(sys.modules), end='')"
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60) == b""
