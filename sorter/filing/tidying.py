"""Clears away what a move has left in the destination: outdated copies, and empty folders."""

import contextlib
import os
import shutil
from pathlib import Path

from sorter.filing.layout import Archive
from sorter.filing.outcome import Outcome
from sorter.filing.shot import name_of
from sorter.filing.transfer import sync
from sorter.journal.plans import Step
from sorter.system.mounts import is_within
from sorter.system.signature import require_settled


def put_away(step: Step, state: Path) -> bool:
    """Take an outdated copy out of the destination. Returns False if it has to stay.

    A picture is replaced only by one that shows the same. A sidecar is kept in the state folder,
    since what replaced it may turn out to be of another photo.
    """
    try:
        require_settled(step.target, step.signature.renamed())
        if name_of(step.source).is_rewritten_by_editors:
            (folder := state / "replaced" / step.token).mkdir(0o700, parents=True, exist_ok=True)
            sync(str(shutil.copyfile(step.target, folder / os.path.basename(step.source))))
        os.unlink(step.target)
    except OSError:
        return False
    return True


def remove_emptied_folders(outcome: Outcome) -> None:
    """Those that a filed shot has left. A label's one folder stays."""
    before, move = outcome.before, outcome.move
    if not before or before.is_in_place or move.purpose.is_for_companions:
        return
    archive = Archive(before.destination, [(move.route or before.route).layout], [])
    kept = (before.destination, *archive.fixed_folders([before.label]))
    left = {os.path.dirname(step.start) for step in outcome.made if step.start != step.target}
    for folder in left & {os.path.dirname(file.path) for file in before.files}:
        with contextlib.suppress(OSError):
            while folder not in kept and is_within(folder, before.destination):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
