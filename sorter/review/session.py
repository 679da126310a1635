"""What one run of `sorter review` keeps between requests, and its answers that draw on that."""

import contextlib
import threading

from sorter.config import Config
from sorter.filing.corrections import caught_up_drags
from sorter.filing.filer import Filer
from sorter.journal.browsing import Period
from sorter.journal.journal import Journal
from sorter.review import work
from sorter.review.cards import Json, cards
from sorter.review.jobs import Job, Jobs
from sorter.review.listing import View, candidates, listing
from sorter.review.searching import Searches
from sorter.review.settings import LiveSettings, Settings
from sorter.sorting.presence import Absences, Presence
from sorter.system.errors import StateError
from sorter.text import printable

_FIRST_SCREEN = 60
_FIRST_LOOK_SECONDS = 0.05
"""Enough to look for all the photos of a small archive, and for the first of a large one."""


class Session:
    def __init__(self, config: Config) -> None:
        self.state = config.state
        self.settings, self.presence, self.jobs = LiveSettings(config), Presence(), Jobs()
        self._searches = Searches()
        self._forecast: work.Forecast | None = None
        self._surveying = threading.Lock()
        self._drags = 0

    def pulse(self, journal: Journal) -> Json:
        """Cheap, so that a page can ask often. Its `revision` changes when a listing might."""
        job = self.jobs.latest
        return {"revision": self._revision(journal), "job": job and job.report()}

    def listing(self, journal: Journal, view: View) -> Json:
        revision = self._revision(journal)  # First, so that whatever changes meanwhile outdates it.
        settings = self.settings.current()
        ranking, extras = self._ranking(journal, settings, view)
        photos = candidates(journal, view, ranking)
        self.presence.look_for(journal, [it.id for it in photos], _FIRST_LOOK_SECONDS)
        present = [it for it in photos if it.id not in self.presence.gone]
        answer = listing(present, view) | extras | self._overview(journal, settings)
        answer["gone"] = len(photos) - len(present)
        answer["cards"] = cards(journal, self.presence, answer["ids"][:_FIRST_SCREEN])
        return answer | {"revision": revision}

    def survey(self, journal: Journal) -> None:
        """Catch up with what was dragged, deleted or put back. Slow on a large archive."""
        with self._surveying:
            with contextlib.suppress(StateError):  # A listing says so if a disk is away.
                labels = self.settings.current().labels
                self._drags += len(caught_up_drags(journal, Filer(journal), labels))
            photos = journal.browsing.most_doubtful(Period())
            self.presence.look_for(journal, [it.id for it in photos])

    def learn(self, config: Config) -> Job:
        def run(job: Job) -> None:
            self._forecast = None
            self._forecast = work.learn(config, job)

        return self.jobs.start("learn", run)

    def resort(self, previewed_by: int) -> Job:
        """Only as the job of that number has foreseen it."""
        config, forecast = self.settings.current().config, self._forecast
        if not forecast or forecast.job != previewed_by:
            raise StateError("that preview is out of date. Learn again to see what would change")

        def run(job: Job) -> None:
            self._forecast = None
            work.resort(config, job, forecast)

        return self.jobs.start("resort", run)

    def index(self, config: Config) -> Job:
        return self.jobs.start("index", lambda job: work.index(config, job))

    def _revision(self, journal: Journal) -> str:
        settings, job = self.settings.current(), self.jobs.latest
        facts = (
            journal.browsing.last_move(),
            self._disks_away(journal, settings),
            (settings.changes, settings.problem),
            (self.presence.changes, self._drags),
            job and (job.number, job.state),
        )
        return str(hash(facts))

    def _ranking(
        self, journal: Journal, settings: Settings, view: View
    ) -> tuple[list[int] | None, Json]:
        """The photos that a search or a preview confines the view to, and more about that."""
        if view.preview:
            forecast = self._forecast
            labels = forecast.labels if forecast else {}
            about = {"job": forecast and forecast.job, "labels": list(labels.items())}
            return list(labels), {"preview": about}
        if view.words or view.like:
            ranking, about = self._searches.ranking(settings, journal, view.words, view.like)
            return ranking, {"search": about}
        return None, {}

    def _overview(self, journal: Journal, settings: Settings) -> Json:
        config, away = settings.config, self._disks_away(journal, settings)
        failures = {path: note.detail for path, note in journal.notes.failures(limit=-1).items()}
        problems = [f"A disk is away: {cause}" for cause in away] + [settings.problem]
        return {
            "labels": settings.labels,
            "threshold": config.threshold,
            "incoming": [printable(folder) for folder in config.incoming],
            "config_file": printable(config.file or ""),
            "config_changes": settings.changes,
            "is_disk_away": bool(away),
            "problems": [printable(problem) for problem in problems if problem],
            "failures": work.trouble(failures),
        }

    def _disks_away(self, journal: Journal, settings: Settings) -> tuple[str, ...]:
        config = settings.config
        folders = [*journal.shots.layouts(), str(config.destination), *map(str, config.incoming)]
        return tuple(Absences(journal.disks()).disks_away(folders))
