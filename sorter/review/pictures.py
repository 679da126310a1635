"""Small JPEGs of any photo, decoded on the workers so that a bad file cannot stop the page."""

import functools
import queue
import threading
from concurrent.futures import Future
from itertools import count

import cv2

from sorter.imaging import UnreadableError, open_photo, resized
from sorter.system.signature import Signature
from sorter.workers.pool import Workers
from sorter.workers.process import Failure

SMALL, LARGE = 320, 1000


def _render(_: object, job: tuple[int, str, int]) -> bytes:
    _, path, side = job
    try:
        return _jpeg(path, side)
    except (UnreadableError, OSError):
        raise
    except Exception as error:  # It would end the relay, and every later request would wait.
        raise UnreadableError(f"it cannot be shown ({error!r})") from None


def _jpeg(path: str, side: int) -> bytes:
    with open_photo(path) as photo:
        picture = photo.thumbnail(side)
        if picture is None:
            picture = photo.picture(side)
    height, width = picture.shape[:2]
    scale = min(1, side / min(width, height), 4 * side / max(width, height))
    picture = resized(picture, max(1, round(width * scale)), max(1, round(height * scale)))
    quality = [cv2.IMWRITE_JPEG_QUALITY, 85]
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), quality)[1].tobytes()


class Pictures:
    """Any thread may ask; one thread of its own talks to the workers."""

    def __init__(self, workers: int | None) -> None:
        self._workers = Workers(object, workers, at_most=6)
        self._asked = queue.SimpleQueue[tuple[str, int, Future[bytes | Failure]]]()
        self._recent = {
            SMALL: functools.lru_cache(1500)(self._fetch),
            LARGE: functools.lru_cache(50)(self._fetch),
        }
        self._closing = False
        threading.Thread(target=self._relay, daemon=True).start()

    def close(self) -> None:
        self._closing = True
        self._workers.close()

    def get(self, path: str, signature: Signature, side: int) -> bytes:
        """Raises OSError or UnreadableError."""
        return self._recent[side](path, signature, side)

    def _fetch(self, path: str, _signature: Signature, side: int) -> bytes:
        self._asked.put((path, side, answer := Future[bytes | Failure]()))
        self._workers.wake.set()
        if isinstance(result := answer.result(), Exception):
            raise result
        return result

    def _relay(self) -> None:
        numbers, answers = count(), {}
        while self._workers.wake.wait() and not self._closing:
            self._workers.wake.clear()
            while not self._asked.empty():
                path, side, answer = self._asked.get()
                answers[number := next(numbers)] = answer
                self._workers.submit(_render, [(number, path, side)])
            for (number, *_), result in self._workers.finished():
                answers.pop(number).set_result(result)
