"""What the page shows."""

import os
from typing import Any

from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot, ShotState
from sorter.text import printable

PAGE, BINS = 60, 50
_MOST_LOOKED_AT = 20 * PAGE


def filed_shot(journal: Journal, number: int) -> FiledShot | None:
    shot = journal.shots.get(number)
    return shot if shot and shot.state is ShotState.FILED else None


def card(shot: FiledShot) -> dict[str, Any]:
    return {
        "id": shot.id,
        "name": printable(os.path.join(shot.route.folder, os.path.basename(shot.photo.path))),
        "companions": len(shot.companions),
        "label": shot.label,
        "verdict": shot.verdict,
        "deviation": shot.deviation,
        "filed_at": shot.filed_at,
    }


def page(
    journal: Journal, label: str, since: float, until: float, after: tuple[float, float]
) -> dict[str, Any]:
    """The next photos that still exist, most doubtful first, and where to go on from."""
    cards: list[dict[str, Any]] = []
    numbers = journal.shots.most_doubtful(label, since, until, after, _MOST_LOOKED_AT)
    last = None
    for last in filter(None, map(journal.shots.get, numbers)):
        if os.path.isfile(last.photo.path):
            cards.append(card(last))
        if len(cards) == PAGE:
            break
    if not last or (last.id == numbers[-1] and len(numbers) < _MOST_LOOKED_AT):
        return {"photos": cards, "next": None}
    return {"photos": cards, "next": [last.certainty, last.id]}


def summary(journal: Journal) -> dict[str, Any]:
    failures = [
        {"path": printable(path), "cause": printable(note.detail)}
        for path, note in journal.notes.failures(limit=200).items()
    ]
    return {"spread": journal.shots.spread(BINS), "failures": failures}
