"""The YAML config: reading it as people type it, and saying exactly what is wrong."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from sorter.config.categories import CategoryError, read_categories
from sorter.config.patterns import checked_patterns
from sorter.config.settings import KEYS, Config, error_at, user_config_path
from sorter.config.syntax import LAYOUT_NEEDS_QUOTES, compose, scalar_text
from sorter.config.template import checked_template
from sorter.shipped import SHIPPED, SHIPPED_WEIGHTS
from sorter.system.paths import understood
from sorter.text import did_you_mean

DEFAULTS = SHIPPED / "config" / "sorter.yaml"
_PATH_KEYS = ("incoming", "destination", "state", "pretrained")
_LIST_KEYS = ("incoming", "only", "exclude")


def resolve_path(text: str, base: Path, variables: dict[str, str] | None = None) -> Path:
    """Raises ValueError if `text` names no place on this machine."""
    text = re.sub(r"^\$(HOME|\{HOME\})(?=/|$)", "~", text)
    return Path(os.path.abspath(base / understood(text, base, variables)))


def resolve_weights(text: str, base: Path, variables: dict[str, str] | None = None) -> Path:
    return SHIPPED_WEIGHTS.get(text.lower()) or resolve_path(text, base, variables)


def load_config(path: Path | None = None) -> Config:
    """The file at `path`, or else the user's if there is one, over the shipped defaults."""
    if path is None and os.path.lexists(user_config_path()):
        path = user_config_path()
    file = Path(os.path.abspath(os.path.expanduser(path))) if path else None
    variables: dict[str, str] = {}
    values, lines = _read(file, variables) if file else ({}, {})
    try:
        return Config(
            **_read(DEFAULTS, {})[0] | values, file=file, lines=lines, variables=variables
        )
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        key, given = str(problem["loc"][0]), problem["input"]
        cause = f"{problem['msg'].removeprefix('Input ').partition(', unable')[0]}, not {given!r}"
        if key == "action" and not given.isascii():
            cause += " (type it in plain letters, with no curly quotes)"
        if re.fullmatch(r"\d*,\d+", str(given)):
            cause += f" (write {given.replace(',', '.')}, with a point for the comma)"
        raise error_at(file, lines.get(key), key, cause) from None


def reload_config(running: Config) -> Config:
    """The config as it stands now, for a program that has been running on an earlier one."""
    config = load_config(running.file)
    # A save that has only truncated the file must not switch to the default folders.
    if running.lines and not config.lines:
        raise config.error("", "it sets nothing; restart sorter to run on the defaults")
    if config.state != running.state:
        raise config.error("state", "changing it takes a restart")
    return config


def _read(file: Path, variables: dict[str, str]) -> tuple[dict[str, Any], dict[str, int]]:
    """The values that a file sets, and their lines. Adds to `variables` those that it uses."""
    root = compose(file)
    if root is None or root.tag.endswith(":null"):
        return {}, {}
    if not isinstance(root, yaml.MappingNode):
        cause = "expected lines of `key: value`, with a space after the colon"
        raise error_at(file, root.start_mark.line + 1, "", cause)
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for name, node in root.value:
        key, line = str(name.value).strip().lower().replace("-", "_"), name.start_mark.line + 1
        try:
            if key not in KEYS:
                raise ValueError(f"unknown key; {_hint_for(key, lines)}")
            if key in lines:
                raise ValueError(f"duplicate key, already set on line {lines[key]}")
            lines[key] = line
            if key == "categories":
                resolve = partial(resolve_path, base=file.parent, variables=variables)
                if categories := read_categories(node, resolve):
                    values[key] = categories
                continue
            many = key in _LIST_KEYS and isinstance(node, yaml.SequenceNode)
            nodes = node.value if many else [node]
            items = [_value(key, item, file.parent, variables) for item in nodes]
            if key == "exclude":
                is_alone = not many and not node.style
                items = [checked_patterns(str(it), is_alone=is_alone) for it in items if it]
        except CategoryError as error:
            raise error_at(file, error.line, key, error) from None
        except ValueError as error:
            raise error_at(file, line, key, error) from None
        if items := [item for item in items if item]:
            values[key] = items if key in _LIST_KEYS else items[0]
    return values, {key: lines[key] for key in values}


def _hint_for(unknown_key: str, earlier_keys: Iterable[str]) -> str:
    if close := did_you_mean(unknown_key, KEYS):
        return close
    may_be_category = list(earlier_keys)[-1:] == ["categories"]
    keys = f"the keys are {', '.join(KEYS)}"
    return f"indent it if it is a category; {keys}" if may_be_category else keys


def _value(key: str, node: yaml.Node, base: Path, variables: dict[str, str]) -> Path | str | None:
    if key == "layout" and isinstance(node, yaml.MappingNode):
        raise ValueError(LAYOUT_NEEDS_QUOTES)
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError("expected a single value (put quotes around a path with `: ` or `[`)")
    is_quoted_path = node.style in ("'", '"') and key in _PATH_KEYS
    text = scalar_text(node) if is_quoted_path else scalar_text(node).strip()
    if node.value == "~" and not node.style and key in ("incoming", "destination"):
        raise ValueError("a bare ~ means nothing in YAML; write ~/ for your home folder")
    if not text:
        return None
    if "\0" in text:
        raise ValueError("a path cannot hold a NUL character")
    text = os.fsdecode(text.encode())  # Names on disk are UTF-8, whatever the locale.
    if key == "weights":
        return resolve_weights(text, base, variables)
    if key == "layout":
        return checked_template(text)
    if key in _PATH_KEYS:
        return resolve_path(text, base, variables)
    return text if key in _LIST_KEYS else text.lower()
