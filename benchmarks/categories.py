"""Categories and search: `python -m benchmarks.categories DATA`.

In DATA/photos are train/, val/ and manifest.tsv. Examples and corrections come from train/,
and scores from val/. Its photos are opened once, and then judged again as `resort` would.
"""

import csv
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks.rig import Rig, Rows, measurements, timed
from sorter.config import load_config
from sorter.imaging import open_photo
from sorter.journal.analysis import Analysis
from sorter.model import embeddings, storage
from sorter.model.classifier import Classifier, Model
from sorter.model.encoders import hub
from sorter.model.encoders.fetching import published_parameter
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.encoders.siglip.graph import convert
from sorter.model.words.texts import embed_query
from sorter.sorting.analyse import start_workers
from sorter.sorting.model import current_model
from sorter.sorting.revise import revised
from sorter.sorting.worker_task import Job, analyse
from sorter.training.learning import Correction, learn

SCORED = "val"
SEVEN: dict[str, object] = dict.fromkeys(
    ["birds", "receipts", "food", "pets", "sea life", "clothes"]
)
SEVEN["houses"] = ["a house", "a kitchen", "a bedroom", "a bathroom"]
KINDS = ("roses", "tulips", "sunflowers")
_BY_SOURCE = {"dishes": "food", "sea-life": "sea life", "clothing": "clothes"}
_BY_SOURCE |= {name: name for name in ("receipts", "pets", "houses", "groceries")}
_BY_SOURCE |= dict.fromkeys(
    ["scenes", "weather", "textures", "garden-plants", "houseplants"], "other"
)
# Ranges of WordNet numbers: birds; reptiles and frogs, insects, and wild mammals; made things.
_BY_SYNSET = {(1503061, 1622779): "birds", (1795545, 1860187): "birds", (2002556, 2058221): "birds"}
_BY_SYNSET |= dict.fromkeys([(1629819, 1661818), (1674464, 1784675), (2114367, 2120505)], "other")
_BY_SYNSET |= dict.fromkeys([(2125311, 2281787), (2346627, 2510455)], "other")
_BY_SYNSET[2666196, 4613696] = "thing"  # Some of these are clothes, or stand in a room.


