"""How a dry run prints a move."""

from typing import TYPE_CHECKING

from sorter.cli.common import say

if TYPE_CHECKING:
    from sorter.journal.plans import Move, Step


def show_plan(move: "Move") -> None:
    """A line for each file that changes, or one for a photo that only gets a label."""
    lead, changes = move.lead, move.changes
    deviation = [f"{move.analysis.deviation:.3f}"] if move.analysis else []
    if not changes and move.label:
        say(f"{lead.source} stays ({', '.join([move.label, *deviation])})")
    for step in changes:
        if move.undoes and removes_entry(step):
            say(f"{step.start} (remove; the original is {step.target})")
            continue
        is_of_photo = step is lead or step.rewrite
        remarks = deviation if is_of_photo else ["companion"]
        say(_line(step, remarks + (["already there"] if step.duplicate else [])))


def removes_entry(step: "Step") -> bool:
    """Whether a step back to where a file came from finds it still there."""
    return step.action == "stay" or (step.action == "move" and step.duplicate)


def _line(step: "Step", remarks: list[str]) -> str:
    if step.rewrite:
        what = f"tag {step.rewrite.keyword}" if step.rewrite.keyword else "remove the keyword"
        return f"{step.source} ({', '.join([what, *remarks])})"
    if step.action == "stay":
        return f"{step.old_link} (remove the symlink)"
    if step.action == "symlink" and step.old_link == step.target:
        return f"{step.target} (point the symlink at {step.source})"
    return f"{step.start} -> {step.target} ({', '.join([step.action, *remarks])})"
