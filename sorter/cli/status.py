"""`sorter status`, and `sorter health`, its short form for a container engine."""

import json
import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from sorter.cli.common import SOME_FAILED, config_option, json_option, read_config, say
from sorter.text import counted

_HEADINGS = {
    "failed": "failed",
    "waiting": "waiting",
    "undone": "put back by undo",
    "orphan": "without a photo to follow",
    "copied": "filed, and left as originals",
    "tagged": "tagged",
    "judged": "judged, and left in place",
    "other": "other",
}
_SHOWN = {"failed": 20, "copied": 0, "tagged": 0, "judged": 0}


def _when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"


@click.command()
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@json_option
@config_option
def status(paths: tuple[str, ...], as_json: bool, config_path: Path | None) -> None:
    """Is it running, what did it do, and why is FILE still here?"""
    from sorter.sorting.status import status as gather

    facts = gather(read_config(config_path), [os.path.abspath(path) for path in paths])
    if as_json:
        print(json.dumps(facts))
    elif paths:
        for file in facts["files"]:
            say(f"{file['path']}: {file['why']}")
    else:
        _show(facts)


@click.command(hidden=True)
def health() -> None:
    """The container's health check: exits with 0 while the daemon is filing."""
    from sorter.daemon.health import health as ask

    is_well, words = ask()
    say(words)
    if not is_well:
        sys.exit(SOME_FAILED)


def _show(facts: dict[str, Any]) -> None:
    if "pid" in facts:
        process = f"sorter {facts['command']}, process {facts['pid']}"
        say(f"Running since {_when(facts['started'])} ({process})")
    else:
        say("Running" if facts["running"] else "Not running")
    for key, heading in (("paused", "Paused"), ("reload_refused", "Reload refused")):
        if facts.get(key):
            say(f"{heading}: {facts[key]}")
    for cause in facts["disks_away"]:
        if cause != facts.get("paused"):
            say(f"Away: {cause}")
    say()
    for destination, counts in (
        facts["filed_by_destination"] or {facts["destination"]: {}}
    ).items():
        say(f"Filed in {destination}" + ("" if counts else ": nothing yet"))
        for label, number in counts.items():
            say(f"{number:9,} {label}/")
    if facts["in_place"]:
        say("Tagged, or judged and left in place")
        for label, number in facts["in_place"].items():
            say(f"{number:9,} {label}")
    for move in facts["unfinished_moves"][:3]:
        say(f"Not yet finished: {move['path']} -> {move['to']}")
    if batch := facts["last_batch"]:
        say(f"Last batch: {counted(batch['files'], 'file')}, at {_when(batch['at'])}")
    say()
    remark = "" if facts["files"] else ": nothing"
    if not facts["counts_complete"]:
        remark = " (only the first files are counted)" if facts["files"] else ": too large to count"
    say(f"Still in {', '.join(facts['incoming'])}{remark}")
    for state, heading in _HEADINGS.items():
        if files := [file for file in facts["files"] if file["state"] == state]:
            say(f"{len(files):9,} {heading}")
            for file in files[: (shown := _SHOWN.get(state, 3))]:
                say(f"{'':12}{file['path']}: {file['why']}")
            if 0 < shown < len(files):
                say(f"{'':12}and {len(files) - shown:,} more; --json lists them")
