"""Loads the config and its model in the background, and tells when to do so again."""

import contextlib
import threading
from concurrent.futures import Future
from pathlib import Path

from sorter.config import Config, load_config, reload_config, user_config_path
from sorter.model.classifier import Model
from sorter.sorting.model import current_model
from sorter.sorting.places import require_usable
from sorter.system.signature import Signature, is_open_for_writing, signature_if_reachable


class Loading:
    """One attempt to load everything. Files are polled, which also works on shares and links."""

    def __init__(self, path: Path | None, running: Config | None, wake: threading.Event) -> None:
        self.is_taken = False
        self._result: Future[tuple[Config, Model]] = Future()
        self._result.add_done_callback(lambda _: wake.set())
        self._read: dict[Path, Signature | None] = {}
        self._last_poll: dict[Path, Signature | None] = {}
        threading.Thread(target=self._load, args=(path, running), daemon=True).start()

    @property
    def is_ready(self) -> bool:
        return self._result.done() and not self.is_taken

    def take(self) -> tuple[Config, Model]:
        """What was loaded. Raises whatever kept it from loading."""
        self.is_taken = True
        return self._result.result()

    def _reading(self, path: Path) -> None:
        self._read = self._read | {path: signature_if_reachable(path)}

    def _load(self, path: Path | None, running: Config | None) -> None:
        try:
            path = path or (running.file if running else None)
            self._reading(path or user_config_path())
            config = reload_config(running) if running else load_config(path)
            model = current_model(config, writable=True, reading=self._reading)
            require_usable(config, model.labels)
        except Exception as error:
            if running:  # It stays in force, so mend its cache if that is what has gone wrong.
                with contextlib.suppress(Exception):
                    current_model(running, writable=False)
            self._result.set_exception(error)
        else:
            self._result.set_result((config, model))

    def is_outdated(self) -> bool:
        """Whether a file has changed since it was read, and has stopped changing."""
        read = self._read
        before, self._last_poll = (
            self._last_poll,
            {path: signature_if_reachable(path) for path in read},
        )
        if self._last_poll == read or self._last_poll != before:
            return False
        for path in read:
            with contextlib.suppress(OSError):
                if self._last_poll[path] != read[path] and is_open_for_writing(str(path)):
                    return False
        return True
