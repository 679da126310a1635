"""What the page is told of one photo."""

import os
from collections.abc import Iterable
from typing import Any

from sorter.filing.reviewing import GONE, NOT_FILED
from sorter.filing.shot import name_of
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot, ShotState
from sorter.naming.rules import Kind
from sorter.sorting.presence import Absences, Presence
from sorter.text import printable

Json = dict[str, Any]


def filed_shot(journal: Journal, number: int) -> FiledShot | None:
    shot = journal.shots.get(number)
    return shot if shot and shot.state is ShotState.FILED else None


def cards(journal: Journal, presence: Presence, numbers: Iterable[int]) -> list[Json]:
    """One for each number. That of a photo which is not filed has only `id` and `absence`."""
    absences, found = Absences(journal.disks()), []
    for number in numbers:
        if shot := filed_shot(journal, number):
            absence = absences.cause(shot.photo.path, shot.photo.origin)
            presence.note(number, is_gone=absence == GONE)
            found.append(_card(shot, absence))
        else:
            found.append({"id": number, "absence": NOT_FILED})
    return found


def _card(shot: FiledShot, absence: str) -> Json:
    return {
        "id": shot.id,
        "filed_at": shot.filed_at,
        "name": printable(os.path.basename(shot.photo.path)),
        "path": printable(shot.photo.path),
        "date": shot.route.date,
        "companions": len(shot.companions),
        "is_video": name_of(shot.photo.path).kind is Kind.VIDEO,
        "is_tagged": shot.route.action == "tag",
        "label": shot.label,
        "verdict": shot.verdict,
        "is_checked": shot.is_corrected,
        "deviation": shot.deviation,
        "absence": absence,
    }
