"""`sorter run` and `sorter sort`."""

import math
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sorter.cli.classify import weights_option
from sorter.cli.common import (
    FOLDER,
    SOME_FAILED,
    UserPath,
    config_option,
    dry_run_option,
    progress_bar,
    read_config,
    say,
    warn,
    weights_path,
)
from sorter.cli.plans import show_plan
from sorter.text import counted, plural, printable

if TYPE_CHECKING:
    from sorter.config import Config
    from sorter.sorting.left import Left
    from sorter.sorting.report import Report

_DONE = {
    "move": "moved",
    "copy": "copied; originals stay in place",
    "link": "linked, or copied where a link is impossible; originals stay in place",
    "symlink": "symlinked; originals stay in place",
    "tag": "given a keyword; the photos themselves are unchanged",
}
_MOST_NAMED = 10

log_option = click.option("--log-json", is_flag=True, help="Log a line of JSON for each photo.")


@click.command()
@config_option
@log_option
def run(config_path: Path | None, log_json: bool) -> None:
    """Watch the incoming folders, and file what lands there.

    With no action in the config, files are moved, but those in a synced or catalogued folder are
    copied. Ctrl+C stops it.
    """
    from sorter.daemon.daemon import Daemon
    from sorter.system import logs

    logs.configure(as_json=log_json)
    Daemon(config_path).run()


def _say_what_became_of_originals(report: "Report", mood: str) -> None:
    for action, number in report.actions.items():
        verb = mood or ("was" if number == 1 else "were")
        noun = "sidecar" if action == "tag" else "file"
        say(f"{counted(number, noun)} {verb} {_DONE[action]}.")
    for keeper in sorted(report.keepers):
        say(f"Why copies: {keeper}.")


def _with_options(config: "Config", options: dict[str, Any]) -> "Config":
    """The config, with what the command line says in place of its own values."""
    from sorter.config.template import checked_template

    given = {key: value for key, value in options.items() if value not in (None, ())}
    if "layout" in given:
        try:
            given["layout"] = checked_template(given["layout"])
        except ValueError as error:
            raise click.BadParameter(printable(error), param_hint="--layout") from None
    if math.isnan(given.get("threshold", 0)):
        raise click.BadParameter("it is not a number", param_hint="--threshold")
    lines = {key: line for key, line in config.lines.items() if key not in given}
    names = {key: "--to" if key == "destination" else f"--{key}" for key in given}
    return config.model_copy(update=given | {"lines": lines, "options": names})


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=FOLDER)
@click.option("--to", type=UserPath(file_okay=False), metavar="DIR", help="The destination.")
@click.option(
    "--action",
    type=click.Choice(list(_DONE), case_sensitive=False),
    help="How to file. All but move leave the originals in place.",
)
@click.option("--only", metavar="LABEL", multiple=True, help="File only this label. Repeatable.")
@click.option("--layout", metavar="TEMPLATE", help="Folders, such as '{label}/{year}/{month}'.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="The largest deviation that still matches. Lower is stricter.",
)
@weights_option
@click.option("--again", is_flag=True, help="Also file the originals that were filed before.")
@dry_run_option
@click.option("-v", "--verbose", is_flag=True, help="Log each photo, and name all that is left.")
@config_option
@log_option
def sort(
    folders: tuple[str, ...],
    to: str | None,
    weights: str | None,
    again: bool,
    dry_run: bool,
    verbose: bool,
    config_path: Path | None,
    log_json: bool,
    **options: Any,
) -> None:
    """File what is in DIR, or in the incoming folders, then exit.

    The options overrule the config's keys of the same names. With no action in either, files are
    moved, but those in a synced or catalogued folder (Syncthing, Dropbox, digiKam and the like)
    are copied. With a DIR, this works while the daemon runs.
    """
    from sorter.sorting.batch import Request, preview_batch, sort_batch
    from sorter.sorting.report import Report
    from sorter.system import logs

    began = time.monotonic()
    logs.configure(as_json=log_json, quiet=not (verbose or log_json))
    options["destination"] = Path(to).absolute() if to else None
    options["weights"] = weights_path(weights)
    config = _with_options(read_config(config_path), options)
    for folder in () if folders else config.incoming:
        if not os.path.exists(folder):
            way_out = "create it, or name a folder: `sorter sort DIR`"
            raise config.error("incoming", f"{folder} does not exist; {way_out}")
    if config.action == "tag" and (to or options["layout"]):
        warn("The action is `tag`, which fills no folders. For --to or --layout, give --action.")

    request = Request(config, again, tuple(Path(it).absolute() for it in folders))
    report = Report(show_plan) if dry_run else Report()
    batch = preview_batch if dry_run else sort_batch
    with progress_bar("Sorting", wanted=not (dry_run and sys.stdout.isatty())) as progress:
        left = batch(request, report, progress)

    say(f"{_headline(config, report, dry_run)} ({time.monotonic() - began:.1f} s)")
    _say_counts(report, left, again, most_named=None if verbose else _MOST_NAMED)
    _say_what_became_of_originals(report, "would be" if dry_run else "")
    if report.failures or left.unreadable_folders:
        sys.exit(SOME_FAILED)


def _headline(config: "Config", report: "Report", dry_run: bool) -> str:
    photos = counted(report.photos.total(), "photo")
    if config.action == "tag":
        return f"{'Would tag' if dry_run else 'Tagged'} {photos}"
    if report.companions:
        photos += f" and {counted(report.companions, 'companion')}"
    return f"{'Would file' if dry_run else 'Filed'} {photos} into {config.destination}"


def _say_counts(report: "Report", left: "Left", again: bool, most_named: int | None) -> None:
    slash = "" if "tag" in report.actions else "/"
    before = "filed before or judged, counting companions, and left alone"
    if not again:
        before += " (see --again)"
    for number, what in (
        *((number, f"{label}{slash}") for label, number in sorted(report.photos.items())),
        (report.duplicates, "of these already there, so no second copy"),
        *((number, f"{label}, left in place") for label, number in sorted(report.stayed.items())),
        (report.updated, "filed before, and brought up to date"),
        (report.pruned, f"dead {plural(report.pruned, 'symlink')} removed"),
        (left.filed_before, before),
        (report.failures, "failed, and left in place"),
        (left.unreadable_folders, f"{plural(left.unreadable_folders, 'folder')} could not be read"),
    ):
        if number:
            say(f"{number:9,} {what}")
    for causes, noun, fate in (
        (left.orphans, "companion", " without a photo, left in place"),
        (left.others, "other file", ", left in place"),
        (left.skipped_folders, "folder", " skipped"),
    ):
        if causes:
            say(f"{len(causes):9,} {plural(len(causes), noun)}{fate}")
        for path in (named := sorted(causes)[:most_named]):
            say(f"{'':12}{path}: {causes[path]}")
        if len(named) < len(causes):
            say(f"{'':12}and {len(causes) - len(named):,} more; -v names them")
