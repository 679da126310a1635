"""Finds out, from the disks, how far an interrupted move had come."""

import os
from itertools import pairwise

from sorter.filing import in_place, transfer
from sorter.journal.disks import Disks
from sorter.journal.plans import Move, Progress, Purpose, Step
from sorter.system.signature import Signature, same_bytes, signature_of


def require_disks(move: Move, disks: Disks) -> None:
    """A file that is missing says nothing while its disk is away."""
    for step in move.steps:
        disks.require(os.path.dirname(step.target))
        if step.carries_bytes and not any(map(os.path.lexists, (step.source, step.aside))):
            disks.require(os.path.dirname(step.source))


def survey(move: Move) -> None:
    """Clear away the move's hidden files, and set each step's `progress`."""
    for step in (step for step in move.steps if step.carries_bytes):
        transfer.tidy(step)
    first, rest = move.lead, [step for step in move.steps if step is not move.lead]
    first.progress = _progress(first, may_have_changed=False)
    # Once the photo has left, its companions go after it as they are now, edits included. But
    # only the very file that was compared may replace a copy.
    replacing = [new for old, new in pairwise(move.steps) if old.is_outdated]
    for step in rest:
        may_have_changed = first.progress is Progress.DONE and step not in replacing
        step.progress = _progress(step, may_have_changed=may_have_changed)
    if not move.purpose.is_for_companions and first.progress is Progress.DROPPED:
        left = [step for step in rest if step.progress in (Progress.PLANNED, Progress.PUBLISHED)]
        for step in left:
            step.progress = Progress.DROPPED
        if left and move.purpose is Purpose.SORT:
            # It may have been dragged. Put it on record, so that these can find it and follow.
            first.progress = Progress.DONE


def _progress(step: Step, *, may_have_changed: bool) -> Progress:
    if not step.carries_bytes:
        return in_place.survey(step) if step.rewrite else Progress.PLANNED  # It can be made twice.
    source, target = signature_of(step.source), signature_of(step.target)
    if step.is_outdated:
        return _progress_of_outdated(step, source, target)
    if not source:
        return Progress.DONE if target else Progress.DROPPED
    arrived = Progress.PUBLISHED if step.action == "move" else Progress.DONE
    if source.same_content(step.signature):
        step.signature = source
        if same_bytes(step.source, step.target):
            return arrived
    elif target and target.inode == step.signature.inode != source.inode:
        return Progress.DONE  # It was renamed or linked, and a new file has taken its old name.
    elif target and target.size == step.signature.size and not step.duplicate:
        return arrived  # The signature no longer fits, and so the source will stay.
    elif may_have_changed:
        step.signature = source
    step.duplicate = False
    return Progress.PLANNED


def _progress_of_outdated(
    step: Step, source: Signature | None, target: Signature | None
) -> Progress:
    """Whatever else has the old copy's name now may be the new one, which must not be put away."""
    is_old = source and source.same_content(step.signature) and source.inode == step.signature.inode
    if is_old and target and target.inode == step.signature.inode:
        os.unlink(step.target)  # A rename by a link and a removal, of which only the link was made.
        source, target = signature_of(step.source), None
    if target:
        return Progress.DONE
    if not is_old or not source:
        return Progress.DROPPED
    step.signature = source
    return Progress.PLANNED
