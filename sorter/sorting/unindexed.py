"""Which filed photos wait for a SigLIP embedding, and which are not worth another try yet."""

import json
import time
from collections.abc import Mapping

from sorter.journal.journal import Journal
from sorter.model.words.space import KIND
from sorter.sorting.whereabouts import destinations_away
from sorter.system.signature import signature_of

_FACT = "photos not indexed"
_RETRY_SECONDS = 24 * 60 * 60
"""For causes that leave no mark on the file, such as a disk that failed to read it once."""


def version_of(path: str) -> str:
    """A text that changes when the file does. Empty if it is out of reach."""
    try:
        return str(signature_of(path) or "")
    except OSError:
        return ""


def waiting(journal: Journal) -> dict[int, str]:
    """By shot, latest first, the recorded path of each photo that is to be indexed now."""
    if not (lacking := journal.analyses.lacking(KIND)):
        return {}
    away, failed = destinations_away(journal), _failed(journal)
    return {
        number: path
        for number, destination, path in lacking
        if destination not in away or version_of(path)  # It may have been left in place.
        if number not in failed or failed[number][0] != version_of(path)
    }


def put_off(journal: Journal, versions: Mapping[int, str]) -> None:
    """Pass over these shots for a day, or until the file at the recorded path is another version.

    Call it with the filing lock held.
    """
    if versions:
        now = int(time.time())
        entries = _failed(journal) | {number: (it, now) for number, it in versions.items()}
        journal.facts.set(_FACT, json.dumps(entries, separators=(",", ":")))


def _failed(journal: Journal) -> dict[int, tuple[str, int]]:
    """By shot, the version that failed, and when."""
    now = time.time()
    try:
        return {
            int(number): (version, at)
            for number, (version, at) in json.loads(journal.facts.get(_FACT) or "{}").items()
            if abs(now - at) < _RETRY_SECONDS
        }
    except (ValueError, TypeError, AttributeError):  # Damage only costs them another try.
        return {}
