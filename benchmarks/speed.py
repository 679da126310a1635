"""Times sorter through its commands, each beside its baseline: `python -m benchmarks.speed DATA`.

DATA holds camera/ (full-size JPEGs), formats/heic/ and photos/val/.
"""

import io
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from benchmarks import rig as decoders
from benchmarks.rig import SORTER, Rig, Rows, decoding_rate, measurements, timed
from sorter.config import load_config
from sorter.imaging import open_photo
from sorter.model.classifier import Classifier
from sorter.sorting.analyse import start_workers
from sorter.sorting.model import current_model


def copies(contents: list[bytes], count: int, extension: str) -> Iterator[tuple[str, bytes]]:
    return ((f"{n}.{extension}", data) for n, data in enumerate(islice(cycle(contents), count)))


def contents(folder: Path, pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.rglob(pattern))]


def saved(data: bytes, kind: str, side: int | None = None, **options: object) -> bytes:
    image, buffer = Image.open(io.BytesIO(data)), io.BytesIO()
    if side:
        image.thumbnail((side, side))
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def against(rate: float, baseline: float, name: str) -> str:
    return f"{rate:.0f} photos/s, {rate / baseline:.2f}x {name} ({baseline:.1f}/s)"


def camera(rig: Rig, data: Path) -> Rows:
    """Three rounds, each with its own baseline: a shared processor's speed drifts."""
    photos = contents(data / "camera", "*.jpg")
    files = list(copies(photos, 90 * len(photos), "jpg"))

    def daemon_seconds() -> float:
        with rig.daemon() as (_, filed):
            return timed(lambda: list(islice(filed, len(files))))

    interfaces: dict[str, Callable[[], float]] = {
        "classify": lambda: rig.seconds("classify", rig.incoming),
        "sort": lambda: rig.seconds("sort"),
        "daemon": daemon_seconds,
    }
    for name, seconds in interfaces.items():
        rounds = []
        for _ in range(3):
            baseline = decoding_rate(decoders.full_decode, rig.reset(files)[: 15 * len(photos)])
            rounds.append((len(files) / seconds(), baseline))
        rate, baseline = sorted(rounds, key=lambda it: it[0] / it[1])[1]
        yield f"camera JPEGs, {name}", against(rate, baseline, "a full decode")


def formats(rig: Rig, data: Path) -> Rows:
    photos = contents(data / "camera", "*.jpg")
    paths = rig.reset(copies(contents(data / "formats/heic", "*_thumb.heic"), 600, "heic"))
    baseline = decoding_rate(decoders.heif_decode, paths[:40])
    yield "HEIC with a thumbnail", against(600 / rig.seconds("sort"), baseline, "a full decode")
    whole: list[Callable[[Path], None]] = [decoders.full_decode, decoders.pillow_decode]
    kinds: list[tuple[str, int, dict[str, int], list[Callable[[Path], None]]]] = [
        ("jpeg", 1540, {"quality": 92}, [decoders.eighth_decode]),
        ("png", 140, {"compress_level": 1}, whole),
        ("webp", 280, {"method": 0}, whole),
    ]
    for kind, count, options, cheapest in kinds:
        paths = rig.reset(copies([saved(it, kind, None, **options) for it in photos], count, kind))
        baseline = max(decoding_rate(decode, paths) for decode in cheapest)
        rate = count / rig.seconds("sort")
        yield f"{kind.upper()}, no thumbnail", against(rate, baseline, "the cheapest decode")


def small(rig: Rig, data: Path) -> Rows:
    photos = contents(data / "photos/val", "*.jpg")
    for weights in ("default", "hue"):
        for count in (len(photos), 5 * len(photos)):
            rig.reset(copies(photos, count, "jpg"), weights=weights)
            yield (
                f"{count:,} small photos, {weights}",
                f"{count / rig.seconds('sort'):.0f} photos/s",
            )


def latency(rig: Rig, data: Path) -> Rows:
    photos, delays = contents(data / "camera", "*.jpg"), []
    [photo] = rig.reset([("one.jpg", photos[0])])
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "sorter --help": [*SORTER, "--help"],
        "sorter status": rig.command("status"),
        "sorter classify, one photo": rig.command("classify", photo),
    }
    for name, command in commands.items():
        times = [timed(lambda: subprocess.check_output(command)) for _ in range(7)]  # noqa: B023
        yield name, f"{statistics.median(times):.2f} s"
    with rig.daemon() as (_, filed):
        next(filed)
        for number, content in enumerate(photos[:7]):
            time.sleep(1)
            (rig.incoming / f"{number}.jpg").write_bytes(content)
            delays.append(timed(lambda: next(filed)) - 2)
    yield "a dropped photo", f"settle_seconds + {max(delays):.2f} s at worst"


