"""Gives a SigLIP embedding to photos that were filed without one. No verdict changes."""

import contextlib
import errno
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from sorter.config import Config, cache_folder
from sorter.imaging import open_photo
from sorter.imaging.screenshots import origin_of
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.model.classifier import Model
from sorter.model.evidence import UNKNOWN_ORIGIN, Evidence
from sorter.model.identity import Identity
from sorter.model.words.preparing import prepare_network
from sorter.model.words.space import KIND, PhotoEmbedder
from sorter.sorting.model import current_model
from sorter.sorting.revise import revised
from sorter.sorting.unindexed import put_off, version_of, waiting
from sorter.sorting.whereabouts import Whereabouts
from sorter.workers.pool import Workers

_STORE_SECONDS = 2
"""The most work that a kill can lose, beside what the workers hold."""


class _Job(NamedTuple):
    shot: int
    path: str
    recorded_path: str
    """Differs for a photo that the user has dragged."""
    version: str


class _Seen(NamedTuple):
    embedding: bytes
    origin: str


def _see(embedder: PhotoEmbedder, path: str) -> _Seen:
    """Runs in a worker."""
    with open_photo(path) as photo:
        origin = origin_of(photo.file, photo.name)
        return _Seen(embedder(photo), origin)


class Indexing:
    """One run. It stores as it goes, and holds the filing lock only while it does."""

    def __init__(self, config: Config, journal: Journal) -> None:
        self._config, self._journal = config, journal
        self._seen: dict[_Job, _Seen] = {}
        self._failed: dict[int, str] = {}
        """By shot, the version that could not be indexed."""

    def run(self, progress: Callable[[int, int], None]) -> dict[str, str]:
        """Returns the causes of failures, by path. A photo that is gone is no failure."""
        jobs = self._jobs()
        self._store()
        if not jobs:
            return {}
        prepare_network(self._config)
        progress(0, len(jobs))
        try:
            return self._embed(jobs, progress)
        finally:
            self._store()

    def _jobs(self) -> list[_Job]:
        whereabouts, jobs = Whereabouts(self._config, self._journal), []
        for number, recorded_path in waiting(self._journal).items():
            if record := whereabouts.of(number):
                path = record.photo.path
                jobs.append(_Job(number, path, recorded_path, version_of(path)))
            else:
                self._failed[number] = version_of(recorded_path)
        return jobs

    def _embed(self, jobs: list[_Job], progress: Callable[[int, int], None]) -> dict[str, str]:
        causes, stored_at = {}, time.monotonic()
        embedder = partial(PhotoEmbedder, cache_folder())
        with Workers(embedder, self._config.workers, at_most=len(jobs)) as workers:
            results = workers.map(_see, [job.path for job in jobs])
            for done, (job, result) in enumerate(zip(jobs, results, strict=True), 1):
                if isinstance(result, _Seen):
                    self._seen[job] = result
                elif not isinstance(result, FileNotFoundError):  # Moved since it was listed.
                    causes[job.path] = str(getattr(result, "strerror", None) or result)
                    if getattr(result, "errno", None) != errno.EAGAIN:  # Not the photo's fault.
                        self._failed[job.shot] = version_of(job.recorded_path)
                if time.monotonic() > stored_at + _STORE_SECONDS:
                    self._store()
                    stored_at = time.monotonic()
                progress(done, len(jobs))
        return causes

    def _store(self) -> None:
        journal, seen, failed = self._journal, self._seen, self._failed
        self._seen, self._failed = {}, {}
        changes = [
            (job.shot, old, self._indexed(old, it))
            for job, it in sorted(seen.items())  # In rising order, SQLite fills its pages better.
            if version_of(job.path) == job.version and (old := journal.analyses.get(job.shot))
        ]
        if not changes and not failed:
            return
        with journal.locked(), journal.transaction():
            for number, old, new in changes:
                if journal.analyses.get(number) == old:  # Else it has just been judged again.
                    journal.analyses.renew(number, new)
            put_off(journal, failed)

    def _indexed(self, old: Analysis, seen: _Seen) -> Analysis:
        """With all that categories go by, so that `resort` need not open the photo for them."""
        text = old.evidence or self._implied_evidence(old)
        with contextlib.suppress(ValueError):
            if (evidence := Evidence.parse(text)).origin == UNKNOWN_ORIGIN:
                text = str(evidence._replace(origin=seen.origin))
        return old._replace(embedding=seen.embedding, embedding_kind=KIND, evidence=text)

    def _implied_evidence(self, old: Analysis) -> str:
        """Earlier releases kept none. It has to be worked out before the old embedding goes,
        whose kind tells which look decided.
        """
        if not old.model:
            return ""
        [today] = revised(self._restating_model, self._config.threshold, [old])
        return today.evidence if today and today.verdict == old.verdict else ""

    @cached_property
    def _restating_model(self) -> Model:
        """The weights alone, under a new name: `revised` leaves a model's own analyses be."""
        model = current_model(self._config.model_copy(update={"categories": ()}), writable=False)
        return replace(model, identity=str(Identity.parse(model.identity)._replace(words="index")))
