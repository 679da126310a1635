"""Arrays and a JSON description in one safetensors file: versioned, checksummed, atomic."""

import contextlib
import hashlib
import json
import os
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from sorter.model.errors import ModelError, NewerFormatError

About = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

_MAX_BYTES = 512 << 20


class Stored(NamedTuple):
    about: About
    arrays: Arrays
    version: int
    """Each kind of file counts its own."""


def checksum(arrays: Mapping[str, NDArray[Any]]) -> int:
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).data, total)
    return total


def digest(contents: Iterable[tuple[About, Arrays]]) -> str:
    """A short name for these contents, whichever files they came from."""
    summary = [(about, checksum(arrays)) for about, arrays in contents]
    return hashlib.sha256(json.dumps(summary, sort_keys=True).encode()).hexdigest()[:12]


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {name[len(prefix) :]: arrays[name] for name in arrays if name.startswith(prefix)}


def save(path: Path, kind: str, about: About, arrays: Arrays, version: int = 1) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {"kind": kind, "version": version, "crc32": checksum(arrays), "about": about}
    # By thread, since a daemon may start to load again before the last loading has ended.
    temporary = path.with_name(f".sorter-{threading.get_native_id()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.touch()
            usual_mode = temporary.stat().st_mode
            # Straight to the file: as bytes, a large network would be in memory three times.
            safetensors.numpy.save_file(arrays, temporary, {"sorter": json.dumps(header)})
            with contextlib.suppress(OSError):  # Some disks have no modes.
                temporary.chmod(usual_mode)  # The library leaves it readable to its owner alone.
            with temporary.open("rb") as file:
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}") from error
    except safetensors.SafetensorError as error:
        raise ModelError(f"cannot write {path}: {str(error).rpartition(': ')[2]}") from error


def load(path: Path, kind: str, newest_version: int = 1) -> Stored:
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > _MAX_BYTES):
            raise ModelError(f"{path} is not a sorter {kind} file")
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    try:
        length = int.from_bytes(data[:8], "little")
        header = json.loads(json.loads(data[8 : 8 + length])["__metadata__"]["sorter"])
        is_this_kind = header["kind"] == kind
        if is_this_kind and header["version"] > newest_version:
            raise NewerFormatError(f"{path} has format version {header['version']}: upgrade sorter")
        arrays = safetensors.numpy.load(data)
        if is_this_kind and header["crc32"] == checksum(arrays):
            return Stored(header["about"], arrays, header["version"])
    except (ValueError, LookupError, TypeError, safetensors.SafetensorError):
        pass
    raise ModelError(f"{path} is damaged, or is not a sorter {kind} file")


def about_parts(parts: Sequence[str], arrays: Arrays) -> About:
    """What a file must say of itself, so that `load_part` can check one part alone."""
    checksums = {part: checksum(under(f"{part}.", arrays)) for part in parts}
    return {"parts": checksums} if parts else {}


def load_part(path: Path, kind: str, part: str) -> Arrays:
    """The arrays under one prefix. The rest of the file is not read."""
    with _opened(path, kind) as (file, about):
        names, prefix = file.keys(), f"{part}."
        arrays = under(prefix, {it: file.get_tensor(it) for it in names if it.startswith(prefix)})
        if checksum(arrays) != about["parts"][part]:
            raise ValueError("its checksum")
        return arrays


def load_rows(path: Path, kind: str, name: str, rows: Sequence[int]) -> NDArray[Any]:
    """Some rows of one array, unchecked. The rest of the file is not read."""
    with _opened(path, kind) as (file, _):
        table = file.get_slice(name)
        return np.vstack([table[row : row + 1] for row in rows])


@contextlib.contextmanager
def _opened(path: Path, kind: str) -> Iterator[tuple[Any, About]]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            yield file, json.loads(file.metadata()["sorter"])["about"]
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror or 'it is missing'}") from error
    except (ValueError, LookupError, TypeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} is damaged, or is not a sorter {kind} file") from error
