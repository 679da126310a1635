"""What a batch left in place without a word, and why."""

from typing import NamedTuple

from sorter.intake.backlog import State
from sorter.intake.intake import Intake
from sorter.sorting.status import why_never_sorted, why_orphan


class Left(NamedTuple):
    """Besides the files that failed, which were named as they did. Causes are by path."""

    filed_before: int
    orphans: dict[str, str]
    others: dict[str, str]
    skipped_folders: dict[str, str]
    unreadable_folders: int


def left_by(intake: Intake) -> Left:
    backlog, orphans, others = intake.backlog, {}, {}
    for folder, files in backlog.folders.items():
        for name, entry in files.items():
            if not entry:
                path = f"{folder.rstrip('/')}/{name}"
                others[path] = why_never_sorted(path, intake.incoming)
            elif entry.state is State.ORPHAN:
                orphans[entry.path] = why_orphan(entry.path)
            elif entry.state is State.LEFT:
                orphans[entry.path] = "its photo was filed before, and has been deleted there"
    filed_before = backlog.counts[State.FILED_BEFORE]
    return Left(filed_before, orphans, others, intake.skipped, len(intake.unreadable))
