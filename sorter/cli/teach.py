"""`sorter learn` and `sorter review`."""

import sys
from pathlib import Path

import click

from sorter.cli.common import SOME_FAILED, config_option, read_config, say, warn


@click.command()
@click.option("--reset", is_flag=True, help="Forget what was learned.")
@config_option
def learn(reset: bool, config_path: Path | None) -> None:
    """Learn from photos that you moved between label folders."""
    from sorter.journal.journal import Journal
    from sorter.sorting.learning import learn_corrections
    from sorter.training.learning import forget

    config = read_config(config_path)
    if reset:
        say("Forgot what was learned." if forget(config) else "Nothing had been learned.")
        return
    learned, changes = learn_corrections(config, Journal(config.state))
    say(learned)
    for (old, new), number in changes.items():
        say(f"{number:9,} {old} -> {new}")
    if learned.new:
        say("Photos like these will follow from now on.")
    if learned.new or learned.withdrawn:
        say("`sorter resort` applies this to the photos that are already filed.")
    for path, cause in learned.unreadable.items():
        warn(f"Skipped {path}: {cause}")
    if learned.unreadable:
        sys.exit(SOME_FAILED)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@config_option
def review(port: int, no_browser: bool, config_path: Path | None) -> None:
    """Open a local page to check and correct filed photos."""
    from sorter.review.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        warn("Open that address to review. It is private to this run; Ctrl+C ends it.")

    serve(read_config(config_path), port, announce, open_browser=not no_browser)
