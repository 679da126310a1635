"""The analyse stage: has the workers judge each shot's photo, and check that the rest is whole."""

from collections.abc import Callable, Iterator
from functools import partial

from sorter.config import Config
from sorter.filing.shot import Shot, name_of
from sorter.journal.analysis import Analysis
from sorter.model.classifier import Classifier, Model
from sorter.naming.rules import Kind
from sorter.sorting.comparing import Comparison, compare
from sorter.sorting.worker_task import Job, analyse
from sorter.system.signature import Signature
from sorter.workers.pool import Workers

Results = dict[str, Analysis | Exception | bool | None]
"""For each of a shot's files. None for a companion that is whole. For the copy of a changed
original, whether it shows the same picture.
"""


def start_workers(model: Model, config: Config, at_most: int = 256) -> Workers:
    return Workers(partial(Classifier, model), config.workers, at_most=at_most)


class Analyser:
    def __init__(self, workers: Workers, threshold: float) -> None:
        self.workers, self._threshold = workers, threshold
        self.has_judged = False
        self._unsent: list[Job | Comparison] = []
        self._under_way: dict[str, tuple[Shot, Results, int]] = {}
        """By a job's path, with the number of results that its shot needs."""
        self._finished: list[tuple[Shot, Results]] = []
        self._remembered: dict[str, tuple[Signature, Analysis]] = {}

    def add(self, shot: Shot, is_finished: Callable[[str], bool], files_left: int) -> None:
        """Jobs are sent in chunks, so `flush` after the last shot."""
        results: Results = {}
        jobs: list[Job | Comparison] = []
        for path, signature in shot.files.items():
            remembered = self._remembered.pop(path, None)
            if not shot.is_late and not shot.needs_verdict:
                results[path] = None  # It has only been renamed.
            elif path == shot.photo and remembered and remembered[0] == signature:
                results[path] = remembered[1]
            else:
                threshold = self._threshold if path == shot.photo else None
                jobs.append(Job(path, threshold, is_finished(path)))
        for original, copy in shot.copies.items():
            if name_of(original).kind is not Kind.SIDECAR:
                jobs.append(Comparison(copy.path, original))
        for job in jobs:
            self._under_way[job.path] = shot, results, len(results) + len(jobs)
        self._unsent += jobs
        if not jobs:
            self._finished.append((shot, results))
        if len(self._unsent) >= self.workers.chunk_size(files_left):
            self.flush()

    def flush(self) -> None:
        jobs, self._unsent = self._unsent, []
        self.workers.submit(analyse, [job for job in jobs if isinstance(job, Job)])
        self.workers.submit(compare, [job for job in jobs if isinstance(job, Comparison)])

    def finished(self) -> Iterator[tuple[Shot, Results]]:
        while self._finished:
            yield self._finished.pop()
        for job, result in self.workers.finished():
            shot, results, needed = self._under_way.pop(job.path)
            results[job.path] = result
            self.has_judged |= isinstance(result, Analysis)
            if len(results) == needed:
                yield shot, results

    def remember(self, shot: Shot, results: Results) -> None:
        """Spare a shot that has to go round again from being judged again."""
        if isinstance(analysis := results.get(shot.photo), Analysis):
            self._remembered[shot.photo] = shot.files[shot.photo], analysis