@cache
def subjects(data: Path, part: str) -> dict[Path, str]:
    """What each photo shows, as its source tells. Empty for sources that mix everything."""
    found = {}
    with (data / "photos/manifest.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            subject = _BY_SOURCE.get(row["source"], "")
            if "/flowers/" in row["file"]:
                subject = row["path"].split("/")[1] if row["source"] == "tf-flowers" else "flower"
            elif row["source"] == "imagenet" and (synset := re.search(r"n(\d{8})_", row["path"])):
                ranges = _BY_SYNSET.items()
                subject = next((it for (a, b), it in ranges if a <= int(synset[1]) <= b), "")
            if row["file"].startswith(part):
                found[data / "photos" / row["file"]] = subject
    return found


def drawn(data: Path, subject: str, count: int, seed: int) -> list[Path]:
    paths = [path for path, it in subjects(data, "train").items() if it == subject]
    return random.Random(seed).sample(paths, count)


def model_for(rig: Rig, categories: object, files: Iterable[tuple[str, bytes]] = ()) -> Model:
    rig.reset(files, categories=categories, action="copy")
    return current_model(load_config(rig.config), writable=True)


@cache
def analyses(rig: Rig, data: Path) -> list[Analysis]:
    jobs = [Job(str(path), 0.2) for path in subjects(data, SCORED)]
    with start_workers(model_for(rig, ["anything"]), load_config(rig.config)) as workers:
        return [it for it in workers.map(analyse, jobs) if isinstance(it, Analysis)]


def verdicts(model: Model, stored: Sequence[Analysis]) -> list[str]:
    return [it.verdict if it else "reopened" for it in revised(model, 0.2, stored)]


def share(data: Path, labels: Sequence[str], shown: Sequence[str], wanted: Sequence[str]) -> float:
    """Of the photos that show one of `shown`, those that got one of the `wanted` labels."""
    pairs = zip(subjects(data, SCORED).values(), labels, strict=True)
    return float(np.mean([label in wanted for subject, label in pairs if subject in shown]))


def recalls(by_name: dict[str, float]) -> str:
    each = ", ".join(f"{name} {recall:.0%}" for name, recall in by_name.items())
    return f"mean recall {np.mean(list(by_name.values())):.1%}: {each}"


def words(rig: Rig, data: Path) -> Rows:
    stored = analyses(rig, data)
    labels = verdicts(model_for(rig, SEVEN), stored)
    yield "seven categories", recalls({it: share(data, labels, [it], [it]) for it in SEVEN})
    for subject, title in (("other", "unrelated photos"), ("thing", "ImageNet's made things")):
        yield title, f"{share(data, labels, [subject], ['noflowers']):.1%} stay"
    kinds = [f"flowers/{kind}" for kind in KINDS]
    labels = verdicts(model_for(rig, kinds), stored)
    yield "three kinds", recalls({it: share(data, labels, [it], [f"flowers/{it}"]) for it in KINDS})
    yield (
        "daisies and dandelions",
        f"{share(data, labels, ['daisy', 'dandelion'], kinds):.1%} taken",
    )


def examples(rig: Rig, data: Path) -> Rows:
    """Three draws each. Photos of sources that mix everything are left out of the others."""
    stored, shown = analyses(rig, data), list(subjects(data, SCORED).values())
    for count in (10, 5):
        for subject in (*SEVEN, "groceries", "sunflowers"):
            name, figures = "flowers/mine" if subject in KINDS else "mine", []
            for seed in range(3):
                files = [(it.name, it.read_bytes()) for it in drawn(data, subject, count, seed)]
                labels = verdicts(model_for(rig, {name: {"examples": "in"}}, files), stored)
                others = list(set(shown) - {subject, ""})
                figures.append([share(data, labels, it, [name]) for it in ([subject], others)])
            recall, taken = np.mean(figures, axis=0)
            yield (
                f"{count} examples of {subject}",
                f"recall {recall:.0%}, {taken:.2%} of others taken",
            )


def corrections(rig: Rig, data: Path) -> Rows:
    stored, shown = analyses(rig, data), list(subjects(data, SCORED).values())
    for subject, old, new, count in (
        ("clothes", "noflowers", "receipts", 20),
        ("clothes", "noflowers", "receipts", 1),
        ("groceries", "food", "noflowers", 20),
        ("birds", "noflowers", "pets", 20),
        ("daisy", "flowers", "flowers/sunflowers", 20),
    ):
        before = verdicts(
            model_for(rig, ["receipts", "food", "pets", "flowers/sunflowers"]), stored
        )
        config, paths = load_config(rig.config), drawn(data, subject, count, 0)
        learn(config, [Correction(it.name, new, str(it), old) for it in paths], lambda key: False)
        after = verdicts(current_model(config, writable=False), stored)
        changed = np.mean(
            [
                a != b
                for a, b, it in zip(before, after, shown, strict=True)
                if it not in (subject, "")
            ]
        )
        was, now = (share(data, labels, [subject], [new]) for labels in (before, after))
        yield (
            f"{count} {subject} to {new}",
            f"{was:.0%} there, then {now:.0%}; {changed:.2%} of others change",
        )


def search(rig: Rig, data: Path) -> Rows:
    packed, shown = [it.embedding for it in analyses(rig, data)], subjects(data, SCORED)
    # Only among photos whose subject is known, and for subjects that have twenty.
    known = np.array([subject not in ("", "flower", "thing") for subject in shown.values()])
    for subject in ("food", "sea life", "clothes", *KINDS, "daisy"):
        scores = embeddings.cosines(packed, embed_query(load_config(rig.config), subject))
        first = np.array(list(shown.values()))[np.argsort(-np.where(known, scores, -1))[:20]]
        right = np.isin(first, [subject, "groceries"] if subject == "food" else [subject])
        yield f"the first 20 for {subject}", f"{right.sum()} right"


def speed(rig: Rig, data: Path) -> Rows:
    """Processor time on one core, against SigLIP as published: full decode, 224 px, float32."""
    cv2.setNumThreads(1)
    paths, classifier = sorted(data.glob("camera/ordinary/*/*")), Classifier(model_for(rig, SEVEN))
    published = hub.download(SIGLIP_BASE)
    converted = convert(lambda name: published_parameter(published, name), quantise=False)
    tower = SIGLIP_BASE.load(storage.under("picture.", converted))

    def ours(path: Path) -> None:
        with open_photo(str(path)) as photo:
            classifier.judge(photo, 0.2)

    def as_published(path: Path) -> None:
        tower(np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)), 224)

    seconds = np.zeros((4, 2))
    for repeat in range(4):
        for path in paths:
            for column, work in enumerate((ours, as_published)):
                began = time.thread_time()
                work(path)
                seconds[repeat, column] += (time.thread_time() - began) / len(paths)
    mine, theirs = np.median(seconds[1:], axis=0) * 1000
    yield "camera JPEGs", f"{mine:.0f} ms a photo, against {theirs:.0f}: {theirs / mine:.1f}x"


def scale(rig: Rig, data: Path) -> Rows:
    stored = (analyses(rig, data) * 100)[:100_000]
    model = model_for(rig, SEVEN | dict.fromkeys(f"flowers/{kind}" for kind in KINDS))
    chunks = [stored[start : start + 4000] for start in range(0, len(stored), 4000)]
    seconds = timed(lambda: [revised(model, 0.2, chunk) for chunk in chunks])
    yield "100,000 analyses, ten new categories", f"{seconds:.2f} s"
    packed, query = [it.embedding for it in stored], embed_query(load_config(rig.config), "a cat")
    yield (
        "100,000 embeddings, one query",
        f"{timed(lambda: embeddings.cosines(packed, query)):.2f} s",
    )
    script = "from sorter.config import load_config as c; import sys, pathlib;"
    script += "from sorter.model.words.texts import embed_query as e;"
    script += "e(c(pathlib.Path(sys.argv[1])), sys.argv[2])"
    command = [sys.executable, "-c", script, str(rig.config), f"a cat {time.time()}"]
    for state in ("new", "repeated"):
        yield (
            f"a process for a {state} query",
            f"{timed(lambda: subprocess.check_call(command)):.2f} s",
        )


def memory(rig: Rig, data: Path) -> Rows:
    model_for(rig, SEVEN)
    rig.reset(categories=SEVEN, workers=2)
    for copy in range(8):
        shutil.copytree(data / "camera/ordinary", rig.incoming / str(copy))
    peak_bytes = 0
    with psutil.Popen(rig.command("classify", rig.incoming), stdout=subprocess.DEVNULL) as main:
        while main.poll() is None:
            try:
                family = [main, *main.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(it.memory_info().rss for it in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.01)
    yield "two workers and the main process", f"{peak_bytes / 1e6:.0f} MB resident at most"


if __name__ == "__main__":
    measurements([words, examples, corrections, search, speed, scale, memory], __doc__)()
