"""What the pipeline did: one log line a photo, and running totals."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import structlog

from sorter.filing.keepers import Keeper
from sorter.journal.plans import Move, Purpose

log = structlog.get_logger()

_EVENTS = {
    Purpose.SORT: "filed",
    Purpose.FOLLOW: "followed its photo",
    Purpose.RESORT: "filed again",
    Purpose.UPDATE: "followed its original",
    Purpose.PRUNE: "removed the symlink of a deleted original",
}


def log_filed(move: Move) -> None:
    first, changes = move.lead, move.changes
    tagged = [step.target for step in changes if step.rewrite]
    extra = {
        "deviation": move.analysis.deviation if move.analysis else None,
        "to": first.target if first.target != first.source else None,
        "action": "tag" if tagged else first.action,
        "sidecar": tagged[0] if tagged else None,
        "companions": len([step for step in changes if step is not first and not step.rewrite])
        or None,
        "duplicate": first.duplicate or None,
    }
    log.info(
        "tagged" if tagged else _EVENTS[move.purpose] if changes else "left in place",
        path=first.source,
        label=move.label,
        **{key: value for key, value in extra.items() if value is not None},
    )


@dataclass
class Report:
    on_filed: Callable[[Move], None] = log_filed
    photos: Counter[str] = field(default_factory=Counter)
    """How many were filed or tagged, by label."""
    stayed: Counter[str] = field(default_factory=Counter)
    """How many were judged, and needed nothing done, by label."""
    actions: Counter[str] = field(default_factory=Counter)
    """How many files were moved, copied and so on."""
    companions: int = 0
    duplicates: int = 0
    updated: int = 0
    """Photos that were filed before, and whose entries or keywords have changed."""
    pruned: int = 0
    failures: int = 0
    moves: int = 0
    keepers: set[Keeper] = field(default_factory=set)
    _told: set[tuple[str, str]] = field(default_factory=set)

    def finished(self, move: Move) -> None:
        """Count and tell of a move, unless it has failed."""
        if move.error or not move.steps:
            return
        changes, is_new = move.changes, move.purpose is Purpose.SORT
        if move.purpose is Purpose.PRUNE:
            self.pruned += 1
        elif not move.purpose.is_from_incoming:
            self.updated += bool(changes)
        elif is_new and not changes:
            self.stayed[move.label] += 1
        else:
            self.actions.update(step.action for step in changes)
            self.companions += sum(not step.rewrite for step in changes if step is not move.lead)
            if is_new:
                self.photos[move.label] += 1
                self.duplicates += move.lead.duplicate
            else:
                self.companions += move.lead.is_change
        if changes or is_new:
            self.moves += 1
            self.on_filed(move)

    def copying(self, keeper: Keeper) -> None:
        if keeper not in self.keepers:
            self.keepers.add(keeper)
            log.info("copying, not moving", cause=str(keeper))

    def postponed(self, path: str, cause: str) -> None:
        self._told.add((path, cause))
        log.warning("not filed yet", path=path, cause=cause)

    def failed(self, path: str, cause: str) -> None:
        self._told.add((path, cause))
        self.failures += 1
        log.warning("not filed", path=path, cause=cause)

    def stuck(self, path: str, cause: str) -> None:
        if (path, cause) not in self._told:
            self._told.add((path, cause))
            log.warning("a move waits to be finished", path=path, cause=cause)

    def journal_damaged(self, message: str) -> None:
        log.warning("journal damaged", cause=message)