def _judging_and_dating(classifier: Classifier, path: Path) -> tuple[float, float]:
    with open_photo(str(path)) as photo:
        return timed(partial(classifier.judge, photo, 0.2)), timed(lambda: photo.capture)


def dates(rig: Rig, data: Path) -> Rows:
    """The share of a worker's time that goes to reading a date, and `sort` with and without one."""
    paths, config = sorted((data / "camera").rglob("*.jpg")), load_config(rig.config)
    with start_workers(current_model(config, writable=False), config, at_most=1) as workers:
        judging, dating = np.array(list(workers.map(_judging_and_dating, paths * 20))).sum(axis=0)
    yield "reading the date, camera JPEGs", f"{dating / judging:.1%} of the time to judge them"
    files = list(copies([path.read_bytes() for path in paths], 60 * len(paths), "jpg"))
    ratios = []
    for _ in range(5):
        seconds = []
        for layout in ("{label}", "{label}/{year}/{month}"):
            rig.reset(files, layout=layout)
            seconds.append(rig.seconds("sort"))
        ratios.append(seconds[0] / seconds[1])
    yield "sort by date", f"{statistics.median(ratios):.2f}x the rate of a plain layout"


def videos(rig: Rig, data: Path) -> Rows:
    """On one core. The longer clips are made with ffmpeg, if that is there."""
    clips = {path.name: path.read_bytes() for path in sorted((data / "formats/video").iterdir())}
    for name, size, codec in (("1080p", "1920x1080", "libx264"), ("4K", "3840x2160", "libx265")):
        if shutil.which("ffmpeg"):
            clip = rig.home / f"{name}.mp4"
            source = ["-f", "lavfi", "-i", f"testsrc2=size={size}:rate=30:duration=10"]
            coding = ["-c:v", codec, "-preset", "ultrafast", "-g", "30"]
            subprocess.run(["ffmpeg", *source, *coding, clip], check=True, capture_output=True)
            clips[f"{name}, 10 s, {clip.name}"] = clip.read_bytes()
    for name, clip_bytes in clips.items():
        rig.reset(copies([clip_bytes], 20, name.rpartition(".")[2]), workers=1)
        yield f"sort, 20 of {name}", f"{rig.seconds('sort') / 20:.2f} s a clip"


def tiny_photos(data: Path) -> list[bytes]:
    return [saved(it, "jpeg", 96) for it in contents(data / "photos/val", "*.jpg")]


def scale(rig: Rig, data: Path) -> Rows:
    photos = tiny_photos(data)
    layouts = {"100 a folder": "{1}/{0}.jpg", "one folder": "{0}.jpg", "one name": "{0}/a.jpg"}
    for layout, name in layouts.items():
        each = []
        for count in (10_000, 100_000):
            names = (name.format(number, number // 100) for number in range(count))
            rig.reset(zip(names, cycle(photos)), weights="hue")
            each.append(1000 * rig.seconds("sort") / count)
        yield (
            f"100,000 against 10,000, {layout}",
            f"{each[1] / each[0]:.2f}x ({each[1]:.2f} ms each)",
        )
    yield "sorter status, 100,000 filed", f"{rig.seconds('status'):.2f} s"


def tree_of(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def idle_share(process: psutil.Process, seconds: int) -> str:
    def used() -> float:
        return sum(sum(it.cpu_times()[:2]) for it in tree_of(process))

    time.sleep(5)
    before = used()
    time.sleep(seconds)
    return f"{(used() - before) / seconds:.2%} of a core"


def resident_megabytes(rig: Rig, data: Path) -> Iterator[float]:
    """Of the daemon and its two workers, after each 5,000 of 100,000 photos."""
    rig.reset(copies(contents(data / "photos/val", "*.jpg"), 100_000, "jpg"), workers=2)
    with rig.daemon() as (process, filed):
        while next(islice(filed, 4999, None), None):
            yield sum(it.memory_info().rss for it in tree_of(process)) / 1e6


def memory(rig: Rig, data: Path) -> Rows:
    for done, megabytes in zip(
        (5_000, 10_000, 15_000), resident_megabytes(rig, data), strict=False
    ):
        yield f"memory, {done:,} of 100,000 filed", f"{megabytes:.0f} MB resident in all"


def idle(rig: Rig, data: Path) -> Rows:
    rig.reset()
    with rig.daemon() as (process, _):
        yield "idle", idle_share(process, 30)
    rig.reset(copies(tiny_photos(data), 100_000, "jpg"), weights="hue", action="copy")
    rig.run("sort")
    with rig.daemon() as (process, _):
        time.sleep(20)
        yield "idle, 100,000 originals left by copy", idle_share(process, 480)


if __name__ == "__main__":
    measurements([camera, formats, small, dates, videos, latency, scale, memory, idle], __doc__)()
