"""Reads the folders of photos that categories are shown by."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from sorter.config import Config
from sorter.intake.scanner import photos_in
from sorter.model.loading import notice
from sorter.model.words.cache import Row, cached
from sorter.model.words.examples import MAX_EXAMPLES, MIN_EXAMPLES
from sorter.model.words.preparing import prepare_network
from sorter.model.words.space import SIDE
from sorter.system.mounts import is_within
from sorter.text import counted
from sorter.training.embedding import embed_photos


def embedded_examples(config: Config, reading: Callable[[Path], None]) -> dict[str, list[bytes]]:
    """By category. Only photos that are new or changed are opened."""
    folders = {it.name: it.examples for it in config.categories if it.examples}
    listed = {name: _listed(name, folder, config, reading) for name, folder in folders.items()}
    paths = {version: path for photos in listed.values() for version, path in photos.items()}

    def embed(versions: list[str]) -> Iterator[Row | None]:
        prepare_network(config)
        new = [paths[version] for version in versions]
        for path, result in zip(new, embed_photos(new, config), strict=True):
            if isinstance(result, Exception):
                notice(f"Skipping the example {path}: {result}")
            yield np.frombuffer(result, np.uint8) if isinstance(result, bytes) else None

    rows = dict(zip(paths, cached("examples", list(paths), embed), strict=True))
    examples = {}
    for name, versions in listed.items():
        # A copy of an example would make the category seem narrower than it is.
        examples[name] = sorted({row.tobytes() for it in versions if (row := rows[it]) is not None})
        _require_enough(name, folders[name], len(examples[name]), config)
    return examples


def _listed(
    name: str, folder: Path, config: Config, reading: Callable[[Path], None]
) -> dict[str, str]:
    """The paths of the examples, each under a text that changes when the file does."""
    reading(folder)
    if not os.path.isdir(folder):
        raise config.error("categories", f"{name!r}: {folder} is not a folder")
    _check_place(name, folder, config)
    found = list(photos_in(str(folder)))
    for error in (it for it in found if isinstance(it, OSError)):
        raise config.error(
            "categories", f"{name!r}: cannot read {error.filename}: {error.strerror}"
        )
    paths = [it for it in found if isinstance(it, str)]
    _require_enough(name, folder, len(paths), config)
    if len(paths) > MAX_EXAMPLES:
        paths = [paths[number * len(paths) // MAX_EXAMPLES] for number in range(MAX_EXAMPLES)]
    for parent in {Path(path).parent for path in paths} - {folder}:
        reading(parent)
    versions = {}
    for path in paths:
        reading(Path(path))
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(path)
            versions[f"{SIDE} {status.st_size} {status.st_ctime_ns} {path}"] = path
    return versions


def _check_place(name: str, folder: Path, config: Config) -> None:
    real = os.path.realpath(folder)
    if real == os.path.realpath(config.destination / name):
        cause = "is where it is filed, so each mistake would become an example; use copies"
        raise config.error("categories", f"{name!r}: {folder} {cause}")
    is_filed = is_within(real, os.path.realpath(config.destination))
    is_incoming = any(is_within(real, os.path.realpath(root)) for root in config.incoming)
    if is_incoming and not is_filed and config.action in (None, "move") and not config.exclude:
        cause = "is inside incoming, so the examples would be moved away; put it elsewhere"
        raise config.error("categories", f"{name!r}: {folder} {cause}")


def _require_enough(name: str, folder: Path, count: int, config: Config) -> None:
    if count < MIN_EXAMPLES:
        has = f"{folder} has {counted(count, 'usable photo')}"
        raise config.error("categories", f"{name!r}: {has}; it takes {MIN_EXAMPLES} different ones")
