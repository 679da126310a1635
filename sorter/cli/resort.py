"""`sorter resort`."""

import contextlib
import sys
import time
from collections import Counter
from pathlib import Path

import click

from sorter.cli.common import (
    SOME_FAILED,
    config_option,
    dry_run_option,
    progress_bar,
    read_config,
    say,
    warn,
)
from sorter.cli.plans import show_plan
from sorter.text import counted


@click.command()
@dry_run_option
@click.option("-v", "--verbose", is_flag=True, help="Print each move.")
@config_option
def resort(dry_run: bool, verbose: bool, config_path: Path | None) -> None:
    """Apply today's config and corrections to what is already filed.

    Only what changes is moved or retagged, as one batch that `sorter undo` takes back. Photos that
    you have corrected keep their label, and those that you have moved elsewhere stay there.
    """
    from sorter.filing.applier import Preview
    from sorter.filing.filer import Filer
    from sorter.journal.journal import Journal
    from sorter.sorting.model import current_model
    from sorter.sorting.resort import Resort

    began, config = time.monotonic(), read_config(config_path)
    changes = Counter[tuple[str, str]]()
    prints_moves = dry_run or verbose
    with (
        contextlib.closing(Journal(config.state, writable=not dry_run)) as journal,
        progress_bar("Re-sorting", wanted=not (prints_moves and sys.stdout.isatty())) as progress,
    ):
        applier = Preview(journal) if dry_run else Filer(journal)
        run = Resort(config, current_model(config, writable=not dry_run), journal, applier)
        try:
            for record, move in run.moves(progress):
                changes[record.label, move.label] += 1
                if prints_moves:
                    show_plan(move)
        except KeyboardInterrupt:
            warn("\nStopped. `sorter resort` goes on from here." if not dry_run else "")
            raise

    tally = run.tally
    if not tally.looked_at and not tally.failures:
        say("Nothing has been filed yet.")
        return
    verb, seconds = "Would re-sort" if dry_run else "Re-sorted", time.monotonic() - began
    say(f"{verb} {changes.total():,} of {counted(tally.looked_at, 'photo')} ({seconds:.1f} s)")
    relabelled = {pair: number for pair, number in changes.items() if pair[0] != pair[1]}
    for number, what in (
        *((number, f"{old} -> {new}") for (old, new), number in sorted(relabelled.items())),
        (changes.total() - sum(relabelled.values()), "under the same label"),
        (tally.opened, "opened, to be judged again"),
        (tally.corrected, "corrected by you, so the label stays"),
        (tally.left_alone, "moved or deleted by you, and left alone"),
    ):
        if number:
            say(f"{number:9,} {what}")
    if changes and not dry_run:
        say("`sorter undo` takes this back.")
    for path, cause in tally.failures.items():
        warn(f"Skipped {path}: {cause}")
    if tally.failures:
        sys.exit(SOME_FAILED)
