import contextlib
import logging
import os

import pytest
import yaml
from bench import Judge
from review.page import Page
from review.served import Served

from benchmarks import browsers
from sorter.journal.analysis import Analysis
from sorter.review.pictures import Pictures


@pytest.fixture(scope="session")
def started_browsers():
    """Each is started once in a test process, when it is first needed."""
    started = {}
    yield started
    for driver in started.values():
        driver.quit()


@pytest.fixture(params=list(browsers.PROGRAMS))
def page(request, started_browsers):
    name = request.param
    if not browsers.is_installed(name):
        pytest.skip(f"needs {' and '.join(browsers.PROGRAMS[name])}")
    if name not in started_browsers:
        started_browsers[name] = browsers.start(name)
    driver = started_browsers[name]
    browsers.resize(driver, 1280, 800)
    yield Page(driver)
    # A later test's server may get the same port, and so the same storage.
    driver.execute_script("addEventListener('pagehide', () => sessionStorage.clear());")
    driver.get("about:blank")


@pytest.fixture(autouse=True)
def doubt_by_name(monkeypatch):
    """The bench's photos are listed in the order of their names."""
    judge = Judge.result

    def result(self, job):
        found, start = judge(self, job), os.fsencode(os.path.basename(job.path))[:6]
        if isinstance(found, Analysis):
            return found._replace(certainty=int.from_bytes(start.ljust(6)))
        return found

    monkeypatch.setattr(Judge, "result", result)


@pytest.fixture(scope="session")
def pictures():
    with contextlib.closing(Pictures(1)) as made:
        yield made


@pytest.fixture
def serve(pictures):
    """Starts a server for a config file."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with contextlib.ExitStack() as stack:
        yield lambda config: stack.enter_context(contextlib.closing(Served(config, pictures)))


@pytest.fixture
def configure(bench):
    """Writes the config by which the page sees the bench's archive."""

    def write(**settings):
        folders = {"incoming": "in", "destination": "out", "state": "state", "weights": "hue"}
        (bench.home / "new").write_text(yaml.safe_dump(folders | settings))
        return (bench.home / "new").replace(bench.home / "config")

    return write


@pytest.fixture
def server(serve, configure):
    return serve(configure())
