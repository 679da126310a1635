"""Telling whether a file is still the one that was seen."""

import fcntl
import os
import signal
import stat
import zlib
from collections.abc import Callable
from typing import NamedTuple, Self

from sorter.system.errors import BusyError
from sorter.system.mounts import is_remote

CHANGED = "it is still being written"


class Signature(NamedTuple):
    size: int
    mtime_ns: int
    ctime_ns: int
    """0 for a file with several names: moving any of them changes it."""
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        ctime_ns = status.st_ctime_ns if status.st_nlink < 2 else 0
        return cls(status.st_size, status.st_mtime_ns, ctime_ns, status.st_ino)

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*map(int, text.split()))

    def __str__(self) -> str:
        return " ".join(map(str, self))

    def same_content(self, other: "Signature") -> bool:
        return self[:2] == other[:2]

    def untouched(self, other: "Signature") -> bool:
        """By ctime where there is one, since some disks renumber their files at each mount."""
        if self == other:
            return True
        if self.ctime_ns and other.ctime_ns:
            return self[:3] == other[:3]
        return self.same_content(other) and self.inode == other.inode

    def renamed(self) -> "Signature":
        """What to expect after a rename, which changes ctime."""
        return self._replace(ctime_ns=0)


def status_of(path: str) -> os.stat_result | None:
    """None unless a regular file stands there. Other errors are raised."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def signature_of(path: str) -> Signature | None:
    status = status_of(path)
    return Signature.of(status) if status else None


def signature_if_reachable(path: os.PathLike[str]) -> Signature | None:
    """For watching a settings file: it follows links, and takes any error for an absence."""
    try:
        return Signature.of(os.stat(path))
    except OSError:
        return None


def entry_at(path: str) -> Signature | None:
    """Like `signature_of`, but a symlink counts too, as itself. For entries in a destination."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    is_entry = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
    return Signature.of(status) if is_entry else None


def require_settled(path: str, expected: Signature) -> None:
    """Raise BusyError if the file has changed, or a program has it open for writing."""
    status = os.lstat(path)
    if not stat.S_ISREG(status.st_mode) or not expected.untouched(Signature.of(status)):
        raise BusyError(CHANGED)
    if is_open_for_writing(path):
        raise BusyError("another program has it open for writing")


def is_open_for_writing(path: str) -> bool:
    """Linux refuses a read lease on such a file. False wherever that cannot be told."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        if not is_remote(os.fstat(descriptor).st_dev):  # Shares refuse leases for other reasons.
            # A writer that breaks the lease would send SIGIO, which kills.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False


def same_bytes(first: str, second: str, pulse: Callable[[], None] = lambda: None) -> bool:
    """Whether two regular files hold the same bytes."""
    statuses = status_of(first), status_of(second)
    if not statuses[0] or not statuses[1] or statuses[0].st_size != statuses[1].st_size:
        return False
    with open(first, "rb") as one, open(second, "rb") as other:
        while block := one.read(1 << 20):
            if block != other.read(1 << 20):
                return False
            pulse()
        return not other.read(1)


def checksum(path: str, pulse: Callable[[], None] = lambda: None) -> int:
    """Enough to tell whether a file of the same size has changed. `pulse` is called often."""
    total = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 20):
            total = zlib.crc32(block, total)
            pulse()
    return total
