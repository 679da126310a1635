"""Replaces, creates or deletes a small file, but only if nobody else has changed it.

The old file is taken out from under its name and checked afterwards, at `part`, where no editor can
reach it. If an editor got in first, its file is put back. New bytes are written to a second hidden
name, the draft, so that what stands at `part` after a crash is never half written by us.
"""

import contextlib
import errno
import itertools
import os
import stat
from typing import BinaryIO

from sorter.filing import transfer
from sorter.filing.keywords.errors import SidecarError
from sorter.filing.keywords.sidecars import read_sidecar
from sorter.naming.names import parse
from sorter.system import access
from sorter.system.errors import BusyError
from sorter.system.signature import is_open_for_writing, same_bytes

_EDITED = "another program is editing it"


def rewrite(
    path: str, expected: bytes | None, content: bytes | None, *, part: str, like: str
) -> None:
    """Make `path` hold `content`, or raise BusyError unless it holds `expected`. None is no file.

    `part` is a free hidden name in the same folder, and a new file is as private as `like`.
    The caller syncs the folder.
    """
    if not _holds(path, expected):
        raise BusyError(_EDITED)
    if content == expected:
        return
    require_writable(path)
    try:
        if content is not None:
            _write(_draft(part), content, like if expected is None else path, expected is None)
        if expected is None:
            _publish(_draft(part), path)
        elif not _replace(path, expected, content, part):
            raise BusyError(_EDITED)
    except BaseException:
        _clear(path, expected, content, part)
        raise


def tidy(path: str, expected: bytes | None, content: bytes | None, *, part: str) -> None:
    """Clear up after a `rewrite` that was interrupted at any point.

    Afterwards `path` holds `expected`, `content`, or what an editor has saved.
    """
    waiting = read_sidecar(_draft(part)) if expected is None else os.path.lexists(part)
    if waiting and expected != b"" and _holds(path, b"") and not _holds(part, content):
        os.unlink(path)  # The empty file by which `rename_new` claims a name.
    _clear(path, expected, content, part)


def _draft(part: str) -> str:
    return f"{part}~"


def _holds(path: str, content: bytes | None) -> bool:
    """Whether it has these bytes and no writer."""
    if content is None:
        return not os.path.lexists(path)
    try:
        # In this order, a writer is either still there or has left its bytes.
        return not is_open_for_writing(path) and read_sidecar(path) == content
    except (FileNotFoundError, SidecarError):
        return False


def require_writable(path: str) -> None:
    """A rename would get past the file's own mode, as would root. Its owner meant it, though."""
    if not os.access(folder := os.path.dirname(path), os.W_OK) and os.path.isdir(folder):
        code = errno.EROFS if os.statvfs(folder).f_flag & os.ST_RDONLY else errno.EACCES
        raise OSError(code, f"cannot write a sidecar there ({os.strerror(code)})", folder)
    with contextlib.suppress(FileNotFoundError):
        is_refused = not os.lstat(path).st_mode & 0o222 or not os.access(path, os.W_OK)
        if is_refused and os.path.lexists(path):
            raise PermissionError(errno.EACCES, "it is read-only", path)


def _write(draft: str, content: bytes, template: str, is_new: bool) -> None:
    with (
        open(draft, "xb", opener=transfer.open_privately) as file,
        _open_template(template, is_new) as source,
    ):
        file.write(content)
        file.flush()
        access.copy_attributes(source.fileno(), file.fileno(), None)
        if is_new:
            _fit_for_sidecar(file.fileno())
        elif _ownership(file.fileno()) != _ownership(source.fileno()):
            raise PermissionError(
                errno.EPERM, "a rewrite would change its owner or group", template
            )
        with contextlib.suppress(OSError):
            os.utime(file.fileno())  # Programs notice a changed sidecar by its time.
        os.fsync(file.fileno())


def _open_template(path: str, is_photo: bool) -> BinaryIO:
    try:
        return open(path, "rb")
    except FileNotFoundError:
        if is_photo:
            raise
        raise BusyError(_EDITED) from None


def _ownership(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_uid, status.st_gid


def _fit_for_sidecar(descriptor: int) -> None:
    """Even beside a read-only photo, its owner must be able to edit a sidecar."""
    with contextlib.suppress(OSError):
        os.fchmod(descriptor, stat.S_IMODE(os.fstat(descriptor).st_mode) & 0o066 | 0o600)
    with contextlib.suppress(OSError):
        for name in os.listxattr(descriptor):
            if name.startswith("user."):  # The photo's checksums and sync marks.
                os.removexattr(descriptor, name)


def _publish(draft: str, path: str) -> None:
    try:
        transfer.rename_new(draft, path)
    except FileExistsError:
        raise BusyError(_EDITED) from None


def _replace(path: str, expected: bytes, content: bytes | None, part: str) -> bool:
    """False if an editor got in first."""
    if not _holds(path, expected):  # The sync may have taken a while.
        return False
    try:
        swapped = content is not None and _swap_in(path, part)
        if not swapped:
            os.rename(path, part)
    except FileNotFoundError:
        return False
    if not _holds(part, expected):
        return False
    if content is not None and not swapped:
        _publish(_draft(part), path)
    os.unlink(part)
    return True


def _swap_in(path: str, part: str) -> bool:
    """Give the draft the name `path`, and the old file `part`. False where that takes two steps."""
    os.rename(_draft(part), part)
    try:
        if transfer.exchange(part, path):
            return True
    except FileNotFoundError:
        os.unlink(part)
        raise
    os.rename(part, _draft(part))
    return False


def _clear(path: str, expected: bytes | None, content: bytes | None, part: str) -> None:
    if os.path.lexists(part):
        try:
            transfer.rename_new(part, path)
        except FileExistsError:
            _resolve_clash(path, expected, content, part)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_draft(part))


def _resolve_clash(path: str, expected: bytes | None, content: bytes | None, part: str) -> None:
    """Both names are taken. Remove `part` if that loses nothing, or else make it visible."""
    is_published = content is not None and _holds(path, content)
    # While the draft waited there was no sidecar, so an editor's new one may lack the history.
    is_superseded = is_published or not os.path.lexists(_draft(part))
    is_spare = _holds(part, content) or (is_superseded and _holds(part, expected))
    if not is_spare and is_published and transfer.exchange(part, path):
        is_spare = _holds(part, content)
    if is_spare or (same_bytes(part, path) and not is_open_for_writing(part)):
        os.unlink(part)
    else:
        _keep_beside(part, path)


def _keep_beside(part: str, path: str) -> None:
    folder, name = os.path.split(path)
    stem = os.fsdecode(os.fsencode(parse(name).base)[:230])
    for number in itertools.count(2):
        with contextlib.suppress(FileExistsError):
            transfer.rename_new(part, os.path.join(folder, f"{stem}.kept-{number}.xmp"))
            return
