"""How well photos answer a search."""

from collections.abc import Callable, Sequence

import numpy as np

from sorter.config import Config
from sorter.model.words.background import Background
from sorter.model.words.space import Directions, Offsets, Photos, Scores
from sorter.model.words.texts import PROMPTS, embed_query, embed_texts
from sorter.model.words.vocabulary import SUBJECTS
from sorter.network import Array

_ANY_SUBJECTS = SUBJECTS[::16]
"""Their mean is as good as that of all, and they take under a second to encode."""
_ROWS_AT_ONCE = 512


def meaning_of(config: Config, words: str) -> Array:
    """What sets the words apart from any others. Some photos are near to every caption."""
    captions = [PROMPTS[0].format(subject) for subject in _ANY_SUBJECTS]
    any_caption = embed_texts(config, "captions", captions).mean(axis=0)
    return np.asarray(embed_query(config, words) - any_caption)


def scores(packed: Sequence[bytes], meaning: Array | None, example: bytes | None) -> Scores:
    """For each photo, by how many standard deviations it fits better than an everyday photo.

    That puts words and an example on one scale, so that they count alike where both are given.
    """
    background, fits = Background(), []
    if meaning is not None:
        words = Directions(meaning[None])
        fits.append(_standardised(lambda it: it.along(words).astype(float), packed, background))
    if example:
        likeness = Offsets(background.centred(Photos.of([example])), background.centre)
        fits.append(_standardised(likeness.cosines, packed, background))
    return np.asarray(np.mean(fits, axis=0))


def _standardised(
    cosines: Callable[[Photos], Scores], packed: Sequence[bytes], background: Background
) -> Scores:
    """It works in pieces that stay in the processor's cache."""
    pieces = (packed[at : at + _ROWS_AT_ONCE] for at in range(0, len(packed), _ROWS_AT_ONCE))
    found = np.concatenate([cosines(Photos.of(piece))[:, 0] for piece in pieces])
    everyday = cosines(background.photos)
    return np.asarray((found - everyday.mean()) / everyday.std())
