"""Whether one file can stand in for another. A wrong yes loses a photo, so doubt means no."""

import hashlib

from sorter.imaging.coded import coded
from sorter.imaging.containers import container_of
from sorter.imaging.content import Content
from sorter.imaging.disk import opened
from sorter.imaging.formats import is_raw, open_photo
from sorter.imaging.limits import MAX_BYTES, UnreadableError

_STEP_BYTES = 4 << 20


def same_picture(first: str, second: str) -> bool:
    """Whether two files differ only in metadata, or by having been saved again at the same size.

    It may decode both, so it belongs in a worker. It is False for a file that cannot be read.
    """
    try:
        with opened(first) as one, opened(second) as other:
            if not 0 < max(len(one), len(other)) <= MAX_BYTES:  # More would take too long to read.
                return False
            if _is_identical(one, other):
                return True
        with open_photo(first) as old, open_photo(second) as new:
            if old.maybe_unfinished or new.maybe_unfinished:
                return False
            has_raw = is_raw(old.file, first) or is_raw(new.file, second)
            return _shows_the_same(old.file, new.file, has_raw)
    except (OSError, UnreadableError):
        return False


def _shows_the_same(first: Content, second: Content, has_raw: bool) -> bool:
    one, other = coded(first), coded(second)
    if not _is_same_data(one.extras, other.extras):
        return False
    if one.picture and _is_same_data(one.picture, other.picture):
        return True
    if container_of(first.head()) or container_of(second.head()):
        return False
    from sorter.imaging.same_pixels import same_pixels, same_sensor_data  # These load decoders.

    return same_sensor_data(first, second) if has_raw else same_pixels(first, second)


def _is_identical(first: Content, second: Content) -> bool:
    spans = (slice(at, at + _STEP_BYTES) for at in range(0, len(first), _STEP_BYTES))
    return len(first) == len(second) and all(first[span] == second[span] for span in spans)


def _is_same_data(first: list[Content], second: list[Content]) -> bool:
    """However it is divided into parts."""
    return sum(map(len, first)) == sum(map(len, second)) and _digest(first) == _digest(second)


def _digest(parts: list[Content]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        for at in range(0, len(part), _STEP_BYTES):
            digest.update(part[at : at + _STEP_BYTES])
    return digest.digest()
