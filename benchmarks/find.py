"""Times `sorter find` in 100,000 photos: `python -m benchmarks.find DATA`."""

import contextlib
import os
import random
import resource
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.rig import Rig, Rows, measurements
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.model import embeddings
from sorter.model.words.background import Background
from sorter.model.words.space import KIND
from sorter.model.words.vocabulary import SUBJECTS
from sorter.system.signature import Signature

PHOTOS, RUNS = 100_000, 5
INDEXED = 500
SOURCES = {
    "roses": "/roses/",
    "tulips": "/tulips/",
    "sunflowers": "/sunflowers/",
    "daisies": "/daisy/",
    "dandelions": "/dandelion/",
    "cats": "Train_Data/cat/",
    "forest": "/forest/",
}
"""Subjects that few photos of other sources show, and the mark of each in the manifest."""
PER_SUBJECT, OTHERS = 40, 1200


def fill(rig: Rig, photos: int) -> None:
    """A journal of empty files, whose embeddings are everyday photos' with noise."""
    rig.reset(weights="hue")
    everyday, noise = Background().photos.whole, np.random.default_rng(0)
    route = "move", "{label}/{folder}", "", "in", "", ""
    with contextlib.closing(Journal(rig.home / "state")) as journal, journal.transaction():
        journal.run("INSERT INTO layouts VALUES (?, ?)", str(rig.sorted), route[1])
        for number in range(1, photos + 1):
            path = rig.sorted / f"noflowers/{number // 200}/{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            journal.run(
                "INSERT INTO shots VALUES"
                " (?, 'filed', 0, ?, 'noflowers', 'noflowers', 0.9, 3, NULL, ?, ?, ?, ?, ?, ?, 0)",
                *(number, str(rig.sorted), *route),
            )
            origin = f"{rig.incoming}/{number}"
            journal.run(
                "INSERT INTO files VALUES (?, ?, 1, ?, ?, ?, 0, '', ?, NULL, NULL, NULL)",
                *(number, number, str(path), f"{origin}.jpg", str(Signature.of(path.stat()))),
                origin,
            )
            row = everyday[number % len(everyday)]
            packed = embeddings.packed(row + noise.normal(0, row.std() / 2, row.shape))
            analysis = Analysis("noflowers", 0.9, 3, None, "none", packed, KIND, "0.2 c 0:0:9000")
            journal.analyses.add(number, analysis)


def new_phrases() -> Iterator[str]:
    """Each is all but sure to be missing from the cache of queries."""
    plain = [it for it in SUBJECTS if it.count(" ") == 1 and len(it) < 8]
    while True:
        yield "{} with {} and {}".format(*random.sample(plain, 3))


def medians(rig: Rig, arguments: Callable[[], list[str]]) -> str:
    walls, processors = [], []
    for _ in range(RUNS):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        walls.append(rig.seconds("find", *arguments()))
        processors.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return f"{statistics.median(walls):.2f} s ({statistics.median(processors):.2f} s of CPU)"


def search(rig: Rig, _data: Path) -> Rows:
    fill(rig, PHOTOS)
    best, phrases = rig.run("find", "a dog").splitlines()[0], new_phrases()
    yield "100,000 photos, new words", medians(rig, lambda: [next(phrases)])
    yield "words that were asked before", medians(rig, lambda: ["a dog"])
    yield "like a filed photo", medians(rig, lambda: ["--like", best])
    os.remove(best)
    yield "the best match has been deleted", medians(rig, lambda: ["a dog"])


def _training_photos(data: Path) -> dict[Path, str]:
    """Each with the path that it had at its source."""
    rows = (line.split("\t") for line in (data / "photos/manifest.tsv").read_text().splitlines())
    return {data / "photos" / row[0]: row[4] for row in rows if row[0].startswith("train/")}


def _room_taken(rig: Rig) -> str:
    with contextlib.closing(Journal(rig.home / "state")) as journal:
        pages = journal.value("PRAGMA page_count") - journal.value("PRAGMA freelist_count")
        return f"{pages * journal.value('PRAGMA page_size') / INDEXED:.0f} bytes in use a photo"


def indexing(rig: Rig, data: Path) -> Rows:
    photos = random.Random(0).sample(sorted(_training_photos(data)), INDEXED)
    rig.reset((path.name, path.read_bytes()) for path in photos)
    rig.run("sort")
    yield "journal before indexing", _room_taken(rig)
    yield "indexing", f"{INDEXED / rig.seconds('find', 'a dog'):.1f} photos a second"
    yield "journal after indexing", _room_taken(rig)


def precision(rig: Rig, data: Path) -> Rows:
    """A photo of another source counts as wrong whatever it shows, so these are lower bounds."""
    sources, sample = _training_photos(data), random.Random(0).sample
    subjects = {
        subject: sample([it for it in sources if mark in sources[it]], PER_SUBJECT)
        for subject, mark in SOURCES.items()
    }
    others = [it for it in sources if not any(mark in sources[it] for mark in SOURCES.values())]
    others = sample([it for it in others if it.parent.name == "noflowers"], OTHERS)
    photos = [*others, *(path for paths in subjects.values() for path in paths)]
    rig.reset(((path.name, path.read_bytes()) for path in photos), weights="hue")
    rig.run("sort")
    for subject, paths in subjects.items():
        found = {Path(it["path"]).name for it in rig.json("find", subject, "--limit", 20)}
        yield subject, f"{len(found & {path.name for path in paths})} of the first 20"


if __name__ == "__main__":
    measurements([search, indexing, precision], __doc__)()
