"""The one way to move a file. Its bytes stand whole under a visible name at every instant.

A file is first *published* under its new name. Then its folder is synced. Only then, if the
old name is still there and should go, is that *retired*.
"""

import contextlib
import ctypes
import errno
import os
from collections.abc import Callable

from sorter.journal.plans import Step
from sorter.system import access
from sorter.system.errors import BusyError
from sorter.system.signature import (
    CHANGED,
    require_settled,
    same_bytes,
    signature_of,
)

Pulse = Callable[[], None]
"""Called between the blocks of a long copy, to show that the process is alive."""

LONG_COPY_BYTES = 64 << 20
"""A file of this size may take long enough to hold up others."""

_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP, errno.EPERM, errno.EMLINK}
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2
_renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)


def publish(step: Step, pulse: Pulse, narrowed: access.Permissions | None = None) -> bool:
    """Put the bytes under the target name. Returns whether the source is left to retire.

    A file that needs `narrowed` permissions is copied, so that it never stands there without them.
    """
    require_settled(step.source, step.signature)
    moving = step.action == "move"
    if step.duplicate:
        sync(step.target)
        return moving
    try:
        if moving and not narrowed:
            rename_new(step.source, step.target)
            return False
        if step.action == "link" and not narrowed:
            os.link(step.source, step.target)
            return False
    except OSError as error:
        # EXDEV, not st_dev: bind mounts of one disk are separate devices to rename.
        if error.errno != errno.EXDEV and (moving or error.errno not in _UNSUPPORTED):
            raise
    _copy(step, pulse, narrowed)
    return moving


def retire(step: Step, pulse: Pulse = lambda: None) -> None:
    """Remove the source of a published step, unless anything has happened to either file.

    It is checked under a hidden name, where no writer can reach it between check and removal.
    """
    require_settled(step.source, step.signature)
    os.rename(step.source, step.aside)
    try:
        # Some file systems, such as mergerfs, renumber a file that is renamed. Its bytes then tell.
        inode = os.lstat(step.aside).st_ino
        require_settled(step.aside, step.signature.renamed()._replace(inode=inode))
        target = signature_of(step.target)
        whole = target is not None and target.size == step.signature.size
        must_compare = step.duplicate or inode != step.signature.inode
        if not whole or (must_compare and not same_bytes(step.aside, step.target, pulse)):
            raise BusyError("its copy in the destination has changed")
        os.unlink(step.aside)
    except BaseException:
        _bring_back(step)
        raise


def tidy(step: Step) -> None:
    """Clear up after a step that was interrupted at any point."""
    part, target = signature_of(step.part), signature_of(step.target)
    claimed = target and not target.size and step.signature.size and not step.duplicate
    if claimed and (part or signature_of(step.source)):
        os.unlink(step.target)  # The empty file by which `rename_new` claims a name.
    if part:
        os.unlink(step.part)
    if signature_of(step.aside):
        _bring_back(step)


def _bring_back(step: Step) -> None:
    try:
        rename_new(step.aside, step.source)
    except FileExistsError:
        if same_bytes(step.aside, step.target):
            os.unlink(step.aside)
        else:  # A new file has the name, and this one has no copy: it needs a visible name.
            extension = os.path.splitext(step.source)[1]
            rename_new(step.aside, f"{os.path.dirname(step.source)}/{step.token}{extension}")


def _renamed(old: str, new: str, flag: int) -> bool:
    """False if the system or the file system has no such rename."""
    if not _renameat2:
        return False
    if not _renameat2(_AT_FDCWD, os.fsencode(old), _AT_FDCWD, os.fsencode(new), flag):
        return True
    if (code := ctypes.get_errno()) not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), old, None, new)
    return False


def exchange(first: str, second: str) -> bool:
    """Swap two files in one step. False if the file system cannot."""
    return _renamed(first, second, _RENAME_EXCHANGE)


def rename_new(old: str, new: str) -> None:
    """Rename, or raise FileExistsError. Never replaces, on any file system."""
    if _renamed(old, new, _RENAME_NOREPLACE):
        return
    try:
        os.link(old, new)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    else:
        # A new file may have taken the old name since.
        if not os.path.samestat(os.lstat(old), os.lstat(new)) and not same_bytes(old, new):
            raise BusyError(CHANGED)
        os.unlink(old)
        return
    os.close(os.open(new, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    try:
        os.rename(old, new)
    except OSError:
        if not os.lstat(new).st_size:  # A share can report failure for a rename that it made.
            os.unlink(new)
        raise


def _copy(step: Step, pulse: Pulse, narrowed: access.Permissions | None) -> None:
    try:
        with (
            open(step.source, "rb") as source,
            open(step.part, "xb", opener=open_privately) as part,
        ):
            while block := source.read(4 << 20):
                part.write(block)
                if not part.tell() % LONG_COPY_BYTES:  # Or the last sync could take minutes.
                    os.fdatasync(part.fileno())
                pulse()
            part.flush()
            access.copy_attributes(source.fileno(), part.fileno(), narrowed)
            os.fsync(part.fileno())
            if part.tell() != step.signature.size:
                raise BusyError(CHANGED)
        require_settled(step.source, step.signature)
        rename_new(step.part, step.target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(step.part)


def open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def make_folder(folder: str, like: str) -> list[str]:
    """Make a folder and its parents. Returns the folders whose entries have changed.

    As far up as the two paths have the same names, each is as private as its twin in `like`.
    """
    missing: list[tuple[str, str | None]] = []
    twin: str | None = like
    while not os.path.isdir(folder):
        if twin and os.path.basename(twin) != os.path.basename(folder):
            twin = None
        missing.append((folder, twin))
        folder, twin = os.path.dirname(folder), twin and os.path.dirname(twin)
    for folder, twin in reversed(missing):
        try:
            if twin:
                access.make_folder_like(folder, twin)
            else:
                os.mkdir(folder)
        except FileExistsError:
            if not os.path.isdir(folder):
                raise NotADirectoryError(errno.ENOTDIR, "not a folder", folder) from None
    return [os.path.dirname(folder) for folder, _ in missing]


def sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)
