"""Times the review page in Chromium, with 100,000 photos: `python -m benchmarks.review DATA`."""

import contextlib
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.webdriver import WebDriver

from benchmarks import browsers
from benchmarks.find import PHOTOS, RUNS, fill, new_phrases
from benchmarks.rig import Rig, Rows, measurements, timed
from sorter.journal.browsing import Period
from sorter.journal.journal import Journal

REAL_PHOTOS = 100
"""The most doubtful are real, so that the first screen has pictures to decode."""
HAS_CARDS = "document.querySelector('#grid[aria-busy=false] .name')"
HAS_PICTURES = "[...document.querySelectorAll('#grid img')].every(it => it.naturalWidth)"
HAS_SURVEYED = "performance.getEntriesByType('resource').some(it => it.name.endsWith('/survey'))"


def fill_with_doubts(rig: Rig, data: Path) -> None:
    fill(rig, PHOTOS)
    with contextlib.closing(Journal(rig.home / "state")) as journal:
        # Doubt has nothing to do with the order of filing, which makes listing by it slower.
        journal.run("UPDATE shots SET certainty = abs(random() % 100000) / 1e4")
        first = [it.id for it in journal.browsing.most_doubtful(Period())[:REAL_PHOTOS]]
        real = sorted((data / "photos/train").rglob("*.jpg"))
        for filed, photo in zip(journal.browsing.photo_paths(first), real, strict=False):
            shutil.copyfile(photo, filed.path)


@contextlib.contextmanager
def served(rig: Rig) -> Iterator[str]:
    command = rig.command("review", "--no-browser")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield next(iter(server.stdout or ())).decode().strip()
        finally:
            server.terminate()


def wait(driver: WebDriver, condition: str) -> None:
    deadline = time.monotonic() + 120
    while not driver.execute_script(f"return Boolean({condition})"):
        assert time.monotonic() < deadline, condition
        time.sleep(0.02)


def one_visit(driver: WebDriver, address: str, phrase: str) -> Iterator[tuple[str, float]]:
    def step(action: Callable[[], object], condition: str) -> float:
        return timed(action) + timed(lambda: wait(driver, condition))

    def press(*keys: str) -> Callable[[], None]:
        return ActionChains(driver).send_keys(*keys).perform

    def said(word: str) -> str:
        return f"document.querySelector('#message').textContent.startsWith('{word}')"

    seconds = step(lambda: driver.get(address), HAS_CARDS)
    yield "the first screen", seconds
    seconds += timed(lambda: wait(driver, HAS_PICTURES))
    yield "with all its pictures", seconds
    yield "with drags and deletions counted", seconds + timed(lambda: wait(driver, HAS_SURVEYED))
    yield "moving a screen of photos", step(press("a", "m"), said("Moved"))
    yield "undoing that", step(press("u"), said("Undone"))
    press("/", phrase)()
    has_results = f"document.querySelector('#config-line') && {HAS_CARDS}"
    yield "a search for new words", step(press(Keys.ENTER), has_results)


def page(rig: Rig, data: Path) -> Rows:
    """Each visit is to a server that has just started, and so has nothing in its memory."""
    fill_with_doubts(rig, data)
    rig.run("find", "a dog")  # Any download happens here, off the clock.
    figures: dict[str, list[float]] = {}
    phrases = new_phrases()
    with browsers.start("chromium") as driver:
        browsers.resize(driver, 1920, 1080)
        for _ in range(RUNS):
            with served(rig) as address:
                for what, seconds in one_visit(driver, address, next(phrases)):
                    figures.setdefault(what, []).append(seconds)
                driver.get("about:blank")
    for what, runs in figures.items():
        yield what, f"{statistics.median(runs):.2f} s (at worst {max(runs):.2f} s)"


if __name__ == "__main__":
    measurements([page], __doc__)()
