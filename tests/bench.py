"""The real pipeline on real folders, but in this process, on a clock that the test winds."""

import contextlib
import hashlib
import os
import struct
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from support import Clock, tree, write

from sorter.config import load_config
from sorter.filing.background import Background
from sorter.filing.beside import standing
from sorter.filing.corrections import correction, notice_drags
from sorter.filing.filer import Filer
from sorter.filing.refile import Refiler
from sorter.filing.undo import Choice, undo_chosen
from sorter.imaging import UnreadableError, capture_of
from sorter.intake.backlog import Backlog
from sorter.intake.intake import Intake
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.sorting.analyse import Analyser
from sorter.sorting.comparing import Comparison
from sorter.sorting.pipeline import Pipeline
from sorter.sorting.places import Places
from sorter.sorting.report import Report
from sorter.sorting.resort import Resort
from sorter.sorting.retry import COME_TO_AN_END

LABELS = ("flowers", "noflowers")


def relabel(filer, number, label, labels):
    """A correction as the review page makes it, but a photo that has the label is not confirmed."""
    with filer.locked():
        shot = standing(filer.journal, filer.planner, filer.journal.shots.get(number))
        if shot.record.label != label:
            move = correction(Refiler(filer.journal, filer.planner, labels[-1]), shot, label)
            filer.apply([move])
            if move.error:
                raise move.error


def picture_in(data):
    return data.partition(b"|")[0]


class Judge:
    """Stands in for the workers. A file that holds b"other" is no flower, and b"junk" no photo.

    Whatever follows a | is its metadata.
    """

    has_room = True

    def __init__(self):
        self.jobs, self.judged = [], []

    @property
    def busy(self):
        return bool(self.jobs)

    def chunk_size(self, left):
        return 1

    def submit(self, task, jobs):
        self.jobs += jobs

    def finished(self):
        while self.jobs:
            yield self.jobs[0], self.result(self.jobs.pop(0))

    def result(self, job):
        try:
            with open(job.path, "rb") as file:
                data = file.read()
        except OSError as error:
            return error
        if isinstance(job, Comparison):
            return picture_in(data) == picture_in(Path(job.original).read_bytes())
        if b"junk" in data:
            return UnreadableError("junk")
        if job.threshold is None:
            return None
        self.judged.append(job.path)
        embedding = struct.pack("<f", 1) + hashlib.sha256(picture_in(data)).digest()
        taken_at = capture_of(job.path).taken_at
        return Analysis(LABELS[b"other" in data], 0.1, 1, taken_at, "bench", embedding, "hash")


class Bench:
    def __init__(self, home):
        self.home, self.incoming, self.sorted = home, home / "in", home / "out"
        self.incoming.mkdir(parents=True)
        (home / "config").write_text("incoming: in\ndestination: out")
        self.config = load_config(home / "config")
        self.journal, self.clock, self.action = Journal(home / "state"), Clock(), None

    def configure(self, **settings):
        self.action = settings.pop("action", self.action)
        self.config = self.config.model_copy(update=settings)

    def drop(self, files):
        write(self.incoming, files)

    def start(self, policy=COME_TO_AN_END, applier=None, settle_seconds=0):
        config = self.config.model_copy(update={"action": self.action})
        places = Places(config, LABELS, self.journal)
        intake = Intake(places.incoming, Backlog(settle_seconds, self.clock), rescans=False)
        self.judge, self.report = Judge(), Report(lambda move: None)
        applier = applier or Filer(self.journal, background=Background(self.journal.state))
        self.pipeline = Pipeline(
            intake, Analyser(self.judge, 0.2), applier, places, self.journal, policy, self.report
        )

    def run(self, seconds=1000):
        """Step until there is nothing to do, or until the time has passed."""
        until = self.clock.now + seconds
        self.pipeline.intake.rescan()
        for _ in range(10_000):
            wait = self.pipeline.step()
            if self.pipeline.is_idle or self.clock.now >= until:
                return
            self.clock.now = min(until, self.clock.now + max(wait, 0.001))
        raise AssertionError("the pipeline never rests")

    def sort(self, files=None, *, again=False):
        self.drop(files or {})
        self.start(replace(COME_TO_AN_END, files_again=again))
        self.run()

    def resort(self):
        """By the stored verdicts. Returns why each shot that was skipped stays."""
        return self.resorted(Filer(self.journal))[1].failures

    def resorted(self, applier):
        """The moves that a resort reports, and its tally."""
        model = SimpleNamespace(labels=LABELS)
        with mock.patch("sorter.sorting.resort.revised", lambda model, threshold, stored: stored):
            run = Resort(self.config, model, self.journal, applier)
            return [move for _, move in run.moves(lambda done, total: None)], run.tally

    def undo(self, since=None):
        """Returns why each shot that was skipped stays."""
        return [str(it.error) for it in undo_chosen(Filer(self.journal), Choice(since)) if it.error]

    def correct(self, path, label):
        relabel(
            Filer(self.journal),
            self.journal.shots.holding(str(self.sorted / path))[0].id,
            label,
            LABELS,
        )

    def drag(self, old, new):
        (self.sorted / new).parent.mkdir(parents=True, exist_ok=True)
        (self.sorted / old).rename(self.sorted / new)

    def notice_drags(self):
        return notice_drags(Filer(self.journal), LABELS)

    def counts(self):
        return self.journal.shots.counts().get(str(self.sorted), {})

    def trees(self):
        return tree(self.incoming), tree(self.sorted)

    def view(self):
        """Like the tree of the destination, but through its symlinks. A dead one gives None."""
        paths = (Path(top, name) for top, _, names in os.walk(self.sorted) for name in names)
        return {
            str(path.relative_to(self.sorted)): path.read_bytes() if path.exists() else None
            for path in paths
        }

    def restart(self):
        with contextlib.closing(self.journal):
            self.journal = Journal(self.home / "state")
