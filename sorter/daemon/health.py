"""The daemon's sign of life in a container, where no systemd listens for it."""

import contextlib
import os
import time
from pathlib import Path

from sorter.system.container import in_container
from sorter.text import printable

_BEAT_SECONDS = 5
_SILENCE_SECONDS = 120
_WELL, _UNWELL = "well", "unwell"


def _file() -> Path:
    """In memory, so that it keeps no disk awake."""
    return Path(os.environ.get("XDG_RUNTIME_DIR") or "/dev/shm", "sorter-health")


class Heartbeat:
    """Does nothing outside a container."""

    def __init__(self) -> None:
        self._text = ""
        self._due_at = 0.0

    def tell(self, status: str, *, is_well: bool) -> None:
        text = f"{_WELL if is_well else _UNWELL} {printable(status)}"
        if text != self._text:
            self._text, self._due_at = text, 0
            self.beat()

    def beat(self) -> None:
        if in_container() and self._text and time.monotonic() >= self._due_at:
            self._due_at = time.monotonic() + _BEAT_SECONDS
            draft = _file().with_suffix(".new")
            with contextlib.suppress(OSError):  # The health check then reports the silence.
                draft.write_text(self._text, encoding="utf-8")
                draft.replace(_file())

    def stop(self) -> None:
        self.tell("Stopped", is_well=False)


def health() -> tuple[bool, str]:
    """Whether the daemon in this container is filing, and what it last said."""
    try:
        silence = time.time() - _file().stat().st_mtime
        verdict, _, status = _file().read_text(encoding="utf-8").partition(" ")
    except FileNotFoundError:
        return False, "No daemon has started in this container."
    if silence > _SILENCE_SECONDS:
        return False, f"No sign of life for {silence:,.0f} s. The last was: {status}"
    return verdict == _WELL, status
