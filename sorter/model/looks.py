"""A look: an encoder at one size, a head that scores what it sees, and a band of doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorter.model.encoders.pretrained import Pretrained
from sorter.model.labels import Verdict
from sorter.network import Array, Network


@dataclass(frozen=True, eq=False)
class Head:
    """The second stage. Several looks may share one."""

    mean: Array
    scale: Array
    network: Network

    def scores(self, features: Array) -> Array:
        """One score a label."""
        return self.network(((features - self.mean) / self.scale)[None]).ravel()


class Landmarks(NamedTuple):
    """Some training photos, which keep a correction from spreading to what is unlike it."""

    embeddings: Array
    labels: NDArray[np.int64]


@dataclass(frozen=True)
class Sight:
    """What a look sees. This much is fixed before any training."""

    encoder: Pretrained | None
    """None for the hue network alone."""
    side: int
    is_closer: bool = False
    """Given to the head as a feature, so that one head can serve small sizes and large."""
    thumbnail_side: int | None = None
    """The smallest embedded thumbnail that may stand in for the picture. None if none may."""
    is_last_resort: bool = False
    """Larger than training photos are, so neither trained on nor taught, and decoded apart."""

    @property
    def name(self) -> str:
        return f"{self.encoder.name if self.encoder else 'hue'}/{self.side}"

    def embedding(self, features: Array) -> Array:
        """The part of the features that photos are compared by."""
        return features[: self.encoder.width] if self.encoder else features.ravel()


def is_shortcut(sight: Sight, sights: Sequence[Sight]) -> bool:
    """A look through another encoder than the last only saves time, and may be left out."""
    return sight.encoder != sights[-1].encoder


@dataclass(frozen=True)
class Look:
    sight: Sight
    head: Head
    doubt: tuple[float, float] | None = None
    """A verdict whose margin is in this band is left to later looks. The last look has none."""
    confirms_from: float | None = None
    """If set, this look can only confirm the one before, and only one with this much margin."""
    landmarks: Landmarks | None = None

    @property
    def takes_lessons(self) -> bool:
        """The others need none: a look before them has ruled corrections out."""
        return self.confirms_from is None and not self.sight.is_last_resort

    def is_worth_taking(self, earlier: Verdict | None) -> bool:
        if self.confirms_from is None:
            return True
        return earlier is not None and abs(earlier.margin) >= self.confirms_from

    def settles(self, verdict: Verdict, earlier: Verdict | None) -> bool:
        """Whether this look's verdict stands, so that no later look is needed."""
        if self.doubt and self.doubt[0] <= verdict.margin <= self.doubt[1]:
            return False
        if self.confirms_from is None:
            return True
        return earlier is not None and earlier.label == verdict.label


def numbered(looks: Sequence[Look]) -> dict[int, Look]:
    """In turn, counted down to 0, so that each keeps its number if a shortcut is left out."""
    return dict(zip(reversed(range(len(looks))), looks, strict=True))
