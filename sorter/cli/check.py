"""`sorter check`."""

import contextlib
import sys
from pathlib import Path

import click

from sorter.cli.common import (
    BAD_CONFIG,
    SOME_FAILED,
    complain,
    config_option,
    open_journal,
    read_config,
    say,
)

_MAX_SHOWN = 20
_UNCHECKED = {"only": (), "exclude": ()}
"""Left out after a mistake, so that the folders can still be checked."""


@click.command()
@click.option("--forget-mounts", is_flag=True, help="Stop waiting for disks that are gone.")
@config_option
def check(forget_mounts: bool, config_path: Path | None) -> None:
    """Find what would stop or surprise a run.

    Checks the config, the weights and the folders, and downloads any model that is needed.
    """
    from sorter.config import ConfigError
    from sorter.model.errors import ModelError
    from sorter.sorting.check import forecast, open_for_checking, problems
    from sorter.sorting.model import current_model
    from sorter.sorting.places import Places, require_usable

    config = read_config(config_path)
    if forget_mounts:
        with contextlib.closing(open_journal(config)) as journal:
            journal.disks().forget_all()
    found: list[Exception] = []
    labels: tuple[str, ...] = ()
    try:
        labels = current_model(config, writable=False).labels
        require_usable(config, labels)
    except (ConfigError, ModelError) as error:
        found.append(error)
    journal, damage = open_for_checking(config)
    places = Places(config if not found else config.model_copy(update=_UNCHECKED), labels, journal)
    found += problems(config, places, journal)
    for problem in {str(problem): problem for problem in found}.values():
        complain(problem)
    if found:
        sys.exit(BAD_CONFIG)

    say(f"config       {config.file or 'none, so the defaults'}")
    for folder in config.incoming:
        remark = "" if folder.exists() else " (not there yet; `sorter run` creates it)"
        say(f"incoming     {folder}{remark}")
    if places.uses_destination:
        say(f"destination  {config.destination}")
        say(f"layout       {config.layout}")
    say(f"labels       {', '.join(labels)}")
    say(f"weights      {config.weights}")
    say(f"threshold    {config.threshold:g}")
    actions = " or ".join(dict.fromkeys(map(places.actions.out_of, places.incoming.roots)))
    say(f"action       {actions}, after {config.settle_seconds:g} s of quiet")
    for key, values in (("only", places.only), ("exclude", config.exclude)):
        if values:
            say(f"{key:13}{', '.join(values)}")
    say(f"state        {config.state}")
    ahead = forecast(config, places, journal)
    for surprise in (*damage, *sorted(ahead.surprises)):
        say(surprise)
    if not ahead.obstacles:
        say("All is in order.")
        return
    say("These would be left in place:")
    for path, cause in list(ahead.obstacles.items())[:_MAX_SHOWN]:
        say(f"  {path}: {cause}")
    if len(ahead.obstacles) > _MAX_SHOWN:
        say(f"  and {len(ahead.obstacles) - _MAX_SHOWN:,} more")
    sys.exit(SOME_FAILED)
