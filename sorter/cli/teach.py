"""`sorter learn` and `sorter review`."""

import sys
from pathlib import Path

import click

from sorter.cli.common import SOME_FAILED, config_option, open_journal, read_config, say, warn


@click.command()
@click.option("--reset", is_flag=True, help="Forget what was learned.")
@config_option
def learn(reset: bool, config_path: Path | None) -> None:
    """Learn from photos that you moved between label folders."""
    from sorter.sorting.learning import learn_corrections
    from sorter.training.learning import forget

    config = read_config(config_path)
    if reset:
        say("Forgot what was learned." if forget(config) else "Nothing had been learned.")
        return
    learned, changes = learn_corrections(config, open_journal(config))
    say(learned)
    for (old, new), number in changes.items():
        say(f"{number:9,} {old} -> {new}")
    if learned.new:
        say("Very similar photos will follow. About twenty corrections teach a whole kind.")
    if learned.new or learned.withdrawn:
        say("`sorter resort` applies this to the photos that are already filed.")
    for path, cause in learned.unreadable.items():
        warn(f"Skipped {path}: {cause}")
    if learned.unreadable:
        sys.exit(SOME_FAILED)


def _host_name(text: str) -> str:
    from sorter.review.addresses import name_in

    if name := name_in(text):
        return name
    raise click.BadParameter(f"{text!r} is not a name or address, such as nas.local")


@click.command()
@click.option(
    "--host",
    type=_host_name,
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Listen here; 0.0.0.0 is every address.  [default: this machine only]",
)
@click.option(
    "--allow-host",
    "names",
    type=_host_name,
    metavar="NAME",
    multiple=True,
    help="A name by which a browser may reach the page, such as nas.local. Can be repeated.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@config_option
def review(
    host: str, names: tuple[str, ...], port: int, no_browser: bool, config_path: Path | None
) -> None:
    """Open a local page to check and correct filed photos."""
    from sorter.review.addresses import listen
    from sorter.review.server import serve
    from sorter.system.container import in_container

    config = read_config(config_path)
    listener = listen(host, port, names)

    def announce(address: str) -> None:
        print(address, flush=True)
        if in_container():
            warn("Open that address to review. Each start makes a new one.")
            return
        warn("Open that address to review. It is private to this run; Ctrl+C ends it.")
        if not listener.is_loopback:
            warn("The page is not encrypted: whoever can watch this network can read and use it.")

    serve(config, listener, announce, open_browser=not no_browser)
