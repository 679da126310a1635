"""`sorter find`: filed photos by words, or by likeness to a photo."""

import contextlib
import errno
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import numpy as np

from sorter.config import Config
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot
from sorter.model.words.preparing import prepare_network
from sorter.model.words.space import KIND
from sorter.sorting import unindexed
from sorter.sorting.scoring import meaning_of, scores
from sorter.sorting.whereabouts import Whereabouts, destinations_away

_Inode = tuple[int, int]


class Found(NamedTuple):
    record: FiledShot
    """As it stands now: a photo that the user has dragged has its new path and label."""
    path: str
    score: float
    """Higher is better. Only scores of one search can be compared."""


class Finder:
    """Cheap to make, and bound to its journal's thread. Only `index` writes."""

    def __init__(self, config: Config, journal: Journal) -> None:
        self._config, self._journal = config, journal

    def has_photos(self) -> bool:
        return self._journal.analyses.any_findable()

    def away(self) -> list[str]:
        """A sentence for each destination that cannot be searched, as its disk is away."""
        return list(destinations_away(self._journal).values())

    def unindexed(self) -> int:
        """How many photos `index` would try. Searches pass over them until it has."""
        return len(unindexed.waiting(self._journal))

    def index(self, progress: Callable[[int, int], None]) -> dict[str, str]:
        """Returns the causes of failures, by path. To stop early, have `progress` raise."""
        from sorter.sorting.indexing import Indexing  # Slow to load, and seldom needed.

        return Indexing(self._config, self._journal).run(progress)

    def by_words(self, text: str, limit: int) -> list[Found]:
        return self._search(text, None, limit)

    def like(self, path: str, limit: int, words: str = "") -> list[Found]:
        """`path` is any photo. Raises OSError or UnreadableError if it has to be opened in vain."""
        itself, shots = _inode(path), self._shots_of(path)
        numbers = [shot.id for shot in shots]
        return self._search(words, self._embedding(numbers, path), limit, numbers, [itself])

    def like_shot(self, number: int, limit: int, words: str = "") -> list[Found]:
        """Raises as `like` does, and FileNotFoundError if the photo is no longer filed."""
        if not (record := Whereabouts(self._config, self._journal).of(number)):
            raise FileNotFoundError(errno.ENOENT, "the photo is no longer where it was filed")
        path = record.photo.path
        return self._search(words, self._embedding([number], path), limit, [number], [_inode(path)])

    def _shots_of(self, path: str) -> list[FiledShot]:
        """Those that a file is part of, or is the original of."""
        folder, name = os.path.split(path)
        path, shots = os.path.join(os.path.realpath(folder), name), self._journal.shots
        return shots.holding(path) + [
            shot
            for shot in shots.namesakes(path)
            if shot.has_original and shot.photo.origin == path
        ]

    def _embedding(self, numbers: Sequence[int], path: str) -> bytes:
        """The stored one of any of these shots. Failing that, the photo is opened."""
        for analysis in map(self._journal.analyses.get, numbers):
            if analysis and analysis.embedding_kind == KIND:
                return analysis.embedding
        from sorter.training.embedding import embed_photos

        prepare_network(self._config)
        [result] = embed_photos([path], self._config)
        if isinstance(result, Exception):
            raise result
        return result

    def _search(
        self,
        words: str,
        example: bytes | None,
        limit: int,
        without_shots: Collection[int] = (),
        without_files: Collection[_Inode] = (),
    ) -> list[Found]:
        if not (words.strip() or example) or not self.has_photos():
            return []
        with ThreadPoolExecutor(1) as beside:  # The text tower runs while the rows are read.
            query = beside.submit(meaning_of, self._config, words) if words.strip() else None
            stored = self._journal.analyses.embeddings(KIND)
        for number in without_shots:
            stored.pop(number, None)
        if not stored:
            return []
        scored = scores(list(stored.values()), query.result() if query else None, example)
        order, numbers = np.argsort(-scored, kind="stable"), list(stored)
        ranking = ((numbers[row], float(scored[row])) for row in order)
        return list(islice(self._standing(ranking, set(without_files)), min(limit, len(order))))

    def _standing(
        self, ranking: Iterable[tuple[int, float]], given: set[_Inode]
    ) -> Iterator[Found]:
        """The photos that exist. A file with several names, as in a view of links, comes once."""
        whereabouts = Whereabouts(self._config, self._journal)
        for number, score in ranking:
            record = whereabouts.of(number)
            with contextlib.suppress(OSError):  # It has vanished this instant.
                if record and (inode := _inode(record.photo.path)) not in given:
                    given.add(inode)
                    yield Found(record, record.photo.path, score)


def _inode(path: str) -> _Inode:
    status = os.stat(path)
    return status.st_dev, status.st_ino
