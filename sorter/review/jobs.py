"""Long work, one piece at a time, on a thread of its own. Every tab can watch it."""

import threading
from collections.abc import Callable

from sorter.config import ConfigError
from sorter.imaging import UnreadableError
from sorter.model.errors import ModelError
from sorter.review.cards import Json
from sorter.system.errors import StateError, describe
from sorter.text import printable

USERS_ERRORS = (OSError, StateError, ModelError, ConfigError, UnreadableError)
"""Those whose message is a sentence for the user."""


class _StoppedError(Exception):
    pass


class Job:
    def __init__(self, number: int, kind: str) -> None:
        self.number, self.kind = number, kind
        self.state = "running"
        """Then `done`, `stopped` or `failed`."""
        self.result: Json = {}
        """What there is to tell so far. It is told however the job ends."""
        self.should_stop = False
        self.begin("Starting")

    def begin(self, stage: str, *, unit: str = "", can_stop: bool = False) -> None:
        self._stage: Json = {"stage": stage, "unit": unit, "can_stop": can_stop}
        self._progress = {"done": 0, "total": 0}

    def progress(self, done: int, total: int) -> None:
        self._progress = {"done": done, "total": total}
        if self.should_stop and self._stage["can_stop"]:
            raise _StoppedError

    def tell(self, **facts: object) -> None:
        self.result = self.result | facts  # A new one, as a request may be reading the old.

    def run(self, work: Callable[["Job"], None]) -> None:
        try:
            work(self)
        except _StoppedError:
            self.state = "stopped"
        except Exception as error:
            is_foreseen = isinstance(error, USERS_ERRORS)
            lines = (describe(error) if is_foreseen else repr(error)).split("\n")
            self.tell(error="\n".join(map(printable, lines)))
            self.state = "failed"
            if not is_foreseen:
                raise
        else:
            self.state = "done"

    def report(self) -> Json:
        facts = {"number": self.number, "kind": self.kind, "state": self.state}
        stage = self._stage | {"stage": "Stopping"} if self.should_stop else self._stage
        return facts | stage | self._progress | {"result": self.result}


class Jobs:
    def __init__(self) -> None:
        self.latest: Job | None = None
        self._lock = threading.Lock()

    def start(self, kind: str, work: Callable[[Job], None]) -> Job:
        with self._lock:
            if self.latest and self.latest.state == "running":
                raise StateError("other work is under way; wait for it to end, or stop it")
            self.latest = job = Job(self.latest.number + 1 if self.latest else 1, kind)
        # The journal makes every move safe to cut short, so Ctrl+C need not wait for this.
        threading.Thread(target=job.run, args=(work,), daemon=True).start()
        return job
