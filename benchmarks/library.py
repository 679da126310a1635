"""Times each action and command on two sizes of library: `python -m benchmarks.library DATA`.

The photos are tiny and the weights are `hue`, so that what is timed is not the model.
"""

import io
import os
import shutil
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

from PIL import Image

from benchmarks.rig import Rig, Rows, measurements
from benchmarks.speed import tiny_photos

SIZES = (100, int(os.environ.get("PHOTOS", "100000")))
BY_DATE = "{label}/{year}/{month}"
Story = Callable[[Rig], Iterator[tuple[str, str]]]
"""Yields what to call each command, and the command, once the folders are ready for it."""


def _dated(photo: bytes, number: int) -> bytes:
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = f"{2010 + number % 15}:{1 + number % 12:02}:01 12:00:00"
    Image.open(io.BytesIO(photo)).save(dated := io.BytesIO(), "JPEG", exif=exif)
    return dated.getvalue()


def _timed(rig: Rig, data: Path, story: Story, **settings: object) -> Rows:
    photos = [_dated(photo, number) for number, photo in enumerate(tiny_photos(data))]
    seconds: dict[str, list[float]] = {}
    for count in SIZES:
        names = (f"{number // 100}/{number}.jpg" for number in range(count))
        rig.reset(zip(names, cycle(photos)), weights="hue", **settings)
        for what, command in story(rig):
            seconds.setdefault(what, []).append(rig.seconds(*command.split()))
    for what, figures in seconds.items():
        yield what, "; ".join(f"{it:.2f} s for {n:,}" for it, n in zip(figures, SIZES, strict=True))


def move(rig: Rig, data: Path) -> Rows:
    def story(rig: Rig) -> Iterator[tuple[str, str]]:
        for command in ("check", "sort", "status", "learn", "undo --list", "resort"):
            yield command, command
        rig.configure(layout=BY_DATE)
        yield "resort --dry-run, a new layout", "resort --dry-run"
        yield "resort, a new layout", "resort"
        yield "undo PATH", f"undo {next(rig.sorted.rglob('*.jpg'))}"
        yield "undo --dry-run", "undo --dry-run --since 1d"
        yield "undo", "undo --since 1d"

    return _timed(rig, data, story)


def symlink(rig: Rig, data: Path) -> Rows:
    def story(rig: Rig) -> Iterator[tuple[str, str]]:
        yield "sort, symlinks by date", "sort"
        yield "sort, nothing new", "sort"
        for folder in list(rig.incoming.iterdir()):
            folder.rename(folder.with_name(f"renamed {folder.name}"))
        yield "sort, every folder renamed", "sort"
        for folder in list(rig.incoming.iterdir()):
            shutil.rmtree(folder)
        yield "sort, every original deleted", "sort"

    return _timed(rig, data, story, action="symlink", layout=BY_DATE)


def tag(rig: Rig, data: Path) -> Rows:
    def story(rig: Rig) -> Iterator[tuple[str, str]]:
        yield "sort, tagging", "sort"
        yield "undo, untagging", "undo"

    return _timed(rig, data, story, action="tag")


def only(rig: Rig, data: Path) -> Rows:
    def story(rig: Rig) -> Iterator[tuple[str, str]]:
        yield "sort, copying only flowers, with exclude", "sort"

    return _timed(rig, data, story, action="copy", only="flowers", exclude=["Trash/", "*.gif"])


if __name__ == "__main__":
    measurements([move, symlink, tag, only], __doc__)()
