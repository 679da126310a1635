"""All that the daemon runs for one config and model. A reload replaces it whole."""

import contextlib
import os
import threading
import time

import structlog

from sorter.config import Config
from sorter.filing.filer import Filer
from sorter.intake.backlog import Backlog
from sorter.intake.intake import Intake
from sorter.intake.watcher import Watcher
from sorter.model.classifier import Model
from sorter.sorting.analyse import Analyser, start_workers
from sorter.sorting.lost_action import remember_action, require_action_kept
from sorter.sorting.pipeline import Pipeline
from sorter.sorting.places import Places
from sorter.sorting.report import Report
from sorter.sorting.retry import NEVER_GIVE_UP
from sorter.system.errors import StateError, describe

log = structlog.get_logger()

_DISK_CHECK_SECONDS = 5


class Running:
    def __init__(
        self,
        config: Config,
        model: Model,
        filer: Filer,
        report: Report,
        wake: threading.Event,
        warned: set[str],
    ) -> None:
        self.config, self._model = config, model
        self._filer, self._report, self._wake = filer, report, wake
        self._warned = warned
        self.places = Places(config, model.labels, filer.journal)
        require_action_kept(config, self.places, filer.journal)
        with contextlib.suppress(StateError):  # The pipeline will pause, and say why.
            remember_action(config, self.places, filer.journal)
        self.incoming_away: dict[str, str] = {}
        """For each incoming folder whose disk is away, a sentence that says so."""
        self._check_disks_at = 0.0
        self._make_folders()
        self._start_pipeline()
        self._watcher = Watcher(self.places.incoming.roots, wake, self._warned)

    @property
    def outlook(self) -> tuple[object, ...]:
        """All that decides where a photo is filed."""
        return self._model.identity, self.config.threshold, self.config.layout, self.places.only

    @property
    def has_proved_model(self) -> bool:
        """Whether the workers have judged a photo, or there is none to judge."""
        return self._analyser.has_judged or self.pipeline.is_idle

    def step(self) -> float:
        self._watcher.hand_over(self.pipeline.intake)
        return self.pipeline.step()

    def follow_folders(self) -> None:
        """An incoming folder may have been replaced, remounted, or linked elsewhere."""
        self.places.follow_links()
        self.pipeline.intake.incoming = self.places.incoming
        if not self._watcher.watches(self.places.incoming.roots):
            self._watcher.close()
            self._watcher = Watcher(self.places.incoming.roots, self._wake, self._warned)
        if time.monotonic() >= self._check_disks_at:
            self._check_disks_at = time.monotonic() + _DISK_CHECK_SECONDS
            with contextlib.suppress(StateError):  # The pipeline tells of a journal's trouble.
                self.incoming_away = self._filer.journal.disks().away(self.places.incoming.roots)

    def restart_pipeline(self) -> None:
        self._analyser.workers.close()
        self._start_pipeline()

    def close(self) -> None:
        self._watcher.close()
        self._analyser.workers.close()

    def _start_pipeline(self) -> None:
        workers = start_workers(self._model, self.config)
        workers.wake = self._wake
        self._analyser = Analyser(workers, self.config.threshold)
        intake = Intake(self.places.incoming, Backlog(self.config.settle_seconds), rescans=True)
        self.pipeline = Pipeline(
            intake,
            self._analyser,
            self._filer,
            self.places,
            self._filer.journal,
            NEVER_GIVE_UP,
            self._report,
        )

    def _make_folders(self) -> None:
        for folder in (*self.places.incoming.roots, *self.places.label_folders):
            try:
                with contextlib.suppress(StateError):  # The pipeline will pause, and say why.
                    self._filer.journal.disks().require(folder)
                    os.makedirs(folder, exist_ok=True)
            except OSError as error:
                log.warning("cannot make folder", folder=folder, cause=describe(error))
