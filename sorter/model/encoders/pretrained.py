"""What the rest of the program knows of a pretrained network."""

import hashlib
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from sorter.imaging import Pixels, squared
from sorter.model.storage import Arrays
from sorter.network import Array

FILE = "model.safetensors"
"""What every network's parameters are published as."""

COLOUR_MEAN, COLOUR_SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
"""ImageNet's red, green and blue, from 0 to 1. Most published networks expect them taken out."""

Parameters = Callable[[str], Array]
"""Gives a published tensor by its name, or the bytes of one of the network's `extras`."""


def cut_into_patches(picture: Pixels, side: int, patch: int) -> Pixels:
    """The picture squeezed to a square, as a vision transformer takes it: a row for each patch."""
    grid = side // patch
    rows = squared(picture, side).reshape(grid, patch, grid, patch * 3)
    return rows.swapaxes(1, 2).reshape(grid**2, -1)


class Encoder(Protocol):
    def __call__(self, picture: Pixels, side: int) -> Array:
        """The embedding of the picture, seen at `side` pixels a side."""


@dataclass(frozen=True)
class Pretrained:
    """A network on the hub, and how to make an `Encoder` of it. Cheap to send to a worker."""

    title: str
    repository: str
    revision: str
    sha256: str
    download_megabytes: int
    width: int
    """How many numbers an embedding has."""
    sides: Container[int]
    """The sizes that it can look at."""
    convert: Callable[[Parameters], Arrays]
    """Runs once. What it returns is cached, and handed to `load` in every worker."""
    conversion: str
    """Part of the cached file's name. Change it whenever `convert` changes what it writes."""
    load: Callable[[Arrays], Encoder]
    parts: tuple[str, ...] = ()
    """If set, `convert` prefixes each array with one of these, and `load` gets only the first."""
    extras: tuple[tuple[str, str], ...] = ()
    """The name and SHA-256 of each small file that is needed beside the parameters."""
    way_around: str = (
        "set `weights: hue`, which needs no download but misfiles about one photo in six"
    )

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def identity(self) -> str:
        """How a weights file names it."""
        return f"{self.repository}@{self.revision}"

    @property
    def files(self) -> dict[str, str]:
        """The SHA-256 of each published file that is needed."""
        return {FILE: self.sha256, **dict(self.extras)}

    def is_published_as(self, path: Path, name: str = FILE) -> bool:
        # The size tells another network's file apart without reading it at every start.
        if name == FILE and round(path.stat().st_size / 1e6) != self.download_megabytes:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.files[name]
