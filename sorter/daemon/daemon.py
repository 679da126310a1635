"""`sorter run`: the pipeline, kept going through signals, reloads and missing disks."""

import signal
import threading
import time
from enum import Enum, auto
from pathlib import Path
from typing import NoReturn

import structlog

from sorter.config import Config, ConfigError, load_config
from sorter.daemon.health import Heartbeat
from sorter.daemon.notify import Notifier
from sorter.daemon.reload import Loading
from sorter.daemon.running import Running
from sorter.filing.background import Background
from sorter.filing.filer import Filer
from sorter.journal.journal import Journal
from sorter.model.classifier import Model
from sorter.model.errors import ModelError
from sorter.sorting.report import Report
from sorter.system.errors import StateError, describe
from sorter.system.locks import Instance

log = structlog.get_logger()

_TICK_SECONDS = 0.2
_PAUSE_SECONDS, _LONGEST_MODEL_PAUSE_SECONDS = 1, 30
_STOP_GRACE_SECONDS = 2.5
_BATCH_GAP_SECONDS = 10
"""Photos filed with no longer gap than this between them are one batch to `undo`."""


class State(Enum):
    STARTING = auto()
    """The first model is being loaded."""
    FILING = auto()
    PAUSED = auto()
    """A disk, the journal or the filing lock is not to be had. It is tried every second."""
    MODEL_LOST = auto()
    """A worker could not load the model. After a pause, everything is loaded again."""
    REPAIRING = auto()
    """That loading is under way."""


class _Abandon(BaseException):
    """Breaks off a round of copies in order to stop. The next start finishes the move."""


def _pause_instead_of_waiting(cause: str) -> NoReturn:
    raise StateError(cause)


