"""What is mounted where, so that nothing is written into a bare mount point."""

import functools
import os
import pwd
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_REMOTE = ("nfs", "cifs", "smb", "9p", "ceph", "gfs", "ocfs", "afs", "lustre", "vboxsf")
_FOREIGN = ("fuse", "virtiofs", "vfat", "exfat", "ntfs", "msdos")
_AUTOMOUNTED = ("/media", "/run/media")
_FIELD = re.compile(rb"[^ \t]+")
_ESCAPE = re.compile(r"\\([0-7]{3})")


class Mount(NamedTuple):
    device: str
    root: str
    """The folder that is mounted, as a path within its own file system."""
    point: str
    kind: str


def _rows(path: str) -> list[list[str]]:
    try:
        lines = Path(path).read_bytes().split(b"\n")
    except OSError:
        return []
    # Split as bytes: text would also split at a no-break space, which a name may hold.
    return [[_unescaped(os.fsdecode(field)) for field in _FIELD.findall(line)] for line in lines]


def _unescaped(field: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 8)), field)


def _mounts() -> list[Mount]:
    rows = _rows("/proc/self/mountinfo")
    return [Mount(row[2], row[3], row[4], row[row.index("-") + 1]) for row in rows if row]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Mounts:
    """What is mounted at this moment, and what should be: by fstab, or as `remembered`."""

    def __init__(self, remembered: Iterable[str] = ()) -> None:
        by_depth = sorted(_mounts(), key=lambda mount: len(mount.point))
        self._by_depth = [(mount.point.rstrip("/") + "/", mount) for mount in by_depth]
        listed = [row[1] for row in _rows("/etc/fstab") if _names_a_disk(row)]
        expected = {os.path.realpath(point) for point in listed if point[0] == "/"}
        expected.update(remembered)
        self._expected = sorted(expected)

    def point_of(self, real_path: str) -> str:
        """Where the disk that holds a path is mounted."""
        return self.holding(real_path).point

    def holding(self, real_path: str) -> Mount:
        path = real_path + "/"
        above = [mount for start, mount in self._by_depth if path.startswith(start)]
        # systemd's sandbox binds folders onto themselves. Those are no disks, and vanish with it.
        while len(above) > 1:
            outer, inner = above[-2:]
            place = os.path.join(outer.root, os.path.relpath(inner.point, outer.point))
            if inner.device != outer.device or inner.root != os.path.normpath(place):
                break
            above.pop()
        return above[-1] if above else Mount(device="", root="/", point="/", kind="")

    def missing(self, real_path: str) -> str | None:
        """The place above a path where a disk belongs, but none is."""
        for point in (it for it in self._expected if is_within(real_path, it)):
            if self.point_of(point) != point and not os.path.ismount(point):
                return point
        # A desktop makes /media/ACCOUNT/DISK as it mounts the disk. Made here, it would be a fake.
        for top in _AUTOMOUNTED:
            if is_within(real_path, top) and self.point_of(real_path) == self.point_of(top):
                account, _, rest = real_path[len(top) + 1 :].partition("/")
                place = os.path.join(top, account)
                if _is_account(account):
                    place = os.path.join(place, rest.partition("/")[0])
                if not os.path.lexists(place):
                    return place
        return None


def _names_a_disk(fstab_row: list[str]) -> bool:
    return len(fstab_row) > 2 and fstab_row[0][0] != "#" and fstab_row[0] != fstab_row[1]


def _is_account(name: str) -> bool:
    try:
        pwd.getpwnam(name)
    except (KeyError, ValueError):
        return False
    return True


def mount_point(path: str) -> str:
    return Mounts().point_of(os.path.realpath(path))


@functools.lru_cache(64)
def _kind(device: int) -> str:
    number, mounts = f"{os.major(device)}:{os.minor(device)}", _mounts()
    # Btrfs subvolumes are not listed by number; without /proc, assume the worst.
    return next((m.kind for m in mounts if m.device == number), "btrfs" if mounts else "nfs")


def is_remote(device: int) -> bool:
    return _kind(device).startswith(_REMOTE)


def keeps_ctime(device: int) -> bool:
    """Whether ctime there is by this machine's clock, and beyond a writer's power to set."""
    return not _kind(device).startswith(_REMOTE + _FOREIGN)
