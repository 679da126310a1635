"""SIGKILL at random moments. `--kills 100` makes 500 in all."""

import os
import random
import signal
import time
from collections import Counter

import pytest
from support import SIDECAR, flower, other, tree, wait_for

from sorter.journal.journal import Journal


def visible(folder):
    return [data for name, data in tree(folder).items() if "/." not in f"/{name}"]


@pytest.mark.parametrize("devices", [1, 2])
def test_kills_lose_nothing_and_double_nothing(site, second_device, devices, request):
    if devices == 2:
        site.sorted = second_device
    site.configure(destination=site.sorted, settle_seconds=0)
    rng, dropped, midway = random.Random(devices), {}, 0
    journal, photos = Journal(site.state, writable=False), (flower(), other())
    for kill in range(request.config.getoption("--kills")):
        files = {}
        for number in range(12):
            name = f"{kill}/{number}"
            files[f"{name}.jpg"] = rng.choice(photos) + name.encode() + b"." * rng.randrange(30_000)
            files[f"{name}.xmp"] = name.encode()
        site.drop(files)
        dropped |= files
        daemon = site.start()
        # Most of a run is judging, so three kills in four are aimed at the moves.
        deadline = time.monotonic() + rng.uniform(0, 0.5) + (10 if kill % 4 else 0)
        while time.monotonic() < deadline and not (kill % 4 and journal.moves.unfinished()):
            if not os.listdir(site.incoming / str(kill)):
                break
        time.sleep(rng.uniform(0, 0.004 * devices))
        os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()
        midway += bool(journal.moves.unfinished())
        assert set(visible(site.incoming) + visible(site.sorted)) == set(dropped.values())

    site.start()
    wait_for(lambda: not tree(site.incoming) and not journal.moves.unfinished())
    site.stop()
    print(f"{midway} kills fell between a move's two journal entries")
    filed = tree(site.sorted)
    assert Counter(filed.values()) == Counter(dropped.values())
    assert all(name[:-3] + "xmp" in filed for name in filed)
    assert sorted(journal.read(str, "SELECT path FROM files")) == sorted(
        str(site.sorted / name) for name in filed
    )
    site.run("undo", "--since", "1d")
    site.expect({}, dropped)


@pytest.mark.parametrize("action", ["copy", "symlink", "tag"])
def test_kills_leave_each_original_one_entry_or_keyword(site, action, request):
    site.configure(action=action, only="flowers", layout="{label}/{year}", settle_seconds=0)
    rng, dropped = random.Random(action), {}
    journal, photos = Journal(site.state, writable=False), (flower(), flower(), other())
    for kill in range(request.config.getoption("--kills")):
        files = {f"{kill}-{n}.jpg": rng.choice(photos) + b"%d %d" % (kill, n) for n in range(20)}
        files |= {name[:-3] + "xmp": SIDECAR for name in list(files)[::2]}
        site.drop(files)
        dropped |= files
        daemon, deadline = site.start(), time.monotonic() + 2
        while time.monotonic() < deadline and not journal.moves.unfinished():
            pass
        time.sleep(rng.uniform(0, 0.01))
        os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()

    site.run("sort")
    flowers = {name for name, data in dropped.items() if data.startswith(flower())}
    if action == "tag":
        counts = {name: data.count(b">flowers<") for name, data in tree(site.incoming).items()}
        assert {name.split(".")[0] + ".jpg" for name in counts if counts[name] == 3} == flowers
    else:
        sidecars = {name[:-3] + "xmp" for name in flowers} & dropped.keys()
        assert set(os.listdir(site.sorted / "flowers/undated")) == flowers | sidecars
    site.run("undo", "--since", "1d")
    assert tree(site.incoming) == dropped
    assert not [path for path in site.sorted.rglob("*") if not path.is_dir()]
