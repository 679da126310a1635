"""What `sorter sort` takes from a cold, slow disk: `python -m benchmarks.reading DATA`.

DATA holds camera/ and formats/. The disk is a loop device that a control group holds to
100 MB/s, so this needs root, and mkfs.ext4 and fincore. Each part waits for its files to rest.
"""

import contextlib
import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from PIL import ExifTags, Image

from benchmarks.rig import Rig, Rows, measurements, timed
from benchmarks.speed import against, contents, copies
from sorter.imaging.disk import AT_REST_SECONDS

BYTES_A_SECOND = 100_000_000
DISK_BYTES = 4 << 30
CONTROL_GROUPS = Path("/sys/fs/cgroup")


@contextlib.contextmanager
def loop_disk(folder: Path) -> Iterator[Path]:
    """A fresh ext4 file system. Unmounting it frees its loop device."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        image, mount_point = Path(scratch, "image"), Path(scratch, "disk")
        with image.open("wb") as file:
            file.truncate(DISK_BYTES)
        mount_point.mkdir()
        subprocess.run(["mkfs.ext4", "-q", "-E", "lazy_itable_init=0", image], check=True)
        subprocess.run(["mount", "-o", "loop", image, mount_point], check=True)
        try:
            yield mount_point
        finally:
            subprocess.run(["umount", mount_point], check=True)


def device_of(disk: Path) -> str:
    number = disk.stat().st_dev
    return f"{os.major(number)}:{os.minor(number)}"


@contextlib.contextmanager
def throttled(disk: Path) -> Iterator[None]:
    """Limit how fast this process and its children read from a disk, all together."""
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    own = {line.split(":")[1]: line.split(":", 2)[2].lstrip("/") for line in lines}
    if "blkio" in own:
        home = parent = CONTROL_GROUPS / "blkio" / own["blkio"]
        setting, limit = "blkio.throttle.read_bps_device", f"{BYTES_A_SECOND}"
    else:  # In version 2, a group that holds processes cannot have limited children.
        home, parent = CONTROL_GROUPS / own[""], CONTROL_GROUPS
        setting, limit = "io.max", f"rbps={BYTES_A_SECOND}"
    group = parent / f"sorter-benchmark-{os.getpid()}"
    with contextlib.ExitStack() as cleanup:
        group.mkdir()
        cleanup.callback(remove_group, group, home)
        (group / setting).write_text(f"{device_of(disk)} {limit}")
        (group / "cgroup.procs").write_text(str(os.getpid()))
        yield


def remove_group(group: Path, home: Path) -> None:
    """Only an empty group can go, and a helper process may outlive its command by a moment."""
    for process in (group / "cgroup.procs").read_text().split():
        with contextlib.suppress(ProcessLookupError):
            (home / "cgroup.procs").write_text(process)
    group.rmdir()


def evict(paths: list[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cached_bytes(paths: list[Path]) -> int:
    command = ["fincore", "--noheadings", "--bytes", "--output", "RES", *map(str, paths)]
    return sum(map(int, subprocess.check_output(command).split()))


def requests_so_far(disk: Path) -> int:
    return int(Path("/sys/dev/block", device_of(disk), "stat").read_text().split()[0])


def read_whole(path: Path) -> None:
    path.read_bytes()


def cold_sort(home: Path, name: str, files: list[tuple[str, bytes]]) -> Rows:
    with loop_disk(home) as disk, throttled(disk):
        rig = Rig(disk)
        paths = rig.reset(files)
        time.sleep(AT_REST_SECONDS)
        evict(paths)
        with multiprocessing.Pool() as pool:
            baseline = len(paths) / timed(lambda: pool.map(read_whole, paths, 2))
        evict(paths)
        requests_before = requests_so_far(disk)
        rate = len(paths) / rig.seconds("sort")
        requests = requests_so_far(disk) - requests_before
        # A file that is moved within its disk keeps its pages in the cache.
        filed = [path for path in rig.sorted.rglob("*") if path.is_file()]
        share = cached_bytes(filed) / sum(path.stat().st_size for path in filed)
    yield f"{name}, bytes taken", f"{share:.1%}, in {requests / len(paths):.1f} requests a file"
    yield f"{name}, cold at 100 MB/s", against(rate, baseline, "reading whole files")


def has_honest_thumbnail(path: Path) -> bool:
    with Image.open(path) as image:
        tags = image.getexif().get_ifd(ExifTags.IFD.IFD1)
    return ExifTags.Base.JpegIFOffset in tags and path.parent.name != "misleading-preview"


def camera(rig: Rig, data: Path) -> Rows:
    """Every fifth file has no thumbnail, or a stale one."""
    paths = sorted((data / "camera").rglob("*.jpg"))
    honest = cycle([path.read_bytes() for path in paths if has_honest_thumbnail(path)])
    others = cycle([path.read_bytes() for path in paths if not has_honest_thumbnail(path)])
    files = [(f"{n}.jpg", next(honest if n % 5 else others)) for n in range(1040)]
    yield from cold_sort(rig.home, "camera JPEGs", files)


def heic(rig: Rig, data: Path) -> Rows:
    files = copies(contents(data / "formats/heic", "*_thumb.heic"), 600, "heic")
    yield from cold_sort(rig.home, "HEIC with a thumbnail", list(files))


def raw(rig: Rig, data: Path) -> Rows:
    kinds = {it: contents(data / "formats/raw", f"*.{it}") for it in ("CRW", "NEF", "dng")}
    files = [
        (f"{kind}/{name}", content)
        for kind, samples in kinds.items()
        for name, content in copies(samples, 200, kind)
    ]
    yield from cold_sort(rig.home, "RAW", files)


if __name__ == "__main__":
    measurements([camera, heic, raw], __doc__)()
