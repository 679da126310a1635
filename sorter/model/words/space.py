"""SigLIP's space: putting photos into it, and comparing them with directions in it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sorter.imaging import Photo, Pixels
from sorter.model import embeddings
from sorter.model.encoders.fetching import load_encoder
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.network import Array

SIDE = 160
"""Half the work of the 224 px that it was trained at. At 128 px it no longer sorts well."""
NAME = f"{SIGLIP_BASE.name}/{SIDE}"
KIND = f"{NAME}/int8"
_DECODED_SIDE = 196  # What the default weights ask for, so that one decoding serves both.
# With directions this long, no sum of products with bytes passes 2**24, which float32 holds.
_LENGTH = 4096

Scores = NDArray[np.float64]


class PhotoEmbedder:
    """Loads the picture tower. Hand `partial(PhotoEmbedder, cache_folder())` to `Workers`."""

    def __init__(self, cache: Path) -> None:
        self._tower = load_encoder(SIGLIP_BASE, cache)

    def __call__(self, photo: Photo) -> bytes:
        """A packed embedding of the kind KIND."""
        return self.of_frames(photo.frames())

    def of_frames(self, frames: Sequence[Photo]) -> bytes:
        """A video's embedding is the mean of its frames'."""
        rows = [self._tower(_picture(frame), SIDE) for frame in frames]
        return embeddings.packed(np.mean(rows, axis=0))


def _picture(photo: Photo) -> Pixels:
    """Never a camera's small thumbnail, which would cost a point or two of recall."""
    preview = photo.thumbnail(_DECODED_SIDE)
    return photo.picture(_DECODED_SIDE) if preview is None else preview


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


class Directions:
    """Vectors of length 1, rounded so that `Photos.along` them is exact."""

    def __init__(self, vectors: Array) -> None:
        self.whole = np.rint(unit(vectors) * _LENGTH).astype(np.float32)

    def __len__(self) -> int:
        return len(self.whole)


class Photos:
    """Packed embeddings as rows of whole numbers.

    Sums of whole numbers do not depend on their order. So a photo scores the same alone, in
    a worker, as among thousands, in `resort`.
    """

    def __init__(self, whole: Array) -> None:
        self.whole = whole

    @classmethod
    def of(cls, packed: Sequence[bytes]) -> Self:
        return cls(embeddings.steps(packed).astype(np.float32))

    def __len__(self) -> int:
        return len(self.whole)

    @cached_property
    def _scale(self) -> Array:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.whole, self.whole))
        return np.asarray(1 / (np.maximum(lengths, 1) * _LENGTH))[:, None]

    def along(self, directions: Directions) -> Array:
        """The cosines, as (photos, directions)."""
        return np.asarray(self.whole @ directions.whole.T * self._scale)


class Offsets:
    """Directions to compare photos with once `centre` is taken out of them.

    All photos share much of their embedding, and only the rest tells them apart.
    """

    def __init__(self, vectors: Array, centre: Array) -> None:
        self._directions = Directions(np.vstack([centre, vectors]))
        self._centre_length = float(np.linalg.norm(centre))
        self._of_centre = unit(vectors) @ centre

    def cosines(self, photos: Photos) -> Scores:
        """Between each photo less the centre, and each vector: (photos, vectors)."""
        along = photos.along(self._directions).astype(np.float64)
        squares = 1 - 2 * self._centre_length * along[:, :1] + self._centre_length**2
        return np.asarray((along[:, 1:] - self._of_centre) / np.sqrt(np.maximum(squares, 1e-6)))
