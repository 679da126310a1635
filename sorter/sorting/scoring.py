"""How well photos answer a search."""

from collections.abc import Sequence

import numpy as np

from sorter.model.words.background import Background
from sorter.model.words.space import Offsets, Photos, Scores
from sorter.network import Array

_ROWS_AT_ONCE = 512


def scores(packed: Sequence[bytes], words: Array | None, example: bytes | None) -> Scores:
    """For each photo, by how many standard deviations it fits better than an everyday photo.

    That puts words and an example on one scale, so both count alike where both are given.
    """
    background = Background()
    vectors = [] if words is None else [words]
    if example:
        vectors.append(background.centred(Photos.of([example]))[0])
    offsets = Offsets(np.array(vectors), background.centre)
    everyday = offsets.cosines(background.photos)
    pieces = (packed[at : at + _ROWS_AT_ONCE] for at in range(0, len(packed), _ROWS_AT_ONCE))
    cosines = np.vstack([offsets.cosines(Photos.of(piece)) for piece in pieces])
    return np.asarray(((cosines - everyday.mean(axis=0)) / everyday.std(axis=0)).mean(axis=1))
