"""The command line. Commands import what they need when run, so that `--help` is instant."""

import atexit
import gc
import os
import sys

import click

from sorter.cli import check, classify, find, install, resort, sort, status, teach, train, undo
from sorter.cli.common import Commands
from sorter.system.stderr import under_journald


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sorter")
@click.option("-c", "--config", metavar="FILE", hidden=True)
def sorter(config: str | None) -> None:
    """Sort photos into flowers/ and noflowers/, or into categories of your own.

    Every command takes -c FILE. Without it, ~/.config/sorter/config.yaml is used if it exists.
    """


for command in (
    *(sort.run, sort.sort, find.find, resort.resort, undo.undo, status.status, check.check),
    *(status.health, classify.classify),
    *(teach.review, teach.learn, train.train, classify.evaluate, install.service),
):
    sorter.add_command(command)


def main() -> None:
    # Read when numpy loads, here and in the workers, which already fill the cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Looking for garbage among all that was imported, only to exit, is a sixth of a short run.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if under_journald():  # Any command may run in a unit, and may fail before it sets up its log.
        from sorter.system import logs

        logs.configure(as_json=False)
    sorter(prog_name="sorter")
