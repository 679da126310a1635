"""Fetches any pretrained network's published parameters, checks them, and converts them once."""

import contextlib
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

from sorter.model import storage
from sorter.model.encoders import hub
from sorter.model.encoders.pretrained import FILE, Encoder, Pretrained
from sorter.model.errors import ModelError
from sorter.model.storage import Arrays
from sorter.system.memory import return_freed_memory

_RETRY_SECONDS = 24 * 60 * 60


def prepare(network: Pretrained, cache: Path, folder: Path | None = None) -> None:
    """Put the converted network in `cache`, from `folder` or the hub, if missing or damaged."""
    _convert(
        network, cache, lambda: _found_in(folder, network) if folder else hub.download(network)
    )


def prepare_if_at_hand(network: Pretrained, cache: Path, folder: Path | None = None) -> None:
    """The same for a network that sorter can do without, so an offline start must not wait.

    The message of its ModelError is one line, and says how to get the network.
    """
    if not folder:
        _convert(network, cache, lambda: _downloaded_promptly(network, cache))
        return
    try:
        prepare(network, cache, folder)
    except ModelError as error:
        place = (folder.parent if folder.is_file() else folder) / network.name
        raise ModelError(f"put the {FILE} of {network.identity} in {place}") from error


def _downloaded_promptly(network: Pretrained, cache: Path) -> Path:
    failure = cache / f"{network.name}.unreachable"
    if not failure.exists() or abs(time.time() - failure.stat().st_mtime) > _RETRY_SECONDS:
        with contextlib.suppress(ModelError):
            if hub.is_at_hand(network):
                return hub.download(network)
        failure.touch()
    raise ModelError(f"it could not be downloaded; to try again within a day, delete {failure}")


def _convert(network: Pretrained, cache: Path, source: Callable[[], Path]) -> None:
    if _is_cached(network, cache):
        return
    from filelock import FileLock

    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "lock"):
            if _is_cached(network, cache):  # Another process made it while this one waited.
                return
            store(network, cache, network.convert(partial(published_parameter, source())))
            return_freed_memory()
    except OSError as error:
        raise ModelError(f"cannot use {error.filename or cache}: {error.strerror}") from error


def published_parameter(path: Path, name: str) -> NDArray[Any]:
    """A tensor of the file at `path`, or the bytes of a file of that name beside it."""
    # Opened anew each time, or all that had been read of it would stay in memory.
    with safetensors.safe_open(path, "numpy") as published:
        if name in published.keys():  # noqa: SIM118 (it is no dict)
            return np.asarray(published.get_tensor(name))
    return np.fromfile(path.with_name(name), np.uint8)


def store(network: Pretrained, cache: Path, converted: Arrays) -> None:
    about = {"source": network.identity} | storage.about_parts(network.parts, converted)
    storage.save(_path(network, cache), _kind(network), about, converted)


def load_encoder(network: Pretrained, cache: Path) -> Encoder:
    """A network that `prepare` has cached, ready to run."""
    if network.parts:
        return network.load(load_part(network, cache, network.parts[0]))
    return network.load(storage.load(_path(network, cache), _kind(network)).arrays)


def load_part(network: Pretrained, cache: Path, part: str) -> Arrays:
    return storage.load_part(_path(network, cache), _kind(network), part)


def load_rows(network: Pretrained, cache: Path, name: str, rows: Sequence[int]) -> NDArray[Any]:
    return storage.load_rows(_path(network, cache), _kind(network), name, rows)


def _path(network: Pretrained, cache: Path) -> Path:
    return cache / f"{network.name}-{network.conversion}.safetensors"


def _kind(network: Pretrained) -> str:
    return f"{network.title} cache"


def _is_cached(network: Pretrained, cache: Path) -> bool:
    try:
        for part in network.parts:
            load_part(network, cache, part)
        if not network.parts:
            storage.load(_path(network, cache), _kind(network))
    except ModelError:
        return False
    return True


def _found_in(folder: Path, network: Pretrained) -> Path:
    """Every network's file has the same name, so each may have a subfolder of its own."""
    path = folder if folder.is_file() else folder / FILE
    if (own := path.parent / network.name / FILE).is_file():
        path = own
    for name in network.files:
        file = path if name == FILE else path.with_name(name)
        if not file.is_file() or not network.is_published_as(file, name):
            cause = "is another file: its checksum differs" if file.exists() else "is missing"
            files, place = " and ".join(network.files), own.parent
            raise ModelError(f"{file} {cause}. Put the {files} of {network.identity} in {place}")
    return path
