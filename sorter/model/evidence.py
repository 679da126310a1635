"""What is kept with each verdict, so that it can be made again without the photo."""

from functools import lru_cache
from typing import NamedTuple, Self

from sorter.model.labels import Reading

UNKNOWN_ORIGIN = "?"


class Evidence(NamedTuple):
    """As text: `0.2 c 4:0:9712 3:0:9999`, which is the threshold, the origin, and each reading."""

    threshold: float
    origin: str
    """An `imaging.screenshots.Origin`."""
    is_partial: bool
    """More than the readings decided: a correction had a say, or a video's other frames did."""
    readings: dict[int, Reading]
    """Of each look that was taken, in turn. Looks count from the last, as a shortcut may go."""

    @property
    def last_reading(self) -> Reading:
        return next(reversed(self.readings.values()))

    def __str__(self) -> str:
        words = [str(self.threshold), self.origin + "!" * self.is_partial]
        for look, (nearest, deviation, against) in self.readings.items():
            shares = [deviation] if against == deviation else [deviation, against]
            words.append(":".join(map(str, [look, nearest, *(round(it * 1e4) for it in shares)])))
        return " ".join(words)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError unless `str` wrote it."""
        threshold, marks, *words = text.split()
        if not words:
            raise ValueError("evidence without a reading")
        return cls(float(threshold), marks[0], marks.endswith("!"), dict(map(_reading, words)))


@lru_cache(maxsize=1 << 15)  # Most photos are far from doubt, and so share a few readings.
def _reading(word: str) -> tuple[int, Reading]:
    look, nearest, deviation, *against = map(int, word.split(":"))
    return look, Reading(nearest, deviation / 1e4, max([deviation, *against]) / 1e4)
