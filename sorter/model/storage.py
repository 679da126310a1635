"""Arrays and a JSON description in one safetensors file: versioned, checksummed, atomic."""

import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from sorter.model.errors import ModelError

Arrays = dict[str, NDArray[Any]]

VERSION = 1
_MAX_BYTES = 512 << 20


def checksum(arrays: Mapping[str, NDArray[Any]]) -> int:
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).data, total)
    return total


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {name[len(prefix) :]: arrays[name] for name in arrays if name.startswith(prefix)}


def save(path: Path, kind: str, about: dict[str, Any], arrays: Arrays) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {"kind": kind, "version": VERSION, "crc32": checksum(arrays), "about": about}
    data = safetensors.numpy.save(arrays, {"sorter": json.dumps(header)})
    temporary = path.with_name(f".sorter-{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}") from error


def load(path: Path, kind: str) -> tuple[dict[str, Any], Arrays]:
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > _MAX_BYTES):
            raise ModelError(f"{path} is not a sorter {kind} file")
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    try:
        length = int.from_bytes(data[:8], "little")
        header = json.loads(json.loads(data[8 : 8 + length])["__metadata__"]["sorter"])
        if header["version"] > VERSION:
            raise ModelError(f"{path} has format version {header['version']}: upgrade sorter")
        arrays = safetensors.numpy.load(data)
        if header["kind"] == kind and header["crc32"] == checksum(arrays):
            return header["about"], arrays
    except (ValueError, LookupError, TypeError, safetensors.SafetensorError):
        pass
    raise ModelError(f"{path} is damaged, or is not a sorter {kind} file")
