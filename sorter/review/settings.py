"""The config and its labels, read again when their files change."""

import threading
from typing import NamedTuple

from sorter.config import Config, ConfigError, reload_config, user_config_path
from sorter.model.errors import ModelError
from sorter.model.loading import load_labels
from sorter.system.signature import Signature, signature_if_reachable


class Settings(NamedTuple):
    config: Config
    labels: tuple[str, ...]
    changes: int = 0
    """How often these have changed since the start."""
    problem: str = ""
    """Why the file as it stands now is not in force."""


class LiveSettings:
    """A config that has a fault leaves the last good one in force, as it does in the daemon."""

    def __init__(self, config: Config) -> None:
        self._settings = Settings(config, load_labels(config))
        self._watched = [config.file or user_config_path(), config.weights]
        self._signatures: list[Signature | None] = []
        self._lock = threading.Lock()

    def current(self) -> Settings:
        with self._lock:
            signatures = [signature_if_reachable(path) for path in self._watched]
            if signatures != self._signatures:
                self._signatures = signatures
                self._settings = self._read()
            return self._settings

    def _read(self) -> Settings:
        running = self._settings.config
        try:
            config = reload_config(running)
            self._watched[1] = config.weights
            labels = load_labels(config)
        except (ConfigError, ModelError) as error:
            return self._settings._replace(problem=f"The last good config stays in force. {error}")
        has_changed = (config, labels) != (running, self._settings.labels)
        return Settings(config, labels, self._settings.changes + has_changed)
