"""Makes a move in which every file stays where it is: all of it, or nothing."""

import contextlib
import os

from sorter.filing import symlinks
from sorter.journal.plans import Move, Progress, Step


def is_in_place(move: Move) -> bool:
    return all(step.action in ("stay", "tag") for step in move.steps)


def make(move: Move) -> set[str]:
    """Returns the folders that changed. On an error, the sidecars are put back as they were."""
    changed = set()
    for step in move.steps:
        try:
            if step.rewrite and step.progress is Progress.PLANNED:
                _rewrite(move, step, step.rewrite.previous, step.rewrite.content)
                step.progress = Progress.DONE
            symlinks.remove_old_link(step)
        except OSError as error:
            move.fail(step.source, error)
            _take_back(move)
            return set()
        if step.is_change:
            changed.add(os.path.dirname(step.start))
    for step in move.steps:
        step.progress = Progress.DONE
    return {folder for folder in changed if os.path.isdir(folder)}


def _take_back(move: Move) -> None:
    for step in move.steps:
        if step.rewrite and step.progress is Progress.DONE:
            with contextlib.suppress(OSError):
                _rewrite(move, step, step.rewrite.content, step.rewrite.previous)
        step.progress = Progress.PLANNED


def _rewrite(move: Move, step: Step, expected: bytes | None, content: bytes | None) -> None:
    from sorter.filing.rewrite import rewrite  # Here, since its XML library is slow to load.

    rewrite(step.source, expected, content, part=step.part, like=move.lead.source)


def survey(step: Step) -> Progress:
    """How far a `tag` step had come when it was interrupted."""
    from sorter.filing.keywords import SidecarError
    from sorter.filing.keywords.sidecars import read_sidecar
    from sorter.filing.rewrite import tidy

    if step.rewrite:
        tidy(step.source, step.rewrite.previous, step.rewrite.content, part=step.part)
        with contextlib.suppress(SidecarError):
            if read_sidecar(step.source) == step.rewrite.content:
                return Progress.DONE
    return Progress.PLANNED
