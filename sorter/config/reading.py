"""The YAML config: reading it as people type it, and saying exactly what is wrong."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from sorter.config.categories import CategoryError, read_categories
from sorter.config.settings import KEYS, Config, error_at, user_config_path
from sorter.config.template import checked_template
from sorter.shipped import SHIPPED, SHIPPED_WEIGHTS
from sorter.system.paths import understood
from sorter.text import did_you_mean

DEFAULTS = SHIPPED / "config" / "sorter.yaml"
_MAX_BYTES = 1 << 20
_PATH_KEYS = ("incoming", "destination", "state", "pretrained")
_LIST_KEYS = ("incoming", "only", "exclude")
_NEEDS_QUOTES = 'put quotes around it, as in `layout: "{label}/{year}"`'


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
        if re.fullmatch(r"\d*,\d+", str(given)):
            cause += f" (write {given.replace(',', '.')}, with a point for the comma)"
        raise error_at(file, lines.get(key), key, cause) from None


def _compose(file: Path) -> yaml.Node | None:
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise error_at(file, None, "", "past the limit of 1 MiB for a config")
        # Nodes, not values: they keep line numbers, and a folder named 2024 or `no` stays text.
        node: yaml.Node | None = yaml.compose(data, yaml.SafeLoader)
    except OSError as error:
        raise error_at(file, None, "", f"cannot read it: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        cause = f"not valid YAML: {error.problem}"
        line = error.problem_mark.line + 1 if error.problem_mark else None
        snippet = (error.problem_mark and error.problem_mark.get_snippet()) or ""
        if "'\\t'" in cause:
            cause = "YAML does not allow a tab here; use spaces"
        elif "alias" in f"{error.context} {cause}" or "tag" in cause:
            cause += '; put quotes around a pattern that starts with * or !, as in "*.gif"'
        elif "{" in snippet and "block end" in cause:
            cause += f"; if this is a layout, {_NEEDS_QUOTES}"
        elif "expected ':'" in cause:
            cause += "; is there a plain space after each key's colon?"
        elif "escape" in cause:
            cause += "; a path needs no backslashes, and its folders are separated by /"
        elif "'%'" in cause:
            cause += "; for a variable such as %USERPROFILE%, write ~/ or $NAME"
        elif "but got '{'" in cause:
            cause += "; inside [ ], put quotes around a path with ${NAME}"
        raise error_at(file, line, "", cause) from None
    except (yaml.YAMLError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise error_at(file, None, "", f"not YAML text in UTF-8 ({cause})") from None
    return node


def _read(file: Path, variables: dict[str, str]) -> tuple[dict[str, Any], dict[str, int]]:
    """The values that a file sets, and their lines. Adds to `variables` those that it uses."""
    root = _compose(file)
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
                hint = did_you_mean(key, KEYS) or f"the keys are {', '.join(KEYS)}"
                raise ValueError(f"unknown key; {hint}")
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
        except CategoryError as error:
            raise error_at(file, error.line, key, error) from None
        except ValueError as error:
            raise error_at(file, line, key, error) from None
        if items := [item for item in items if item]:
            values[key] = items if key in _LIST_KEYS else items[0]
    return values, {key: lines[key] for key in values}


def _value(key: str, node: yaml.Node, base: Path, variables: dict[str, str]) -> Path | str | None:
    if key == "layout" and isinstance(node, yaml.MappingNode):
        raise ValueError(_NEEDS_QUOTES)
    if key == "exclude" and node.tag.startswith("!"):
        raise ValueError('put quotes around a pattern that starts with !, as in "!keep/"')
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError("expected a single value (put quotes around a path with `: ` or `[`)")
    is_quoted_path = node.style in ("'", '"') and key in _PATH_KEYS
    text: str = node.value if is_quoted_path else node.value.strip()
    if text == "~" and not node.style and key in ("incoming", "destination"):
        raise ValueError("a bare ~ means nothing in YAML; write ~/ for your home folder")
    if node.tag.endswith(":null") or not text:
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
