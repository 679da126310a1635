"""What the parsers need of a file, and a bound on how much they may read."""

import os
import struct
from collections.abc import Callable
from typing import ParamSpec, Protocol, TypeVar

from sorter.imaging.limits import UnreadableError

DAMAGE = (UnreadableError, struct.error, LookupError, ValueError, OverflowError)
"""What the parsers raise for damaged headers. OverflowError comes of an absurd offset or time."""
_LEAST_READ_BYTES = 64

_Arguments = ParamSpec("_Arguments")
_Found = TypeVar("_Found")


class Seekable(Protocol):
    def read(self, size: int, /) -> bytes: ...

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int: ...


class LimitedFile:
    """A file that gives only so many bytes in all, wherever they lie."""

    def __init__(self, file: Seekable, limit_bytes: int) -> None:
        self._file = file
        self._bytes_left = limit_bytes

    def read(self, size: int, /) -> bytes:
        # Charging for even an empty read bounds the time too.
        cost = max(size, _LEAST_READ_BYTES)
        if size < 0 or cost > self._bytes_left:
            raise UnreadableError("its headers are too long")
        self._bytes_left -= cost
        return self._file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)


def read_at(file: Seekable, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def unless_damaged(
    read: Callable[_Arguments, _Found], *args: _Arguments.args, **kwargs: _Arguments.kwargs
) -> _Found | None:
    """Damage to one piece of metadata should cost only that piece."""
    try:
        return read(*args, **kwargs)
    except DAMAGE:
        return None
