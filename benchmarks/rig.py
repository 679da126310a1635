"""A scratch installation to measure, and decoders to measure it against."""

import contextlib
import json
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
import pillow_heif
import psutil
from PIL import Image

SORTER = [sys.executable, "-m", "sorter"]
Rows = Iterator[tuple[str, str]]


class Rig:
    def __init__(self, home: Path) -> None:
        self.home, self.incoming, self.sorted = home, home / "in", home / "out"
        self.config, self.program = home / "config.yaml", SORTER

    def reset(self, files: Iterable[tuple[str, bytes]] = (), **settings: object) -> list[Path]:
        """Start afresh, with these files settled in incoming and written through to the disk."""
        for name in ("in", "out", "state"):
            shutil.rmtree(self.home / name, ignore_errors=True)
        self.incoming.mkdir()
        folders = {"incoming": "in", "destination": "out", "state": "state"}
        self.config.write_text(json.dumps(folders | settings, default=str))
        paths = []
        for name, data in files:
            paths.append(self.incoming / name)
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            paths[-1].write_bytes(data)
        subprocess.run(["sync"], check=True)
        time.sleep(2 if paths else 0)
        return paths

    def configure(self, **settings: object) -> None:
        self.config.write_text(json.dumps(json.loads(self.config.read_text()) | settings))

    def command(self, *arguments: object) -> list[str]:
        return [*self.program, *map(str, arguments), "-c", str(self.config)]

    def run(self, *arguments: object) -> str:
        return subprocess.check_output(self.command(*arguments), text=True)

    def json(self, *arguments: object) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run(*arguments, "--json").splitlines()]

    def seconds(self, *arguments: object) -> float:
        return timed(lambda: self.run(*arguments))

    @contextlib.contextmanager
    def daemon(self) -> Iterator[tuple[psutil.Process, Iterator[dict[str, Any]]]]:
        """The daemon's process, and its log entries for filed photos as they come."""
        with subprocess.Popen(self.command("run", "--log-json"), stderr=subprocess.PIPE) as daemon:
            entries = map(json.loads, daemon.stderr or ())
            try:
                yield psutil.Process(daemon.pid), (it for it in entries if it["event"] == "filed")
            finally:
                daemon.terminate()
                daemon.communicate()


def measurements(parts: list[Callable[[Rig, Path], Rows]], about: str | None) -> click.Command:
    """A command that prints the rows of the named parts, or of all."""
    by_name = {part.__name__: part for part in parts}

    @click.command(help=about)
    @click.argument("data", type=click.Path(exists=True, path_type=Path))
    @click.argument("names", nargs=-1, type=click.Choice(list(by_name)))
    def measure(data: Path, names: tuple[str, ...]) -> None:
        with tempfile.TemporaryDirectory() as home:
            rig = Rig(Path(home))
            rig.reset()
            rig.run("check")  # Any download happens here, off the clock.
            for name in names or by_name:
                for what, figure in by_name[name](rig, data):
                    print(f"{what:44} {figure}", flush=True)

    return measure


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def full_decode(path: Path) -> None:
    cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)


def eighth_decode(path: Path) -> None:
    cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_REDUCED_COLOR_8)


def pillow_decode(path: Path) -> None:
    Image.open(path).load()


def heif_decode(path: Path) -> None:
    pillow_heif.options.DECODE_THREADS = 1
    np.asarray(pillow_heif.open_heif(path))


def decoding_rate(decode: Callable[[Path], None], paths: list[Path]) -> float:
    """Photos a second on all cores, with starting the processes left out."""
    with multiprocessing.Pool(initializer=cv2.setNumThreads, initargs=[1]) as pool:
        pool.map(decode, paths[:4], 1)
        return len(paths) / timed(lambda: pool.map(decode, paths, 2))
