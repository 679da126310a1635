"""Pictures, folder trees and a real sorter process for the tests."""

import contextlib
import io
import json
import os
import signal
import struct
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
import warm_start
import yaml
from PIL import Image

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
SORTER = [sys.executable, "-m", "sorter"]
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the labelled photos")

RED, GREEN, BLUE = (200, 40, 60), (40, 190, 60), (40, 60, 200)
SIDECAR = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="3"/>
 </rdf:RDF>
</x:xmpmeta>
"""


def picture(colour=RED, seed=0, size=(96, 72)):
    """Blotches of one hue. The `toy` weights call red ones flowers."""
    rng = np.random.default_rng(seed)
    cells = np.array(colour) * rng.uniform(0.5, 1.2, (18, 24, 1)) + rng.normal(0, 6, (18, 24, 3))
    return Image.fromarray(cells.clip(0, 255).astype(np.uint8)).resize(size, Image.BICUBIC)


def encoded(image, format="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def flower(seed=0, **options):
    return encoded(picture(RED, seed, **options))


def other(seed=0, **options):
    return encoded(picture(BLUE, seed, **options))


def taken(year, colour=RED, format="JPEG", seed=0):
    """A photo whose EXIF says that it was taken at noon on New Year's Day."""
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = f"{year}:01:01 12:00:00"
    return encoded(picture(colour, seed), format, exif=exif.tobytes())


def filmed(year):
    """The skeleton of a video from that same moment."""

    def box(kind, content):
        return struct.pack(">I4s", 8 + len(content), kind) + content

    seconds = int((datetime(year, 1, 1, 12) - datetime(1904, 1, 1)).total_seconds())
    header = box(b"mvhd", struct.pack(">III", 0, seconds, seconds) + b"\1" * 88)
    return box(b"ftyp", b"qt  \0\0\0\0") + box(b"mdat", b"frames") + box(b"moov", header)


def with_thumbnail(image, shown, size=(160, 120), orientation=1):
    """A JPEG of `image` whose EXIF thumbnail is of `shown`."""
    small = encoded(shown.resize(size, Image.LANCZOS), quality=80)
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 274, 3, 1, orientation, 26)
    exif += struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(small), 0) + small
    main = encoded(image, quality=90)
    return main[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + main[2:]


def named(*names):
    return {name: name.encode() for name in names}


def under(label, files):
    return {f"{label}/{name}": data for name, data in files.items()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def tree(folder):
    """Every regular file below `folder`, hidden ones too, with its bytes."""
    found = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with contextlib.suppress(FileNotFoundError):
                if path.is_file() and not path.is_symlink():
                    found[str(path.relative_to(folder))] = path.read_bytes()
    return found


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class Site:
    """A home with incoming and sorted folders, a config, and ways to run sorter on them."""

    def __init__(self, home, weights):
        self.home, self.config, self.log = home, home / "sorter.yaml", home / "log"
        self.incoming, self.sorted, self.state = home / "in", home / "out", home / "state"
        self.incoming.mkdir()
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
        cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        self.env |= {"HOME": str(home), "XDG_CACHE_HOME": cache, "PYTHONPATH": str(ROOT)}
        self.prefix, self.processes, self.settings = [], [], {}
        self.configure(incoming="in", destination="out", state="state", weights=weights)
        self.configure(settle_seconds=0.2, workers=1)

    def configure(self, **settings):
        self.settings |= json.loads(json.dumps(settings, default=str))
        self.config.write_text(yaml.safe_dump(self.settings))

    def command(self, *arguments):
        return [*self.prefix, *SORTER, *map(str, arguments), "-c", str(self.config)]

    def run(self, *arguments, status=0):
        command = self.command(*arguments)
        if self.prefix:
            result = subprocess.run(
                command, env=self.env, capture_output=True, text=True, timeout=200
            )
        else:
            result = warm_start.run(command[len(SORTER) :], self.env)
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    def json(self, *arguments, status=0):
        lines = self.run(*arguments, "--json", status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def spawn(self, *arguments, **options):
        process = subprocess.Popen(
            self.command(*arguments), env=self.env, start_new_session=True, **options
        )
        self.processes.append(process)
        return process

    def start(self):
        starts = len(self.events("started"))
        with self.log.open("ab") as log:
            daemon = self.spawn("run", "--log-json", stderr=log)
        wait_for(lambda: len(self.events("started")) > starts or daemon.poll() is not None, 200)
        assert daemon.poll() is None, self.log.read_text()
        return daemon

    def stop(self):
        daemon = self.processes[-1]
        daemon.terminate()
        assert daemon.wait(5) == 0

    def events(self, start=""):
        lines = self.log.read_text().split("\n")[:-1] if self.log.exists() else []
        events = [json.loads(line) for line in lines if line.startswith("{")]
        return [event for event in events if event["event"].startswith(start)]

    def drop(self, files):
        write(self.incoming, files)

    def expect(self, files, left=None):
        """Wait until exactly these files are sorted, and exactly those left."""
        with contextlib.suppress(AssertionError):
            wait_for(lambda: tree(self.sorted) == files and tree(self.incoming) == (left or {}))
        assert sorted(tree(self.sorted)) == sorted(files), self.events()
        assert (tree(self.sorted), tree(self.incoming)) == (files, left or {})

    def close(self):
        for process in self.processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
