"""The config's `only` and `exclude`, as people type them."""

import os
from collections.abc import Sequence
from pathlib import Path

from sorter.config import Config
from sorter.intake.exclusions import Exclusions
from sorter.intake.incoming import innermost
from sorter.text import did_you_mean


def chosen_labels(config: Config, labels: Sequence[str]) -> tuple[str, ...]:
    """The labels that `only` names, as the model spells them."""
    spelt = {label.casefold(): label for label in labels}
    chosen = set()
    for given in (part for text in config.only for part in _names_in(text, spelt)):
        if labels and given.casefold() not in spelt:
            hint = did_you_mean(given.casefold(), labels) or f"the labels are {', '.join(labels)}"
            raise config.error("only", f"there is no label {given!r}; {hint}")
        chosen.add(spelt.get(given.casefold(), given))
    return tuple(sorted(chosen))


def _names_in(text: str, spelt: dict[str, str]) -> list[str]:
    """People write `flowers, pets` without brackets, and a folder's name with its slash."""
    parts = [text] if text.casefold() in spelt else text.split(",")
    return [part.strip().strip("/") for part in parts if part.strip()]


def exclusions_of(config: Config, usual: Sequence[Path] = ()) -> Exclusions:
    """`usual` has more incoming folders, from which a pattern may give a whole path."""
    roots = {
        it for root in (*config.incoming, *usual) for it in (str(root), os.path.realpath(root))
    }
    lines = [line for text in config.exclude for line in text.splitlines()]
    try:
        return Exclusions([_pattern(line, roots) for line in lines])
    except ValueError as error:
        raise config.error("exclude", error) from None


def _pattern(text: str, roots: set[str]) -> str:
    """A pattern may also be a whole path into one of the `roots`."""
    negation, path = ("!", text[1:]) if text.startswith("!") else ("", text)
    path = os.path.expanduser(path) if path.startswith("~/") else path
    if root := innermost(path, roots):
        path = path[len(root.rstrip("/")) :]  # Patterns start at the incoming folder.
    return negation + (path[1:] if path.startswith("./") else path)
