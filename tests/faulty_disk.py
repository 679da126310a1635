"""Errors, crashes and missing features, injected between filing and the kernel."""

import builtins
import errno
import os

from sorter.filing import transfer

CALLS = ["rename", "link", "unlink", "fsync", "mkdir", "open", "lstat", "fchown", "fchmod", "utime"]
CALLS += ["symlink", "rmdir"]
DISKS = ["plain", "across", "no-noreplace", "no-links", "across no-links"]


class Crash(BaseException):
    pass


class Disk:
    """Stands between filing and the kernel: lacks features, and fails at one chosen call."""

    def __init__(self, patch, kind, root):
        self.calls, self.fail_at, self.error = 0, None, None
        self.kind, self.root = kind, str(root)
        for name in CALLS:
            patch.setattr(os, name, self.wrapped(name, getattr(os, name)))
        patch.setattr(builtins, "open", self.wrapped("open", open))
        real = self.wrapped("renameat2", transfer._renameat2)
        patch.setattr(transfer, "_renameat2", None if "no-" in kind else real)

    def wrapped(self, name, call):
        def wrapper(*arguments, **options):
            self.calls += 1
            # A dead process makes no more calls, not even to clear up.
            dead = self.error is Crash and self.fail_at is not None and self.calls >= self.fail_at
            if dead:
                raise Crash
            if self.calls == self.fail_at:
                raise OSError(self.error, os.strerror(self.error))
            if name in ("rename", "link", "renameat2") and "across" in self.kind:
                paths = [os.fsdecode(it) for it in arguments if not isinstance(it, int)]
                if len({path.startswith(f"{self.root}/out") for path in paths}) > 1:
                    raise OSError(errno.EXDEV, "across")
            if name in ("link", "fchown", "fchmod", "utime") and "no-links" in self.kind:
                raise OSError(errno.EPERM, "not on this file system")
            return call(*arguments, **options)

        return wrapper
