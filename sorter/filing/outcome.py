"""What came of a move, read from the disks before anything is written to the journal."""

from sorter.filing import transfer
from sorter.journal.plans import Move, Progress, Purpose, Step
from sorter.journal.records import FiledShot
from sorter.system.signature import checksum, entry_at


class Outcome:
    def __init__(self, move: Move, before: FiledShot | None, pulse: transfer.Pulse) -> None:
        """`before` is the shot as it is on record, unless it is new."""
        self.move, self.before = move, before
        self.arrived = [
            step for step in move.steps if step.progress in (Progress.PUBLISHED, Progress.DONE)
        ]
        # A filed file whose source stayed is still on record there, with a stray copy elsewhere.
        self.made = [
            step
            for step in self.arrived
            if step.progress is Progress.DONE or move.purpose.is_from_incoming
        ]
        self.found = {step.target: entry_at(step.target) for step in self.arrived}
        self.checksums = {
            step.source: checksum(step.target, pulse)
            for step in self.made
            if step.action in ("copy", "link") and self.is_from_original(step)
            if self.found[step.target] and step.signature.size < transfer.LONG_COPY_BYTES
        }
        has_photo = move.steps and not move.purpose.is_for_companions
        self.photo = move.lead if has_photo and move.lead in self.made else None
        """The photo's step, if it was made."""

    @property
    def has_effect(self) -> bool:
        if self.move.purpose is Purpose.SORT:
            return self.photo is not None
        return bool(self.made and self.before)

    def is_from_original(self, step: Step) -> bool:
        """Whether the step's source is in incoming."""
        if self.move.purpose.is_from_incoming:
            return not step.is_outdated
        before = self.before
        return before is not None and (
            before.is_in_place or any(step.source == file.origin for file in before.files)
        )

    def ends_in_place(self, step: Step) -> bool:
        """Whether the step's target is in incoming."""
        if self.before and self.move.purpose is not Purpose.SORT:
            return bool(self.photo and self.photo.target == self.before.photo.origin)
        return step.action in ("stay", "tag")

    def is_replaced(self, step: Step) -> bool:
        """Whether a step set an outdated copy aside, and the next has put the new one in place."""
        if not step.is_outdated or self.move.error:
            return False
        new = self.move.steps[self.move.steps.index(step) + 1]
        return new in self.made and self.found[new.target] is not None