class Daemon:
    def __init__(self, config_path: Path | None) -> None:
        self._config_path = config_path
        folder = load_config(config_path).state
        self._instance = Instance(folder, "run")
        self._notifier, self._report, self._wake = Notifier(), Report(), threading.Event()
        self._heartbeat = Heartbeat()
        journal = Journal(
            folder, on_damage=self._report.journal_damaged, on_wait=_pause_instead_of_waiting
        )
        self._background = Background(folder)
        self._filer = Filer(journal, self._pulse, self._background)
        self._state = State.STARTING
        self._running: Running | None = None
        self._trouble = self._refusal = ""
        """Why nothing is being filed, and why the last reload was refused."""
        self._pause_ends_at = 0.0
        self._model_losses = 0
        self._stop_by: float | None = None
        self._hung_up = False
        self._last_filed = 0, time.monotonic()
        """How many moves had been made, and when that last changed."""
        self._warned: set[str] = set()
        """What the watchers have warned of, so that a reload does not repeat it."""
        self._announced: dict[str, object] = {}
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._on_signal)
        self._loading = Loading(config_path, None, self._wake)

    def run(self) -> None:
        tick_at = 0.0
        try:
            while self._stop_by is None:
                self._wake.clear()
                if self._loading.is_ready:
                    self._take_up_loaded()
                if time.monotonic() >= tick_at:
                    self._tick()
                    tick_at = time.monotonic() + _TICK_SECONDS
                self._wake.wait(min(self._work(), max(0, tick_at - time.monotonic())))
        except _Abandon:
            pass
        finally:
            self._notifier.send("STOPPING=1", "STATUS=Stopped")
            self._heartbeat.stop()
            if self._running:
                self._running.close()
            self._background.stop()
            self._filer.journal.close()
        log.info("stopped")

    def _on_signal(self, number: int, _frame: object) -> None:
        if number == signal.SIGHUP:
            self._hung_up = True
        elif self._stop_by is None:
            self._stop_by = time.monotonic() + _STOP_GRACE_SECONDS

    def _pulse(self) -> None:
        self._notifier.alive()
        self._heartbeat.beat()
        if self._stop_by and time.monotonic() > self._stop_by:
            raise _Abandon

    def _tick(self) -> None:
        self._notifier.alive(loading=not self._loading.is_taken)
        self._heartbeat.beat()
        if self._hung_up or self._loading.is_outdated():
            self._reload()
        if self._running:
            self._running.follow_folders()
        self._announce()

    def _work(self) -> float:
        """Returns how long to wait, unless something wakes us."""
        if not self._running or self._state is State.REPAIRING:
            return _TICK_SECONDS
        if (pause_left := self._pause_ends_at - time.monotonic()) > 0:
            return pause_left
        if self._state is State.MODEL_LOST:
            self._state = State.REPAIRING
            self._reload()
            return 0
        self._end_batch_if_quiet()
        try:
            seconds = self._running.step()
        except ModelError as error:
            seconds = min(_PAUSE_SECONDS * 2**self._model_losses, _LONGEST_MODEL_PAUSE_SECONDS)
            self._model_losses += 1
            return self._pause(State.MODEL_LOST, error, seconds)
        except (StateError, OSError) as error:
            return self._pause(State.PAUSED, error, _PAUSE_SECONDS)
        self._state = State.FILING
        if self._trouble and (not self._model_losses or self._running.has_proved_model):
            self._trouble, self._model_losses = "", 0
            self._announce()
            log.info("resumed")
        return seconds

    def _pause(self, state: State, error: Exception, seconds: float) -> float:
        self._state = state
        if (cause := describe(error)) != self._trouble:
            self._trouble = cause
            self._announce()  # First, so that whoever has read the log finds the same status.
            log.error("paused", cause=cause)
        self._pause_ends_at = time.monotonic() + seconds
        return seconds

    def _end_batch_if_quiet(self) -> None:
        count, at = self._last_filed
        if self._report.moves != count:
            self._last_filed = self._report.moves, time.monotonic()
        elif time.monotonic() > at + _BATCH_GAP_SECONDS:
            self._filer.batch = None

    def _reload(self) -> None:
        self._hung_up = False
        if self._running:
            self._notifier.send("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
        config = self._running.config if self._running else None
        self._loading = Loading(self._config_path, config, self._wake)

    def _take_up_loaded(self) -> None:
        try:
            self._switch(*self._loading.take())
            self._refusal = ""
        except Exception as error:
            if not self._running:
                raise
            known = isinstance(error, ConfigError | ModelError | StateError)
            refusal = str(error) if known else repr(error)
            if self._state is not State.REPAIRING or refusal != self._refusal:
                log.error("reload refused; the old config stays in force", cause=refusal)
            self._refusal = refusal
            if self._state is State.REPAIRING:
                self._running.restart_pipeline()
                self._state = State.FILING
        self._announce()
        self._notifier.send("READY=1")

    def _switch(self, config: Config, model: Model) -> None:
        """Photos that were on their way are untouched, and are found again."""
        old = self._running
        self._running = Running(config, model, self._filer, self._report, self._wake, self._warned)
        if old:
            old.close()
        self._state, self._pause_ends_at = State.FILING, 0
        log.info(
            "reloaded" if old else "started",
            destination=str(config.destination),
            weights=config.weights.stem,
            threshold=config.threshold,
            action=config.action or "move, but copy out of synced or catalogued folders",
        )
        if old and old.outlook != self._running.outlook and self._running.places.counts:
            log.info("`sorter resort` applies this change to the photos that are already filed")
        for folder in self._running.places.incoming.roots:
            log.info("drop photos into", folder=folder)
            if keeper := self._running.places.actions.keeper_of(folder):
                self._report.copying(keeper)

    @property
    def _is_well(self) -> bool:
        if not self._running or self._trouble:
            return False
        return len(self._running.incoming_away) < len(self._running.places.incoming.roots)

    def _announce(self) -> None:
        if not self._running:
            status = "Loading the model"
        elif self._trouble:
            status = f"Paused: {self._trouble}"
        else:
            filed, waiting = self._report.photos.total(), self._running.pipeline.backlog.waiting
            status = f"{filed:,} filed since the start, {waiting:,} waiting"
            status += f"; reload refused: {self._refusal}" if self._refusal else ""
            status += "".join(f"; {cause}" for cause in self._running.incoming_away.values())
        self._notifier.status(status)
        self._heartbeat.tell(status, is_well=self._is_well)
        facts: dict[str, object] = {
            "ready": self._state is not State.STARTING,
            "paused": self._trouble or None,
            "reload_refused": self._refusal or None,
        }
        if facts != self._announced:
            self._announced = facts
            self._instance.announce(**facts)
