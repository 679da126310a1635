"""`sorter find`."""

import contextlib
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sorter.cli.common import (
    SOME_FAILED,
    UserPath,
    cause_of,
    config_option,
    json_option,
    progress_bar,
    read_config,
    warn,
)
from sorter.naming.names import kind_of
from sorter.text import counted, printable

if TYPE_CHECKING:
    from sorter.config import Config
    from sorter.sorting.find import Found

_PHOTOS_A_LINE = 1000
"""How often indexing reports where there is no terminal to draw a bar on."""


@click.command()
@click.argument("words", nargs=-1)
@click.option(
    "--like",
    metavar="FILE",
    type=UserPath(exists=True, dir_okay=False, readable=False),
    help="Photos that look like this one, filed or not.",
)
@click.option(
    "--limit", metavar="N", type=int, default=20, show_default=True, help="How many photos."
)
@click.option("-0", "--null", is_flag=True, help="End each path with NUL, for `xargs -0`.")
@json_option
@config_option
def find(
    words: tuple[str, ...],
    like: str | None,
    limit: int,
    null: bool,
    as_json: bool,
    config_path: Path | None,
) -> None:
    """Search the filed photos by words or by likeness.

    Describe them in English. The best match is printed first. The first search downloads a model
    of 813 MB, unless `categories` already has.

    \b
      sorter find a dog on a beach
      sorter find --like IMG_1234.jpg
      sorter find --like IMG_1234.jpg in the snow
    """
    text = " ".join(" ".join(words).split())
    for word in words:
        if kind_of(os.path.basename(word)) and os.path.isfile(word):
            raise click.UsageError(
                f"{printable(word)} is a file. To search by it, put --like first."
            )
    _check_usage(text, like, limit, wants_two_formats=null and as_json)
    from sorter.imaging import UnreadableError
    from sorter.journal.journal import Journal
    from sorter.model.words.advice import doubts_about
    from sorter.sorting.find import Finder

    config = read_config(config_path)
    with contextlib.closing(Journal(config.state, writable=False)) as journal:
        finder = Finder(config, journal)
        if not finder.has_photos():
            warn("Nothing has been filed yet, so there is nothing to search.")
            return
        for doubt in doubts_about(config, [text]).values() if text else ():
            warn(f"{text!r} {doubt}.")
        needs_indexing = finder.unindexed()
    if needs_indexing:
        _index(config)
    with contextlib.closing(journal):  # It opens again, so it sees what was indexed.
        try:
            found = finder.like(like, limit, text) if like else finder.by_words(text, limit)
        except (UnreadableError, PermissionError) as error:
            warn(f"sorter: cannot read {like}: {cause_of(error)}")
            sys.exit(SOME_FAILED)
        away = finder.away()
    _print(found, as_json=as_json, end=b"\0" if null else b"\n")
    for cause in away:
        warn(f"Some photos were not searched: {cause}.")
    if away:
        sys.exit(SOME_FAILED)
    if not found:
        cause = "" if like else " Those that were filed have been deleted, or moved elsewhere."
        warn(f"No photos found.{cause}")


def _check_usage(text: str, like: str | None, limit: int, *, wants_two_formats: bool) -> None:
    if not text and not like:
        raise click.UsageError("Give some words, as in `sorter find a red car`, or --like FILE.")
    if text and not any(map(str.isalnum, text)):
        raise click.UsageError(f"{text!r} has no words in it.")
    if limit < 1:
        raise click.BadParameter("it must be at least 1", param_hint="--limit")
    if wants_two_formats:
        raise click.UsageError("Give --json or --null, not both.")


def _index(config: "Config") -> None:
    from sorter.journal.journal import Journal
    from sorter.sorting.find import Finder

    with contextlib.ExitStack() as stack:
        journal = stack.enter_context(contextlib.closing(Journal(config.state)))
        bars = []

        def progress(done: int, total: int) -> None:
            if not done:  # Only now, since a download has a bar of its own.
                warn(f"Indexing {counted(total, 'photo')}, once. After Ctrl+C it resumes.")
                bars.append(stack.enter_context(progress_bar("Indexing")))
            elif done % _PHOTOS_A_LINE == 0 and not sys.stderr.isatty():
                warn(f"Indexed {done:,} of {total:,}")
            bars[0](done, total)

        failures = Finder(config, journal).index(progress)
    for path, cause in failures.items():
        warn(f"Skipped {path}: {cause}")


def _print(found: Iterable["Found"], *, as_json: bool, end: bytes) -> None:
    """A pipe gets a name's very bytes. On a terminal, those could be commands to it."""
    is_terminal = sys.stdout.isatty()
    for record, path, score in found:
        if as_json:
            line = json.dumps({"path": path, "label": record.label, "score": round(score, 3)})
        else:
            line = printable(path) if is_terminal else path
        sys.stdout.buffer.write(os.fsencode(line) + end)
    sys.stdout.buffer.flush()  # Here, where click takes a closed pipe in silence.
