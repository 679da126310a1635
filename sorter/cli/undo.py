"""`sorter undo`."""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from sorter.cli.common import (
    SOME_FAILED,
    UserPath,
    config_option,
    dry_run_option,
    open_journal,
    read_config,
    say,
)
from sorter.cli.plans import removes_entry, show_plan
from sorter.system.errors import describe
from sorter.system.paths import real_place
from sorter.text import counted

if TYPE_CHECKING:
    from sorter.journal.plans import Batch, Move, Step

Outcome = Literal["returned", "removed", "untagged", "relabelled", "skipped"]

_DONE = {
    "sort": "sorted",
    "follow": "added companions to",
    "correct": "corrected",
    "resort": "re-sorted",
}
_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_AMOUNT = r"(\d+(?:\.\d+)?)\s*([a-z]+)\s*"


def parse_when(text: str) -> float:
    """A local date or time, or a duration before now, as seconds since the epoch."""
    words = text.strip().lower().removesuffix("ago")
    if words in ("today", "yesterday"):
        text = str(date.today() - timedelta(days=words == "yesterday"))
    elif re.fullmatch(f"({_AMOUNT})+", words):
        seconds = 0.0
        for number, unit in re.findall(_AMOUNT, words):
            start = unit.replace("hr", "h").removesuffix("s") or "s"
            sizes = [size for name, size in _UNITS.items() if name.startswith(start)]
            if not sizes:
                raise ValueError(unit)
            seconds += float(number) * sizes[0]
        return time.time() - seconds
    return datetime.fromisoformat(text.strip()).timestamp()


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=UserPath())
@click.option(
    "--since",
    metavar="WHEN",
    help="Undo everything since 2027-01-31, '2027-01-31 14:00', today, 90m, 2h or 3d.",
)
@click.option("--list", "lists", is_flag=True, help="Show the batches that can be undone.")
@dry_run_option
@config_option
def undo(
    paths: tuple[str, ...], since: str | None, lists: bool, dry_run: bool, config_path: Path | None
) -> None:
    """Put the last batch back where it came from.

    With PATH, only those photos, or those in that folder, go back, each by its own last batch.
    Name a photo by where it is now, or by where it came from.
    """
    from sorter.filing import undo as undoing
    from sorter.filing.filer import Filer

    try:
        start = None if since is None else parse_when(since)
    except ValueError:
        hint = "is neither a date like 2027-01-31 nor a duration like 90m, 2h or 3d"
        raise click.BadParameter(f"{since!r} {hint}", param_hint="--since") from None
    if lists and paths:
        raise click.UsageError("--list takes no PATH.")
    journal = open_journal(read_config(config_path), writable=not (dry_run or lists))
    if lists:
        _list([it for it in journal.batches.summaries() if it.ended_at >= (start or 0)])
        return
    by_path = {path: journal.shots.numbers_at(real_place(path)) for path in paths}
    unknown = [path for path, numbers in by_path.items() if not numbers]
    for path in unknown:
        say(f"Skipped {path}: sorter has filed nothing there, or from there")
    shots = sorted({number for numbers in by_path.values() for number in numbers})
    choice = undoing.Choice(start, shots if paths else None)
    if dry_run:
        moves = undoing.plan_undo(journal, undoing.chosen(journal, choice))
    else:
        moves = undoing.undo_chosen(Filer(journal), choice)
    outcomes = _tally(moves, dry_run)
    say(_summary(outcomes, dry_run) if outcomes else "Nothing to undo.")
    is_plain_undo = not paths and since is None
    if is_plain_undo and not outcomes and any(it.is_skipped for it in journal.batches.summaries()):
        say("Some photos had to be skipped earlier; `sorter undo --list` shows their batches.")
    if outcomes["skipped"] or unknown:
        sys.exit(SOME_FAILED)


def _tally(moves: Iterable["Move"], dry_run: bool) -> Counter[Outcome]:
    """Names each photo that is skipped and, in a dry run, each move."""
    outcomes = Counter[Outcome]()
    for move in moves:
        if move.error:
            say(f"Skipped {move.failed_at}: {describe(move.error)}")
            outcomes["skipped"] += 1
        elif move.changes:
            outcomes.update(map(_outcome_of, move.changes))
            if dry_run:
                show_plan(move)
        elif move.label:
            outcomes["relabelled"] += 1
    return outcomes


def _outcome_of(step: "Step") -> Outcome:
    if step.rewrite:
        return "untagged"
    return "removed" if removes_entry(step) else "returned"


def _summary(outcomes: Counter[Outcome], dry_run: bool) -> str:
    put, remove, restore = ("put", "removed", "restored")
    if dry_run:
        put, remove, restore = ("would put", "would remove", "would restore")
    clauses: dict[Outcome, tuple[str, str]] = {
        "returned": (put + " back {}", "file"),
        "removed": (remove + " {} that only copied or linked to an original", "file"),
        "untagged": (restore + " the keywords of {}", "sidecar"),
        "relabelled": (restore + " the record of {} that had not moved", "photo"),
        "skipped": ("skipped {}", "photo"),
    }
    sentence = "; ".join(
        clause.format(counted(outcomes[outcome], noun))
        for outcome, (clause, noun) in clauses.items()
        if outcomes[outcome]
    )
    return f"{sentence.capitalize()}."


def _list(batches: list["Batch"]) -> None:
    say(
        "Latest first. `sorter undo` takes them back in this order."
        if batches
        else "Nothing to undo."
    )
    for batch in batches:
        what = f"{_DONE[batch.purpose]} {counted(batch.photos, 'photo')}"
        remark = "; skipped by an earlier undo" if batch.is_skipped else ""
        when = f"{datetime.fromtimestamp(batch.ended_at):%Y-%m-%d %H:%M:%S}"
        say(f"{when}  {what} ({counted(batch.files, 'file')}), such as {batch.example}{remark}")
