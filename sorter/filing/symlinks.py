"""Steps that make or remove a symlink. A link holds no data, so each can be made twice."""

import contextlib
import os

from sorter.journal.plans import Step


def pointee(path: str) -> str:
    """Where a symlink leads. Empty for anything else."""
    try:
        return os.readlink(path)
    except OSError:
        return ""


def publish(step: Step) -> None:
    """The new link comes before the old one goes, so that a crash never leaves neither."""
    if pointee(step.target) == step.source:
        pass  # It stands already.
    elif step.old_link == step.target and pointee(step.target):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(step.part)
        os.symlink(step.source, step.part)
        os.rename(step.part, step.target)
    else:
        os.symlink(step.source, step.target)
    if step.old_link != step.target:
        remove_old_link(step)


def remove_old_link(step: Step) -> None:
    """Whatever else has come to stand there is left alone."""
    if step.old_link and pointee(step.old_link):
        os.unlink(step.old_link)
