import os
import subprocess
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Or each of a thousand processes would compile the whole program anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import pytest

pytest.register_assert_rewrite("support")
from bench import Bench  # noqa: E402
from support import Site, flower, other, write  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--stories", type=int, default=60, help="Seeds in the property test of shots")
    parser.addoption("--kills", type=int, default=6, help="SIGKILLs in each crash test")


def _trained(home, flowers, others):
    write(home / "set/flowers", {f"{n}.jpg": flowers(n) for n in range(12)})
    write(home / "set/noflowers", {f"{n}.jpg": others(n) for n in range(12)})
    Site(home, "hue").run("train", home / "set", "--recipe", "hue", "--out", home / "toy")
    return home / "toy"


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Weights for which red is a flower and blue is not."""
    return _trained(tmp_path_factory.mktemp("toy"), flower, other)


@pytest.fixture(scope="session")
def contrary(tmp_path_factory):
    """The other way round."""
    return _trained(tmp_path_factory.mktemp("contrary"), other, flower)


@pytest.fixture
def site(tmp_path, toy):
    made = Site(tmp_path, toy)
    yield made
    made.close()


@pytest.fixture
def bench(tmp_path):
    made = Bench(tmp_path)
    yield made
    made.journal.close()


@pytest.fixture
def second_device(tmp_path):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        assert os.stat(folder).st_dev != tmp_path.stat().st_dev
        yield Path(folder)


@pytest.fixture
def unprivileged(site):
    """A site whose sorter is bound by permissions, even when the tests run as root."""
    if os.geteuid() == 0:
        site.prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    return site


@pytest.fixture
def in_namespace(site):
    """Gives the site's sorter mounts of its own, and runs shell lines among them."""
    holder = subprocess.Popen(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", "echo; exec cat"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    with holder:
        if not holder.stdout.readline():
            pytest.skip("needs user namespaces")
        site.prefix = ["nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials"]

        def shell(line):
            command = [*site.prefix, "sh", "-c", f'cd "$0" && {line}', site.home]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        yield shell
