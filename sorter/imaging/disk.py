"""Opens a file safely, and takes no more of it from the disk than is asked for."""

import contextlib
import os
import stat
from collections import deque
from collections.abc import Iterator
from time import time
from typing import BinaryIO

from sorter.imaging.content import Content
from sorter.imaging.limits import INCOMPLETE, UnreadableError

AT_REST_SECONDS = 120
"""A file that has not changed for this long is not being written."""
_PAGE_BYTES = 4096
# Each read is a seek or a round trip, which costs more than this many bytes do.
_LEAST_READ_BYTES = 64 << 10
_PIECES_KEPT = 8
_MAX_SIDECAR_BYTES = 16 << 20


class DiskFile(Content):
    """An open file. It is never mapped: if it then shrank, the process would be killed."""

    def __init__(self, file: BinaryIO) -> None:
        status = os.fstat(file.fileno())
        # Copying tools set mtime to the past, but nothing can set ctime.
        at_rest = time() - max(status.st_mtime, status.st_ctime) >= AT_REST_SECONDS
        super().__init__(status.st_size, self._bytes_between, at_rest)
        self._file = file
        self._pieces = deque[tuple[int, bytes]](maxlen=_PIECES_KEPT)
        self.failure: OSError | None = None

    @property
    def alias(self) -> str:
        """A path to this very file for a library to open, however its real name is spelled."""
        return f"/dev/fd/{self._file.fileno()}"

    def close(self) -> None:
        self._pieces.clear()
        self._file.close()

    def _bytes_between(self, start: int, end: int) -> bytes:
        for first, piece in self._pieces:
            if first <= start and end <= first + len(piece):
                return piece[start - first : end - first]
        first = start - start % _PAGE_BYTES
        last = min(len(self), max(end, first + self._least_read_bytes(start)))
        try:
            piece = self._read(first, last)
        except OSError as error:
            self.failure = error
            raise
        self._pieces.appendleft((first, piece))
        return piece[start - first : end - first]

    def _least_read_bytes(self, start: int) -> int:
        """More for a reader that is stepping from one long header to the next."""
        gaps = (start - first - len(piece) for first, piece in self._pieces)
        is_stepping_on = any(0 <= gap < _LEAST_READ_BYTES for gap in gaps)
        return 2 * _LEAST_READ_BYTES if is_stepping_on else _LEAST_READ_BYTES

    def _read(self, start: int, end: int) -> bytes:
        descriptor = self._file.fileno()
        # Reading ahead is waste, unless it is of a file that is wanted whole.
        advice = os.POSIX_FADV_SEQUENTIAL if end - start == len(self) else os.POSIX_FADV_RANDOM
        with contextlib.suppress(OSError):
            os.posix_fadvise(descriptor, 0, 0, advice)
        parts = []
        while start < end:
            if not (part := os.pread(descriptor, end - start, start)):
                raise UnreadableError(INCOMPLETE)  # It has shrunk since it was opened.
            parts.append(part)
            start += len(part)
        return b"".join(parts)


@contextlib.contextmanager
def opened(path: str) -> Iterator[DiskFile]:
    """A failed read comes out as its OSError, even if a reader took it for damage."""
    with _open_regular(path) as file, contextlib.closing(DiskFile(file)) as content:
        try:
            yield content
        finally:
            if content.failure:
                raise content.failure


def sidecar_bytes(path: str) -> bytes:
    """Empty for a file that is missing, unreadable, not regular, or too large to be a sidecar."""
    with contextlib.suppress(OSError, UnreadableError), opened(path) as file:
        return file.whole() if len(file) <= _MAX_SIDECAR_BYTES else b""
    return b""


def _open_regular(path: str) -> BinaryIO:
    """Opening a FIFO or a device has effects of its own, so only a regular file is opened."""
    if stat.S_ISREG(os.stat(path).st_mode):
        # Should a FIFO take the name just now, O_NONBLOCK keeps us from waiting for a writer.
        file = open(path, "rb", 0, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))  # noqa: SIM115
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return file
        file.close()
    raise UnreadableError("not a regular file")
