"""What all commands share: the config option, exit statuses, and ways to speak."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

import click

from sorter.model.errors import ModelError
from sorter.system.errors import StateError, describe
from sorter.system.stderr import Lines
from sorter.text import printable

if TYPE_CHECKING:
    from sorter.config import Config
    from sorter.journal.journal import Journal

SOME_FAILED, BAD_CONFIG = 1, 78


class UserPath(click.Path):
    """A path that is read like those in the config, even where the shell left it alone."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from sorter.system.paths import understood

        try:
            path = understood(os.fspath(value), Path())
        except ValueError as error:
            self.fail(printable(error), param, ctx)
        return super().convert(path, param, ctx)


FOLDER = UserPath(exists=True, file_okay=False)


def _config_path(context: click.Context, _: click.Parameter, value: str | None) -> Path | None:
    value = value or context.find_root().params.get("config")  # `sorter -c FILE run` too.
    return Path(os.path.expanduser(value)).absolute() if value else None


config_option = click.option(
    "-c",
    "--config",
    "config_path",
    metavar="FILE",
    callback=_config_path,
    help="Use this config, not ~/.config/sorter/config.yaml.",
)
dry_run_option = click.option(
    "-n", "--dry-run", is_flag=True, help="Print the plan, and change nothing."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def read_config(path: Path | None) -> "Config":
    from sorter.config import load_config

    return load_config(path)


def open_journal(config: "Config", *, writable: bool = True) -> "Journal":
    """It is closed when the command ends, which folds SQLite's log into the one file."""
    from sorter.journal.journal import Journal

    journal = Journal(config.state, writable=writable)
    click.get_current_context().call_on_close(journal.close)
    return journal


def weights_path(text: str | None) -> Path | None:
    from sorter.config import resolve_weights

    try:
        return resolve_weights(text, Path()) if text else None
    except ValueError as error:
        raise ModelError(str(error)) from None


def say(line: object = "") -> None:
    print(printable(line))


def warn(line: object) -> None:
    print(printable(line), file=sys.stderr)


def complain(error: Exception) -> None:
    """Print what went wrong, and then each way out on a line of its own."""
    message = describe(error)
    first, *ways_out = message.split("\n  - ")
    tell: Callable[[str], object] = warn
    if isinstance(sys.stderr, Lines):  # Printed, it would enter the log as a mere warning.
        from sorter.system.logs import log

        tell = log.error
    tell(f"sorter: {first}")
    for way in ways_out:
        tell(f"  - {way}")


def cause_of(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


class Commands(click.Group):
    """Turns the program's errors into a sentence and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from sorter.config import ConfigError

            if not isinstance(error, ConfigError | ModelError | StateError | OSError):
                raise
            complain(error)
            sys.exit(BAD_CONFIG if isinstance(error, ConfigError | ModelError) else SOME_FAILED)


@contextlib.contextmanager
def progress_bar(title: str, *, wanted: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). The bar is drawn only on a terminal."""
    if not wanted or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm
    from tqdm.contrib import DummyTqdmFile

    bar = tqdm(desc=title, unit="", leave=False, dynamic_ncols=True, miniters=0, smoothing=0.05)

    def show(done: int, total: int) -> None:
        bar.total = total or None
        bar.update(done - bar.n)

    # What is printed meanwhile goes above the bar.
    with bar, contextlib.redirect_stderr(cast(TextIO, DummyTqdmFile(sys.stderr))):
        yield show
