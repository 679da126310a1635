"""Embeddings that took a while to make, kept in the cache folder by what they are of."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sorter.config import cache_folder
from sorter.model import storage
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.errors import ModelError

Row = NDArray[Any]
_KIND = "embedding cache"
_KEPT = 500
"""How many rows a file holds beside those that were last asked for."""


def cached(
    purpose: str, subjects: Sequence[str], make: Callable[[list[str]], Iterable[Row | None]]
) -> list[Row | None]:
    """A row for each subject. `make` is called for those that are new, and may give None.

    Each `purpose` has a file of its own, so that searches do not crowd out the categories.
    """
    path = cache_folder() / f"{SIGLIP_BASE.name}-{SIGLIP_BASE.conversion}.{purpose}"
    known: dict[str, Row] = {}
    with contextlib.suppress(ModelError):
        about, arrays, _ = storage.load(path, _KIND)
        known = dict(zip(about["keys"], arrays["rows"], strict=True))
    keys = [hashlib.sha256(ascii(it).encode()).hexdigest()[:24] for it in subjects]
    new = {key: it for key, it in zip(keys, subjects, strict=True) if key not in known}
    rows = zip(new, make(list(new.values())) if new else [], strict=True)
    if made := {key: row for key, row in rows if row is not None}:
        known |= made
        wanted = dict.fromkeys(key for key in keys if key in known)
        kept = [*[key for key in known if key not in wanted][-_KEPT:], *wanted]
        with contextlib.suppress(ModelError):  # A full disk only makes the next time slower.
            storage.save(
                path, _KIND, {"keys": kept}, {"rows": np.stack([known[it] for it in kept])}
            )
    return [known.get(key) for key in keys]
