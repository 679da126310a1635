"""The `categories` key: each of its forms, and which names can be folders."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from sorter.config.settings import Category
from sorter.config.syntax import scalar_text
from sorter.text import did_you_mean, folded

MAX_CATEGORIES, MAX_PHRASES = 100, 20
_FORMS = "write `pets:`, `pets: [a cat, a dog]` or `oscar: {examples: ~/oscar}`"
_SLIPS = {
    r"^[\u2018-\u201f\u00ab\u00bb].*[\u2018-\u201f\u00ab\u00bb]$": "remove the curly quotes",
    r"^[-\u2013\u2014\u2022]": "start each item of a list with a plain dash and a space",
    r"[;\uff0c\uff1b\u3001]": "separate names by plain commas, as in [receipts, pets]",
    r"[^\W\d][:\uff1a]\S": "write a plain colon and a space after the name",
}
"""Each of these would make a folder with a name that nobody meant."""


class CategoryError(ValueError):
    def __init__(self, node: yaml.Node, cause: str) -> None:
        super().__init__(cause)
        self.line = node.start_mark.line + 1


def read_categories(node: yaml.Node, resolve: Callable[[str], Path]) -> tuple[Category, ...]:
    """Whether a parent exists depends on the weights, so the model checks that."""
    found: dict[str, Category] = {}
    for name_node, description in _entries(node):
        name = _text(name_node)
        try:
            _require_no_slip(name_node)
            category = _described(_folder_name(name), description, resolve)
            if earlier := found.get(folded(category.name)):
                raise ValueError(f"`{earlier.name}` is there already")
            if len(found) == MAX_CATEGORIES:
                raise ValueError(f"past the limit of {MAX_CATEGORIES} categories")
        except ValueError as error:
            raise CategoryError(name_node, f"{name!r}: {error}") from None
        found[folded(category.name)] = category
    return tuple(found.values())


def _entries(node: yaml.Node) -> Iterator[tuple[yaml.Node, yaml.Node | None]]:
    """Each name with what follows its colon. A list may mix names with and without one."""
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        if isinstance(item, yaml.MappingNode):
            yield from item.value
        elif item is node and "," in _text(item):
            raise CategoryError(item, f"put [ ] around a list, as in [{_text(item)}]")
        elif item is node and _text(item).lower() in ("no", "none", "false", "off"):
            raise CategoryError(item, "for no categories, write nothing after the colon")
        elif _text(item):
            yield item, None


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise CategoryError(node, f"expected words here; {_FORMS}")
    try:
        return scalar_text(node).strip()
    except ValueError as error:
        raise CategoryError(node, str(error)) from None


def _require_no_slip(name: yaml.Node) -> None:
    is_quoted = isinstance(name, yaml.ScalarNode) and name.style
    for slip, advice in _SLIPS.items():
        if not is_quoted and re.search(slip, name.value):
            raise ValueError(f'{advice} (or, if that is really its name, put plain " around it)')


def _folder_name(text: str) -> str:
    text = text.replace("\u00a0", " ")
    folders = [folder.strip() for folder in text.removesuffix("/").split("/")]
    if text.startswith(("/", "~")) or ".." in folders:
        raise ValueError("a leading / or ~, or a .., would leave the destination")
    if "\\" in text:
        raise ValueError("folders are separated by /, not by a backslash")
    if not all(folders):
        raise ValueError("a folder needs a name")
    if any(folder.startswith(".") or not folder.isprintable() for folder in folders):
        raise ValueError("a folder's name cannot start with a dot, or hold a control character")
    if any(len(folder.encode()) > 255 for folder in folders):
        raise ValueError("past the limit of 255 bytes for a folder's name")
    return os.fsdecode("/".join(folders).encode())  # Names on disk are UTF-8, whatever the locale.


def _described(name: str, node: yaml.Node | None, resolve: Callable[[str], Path]) -> Category:
    if isinstance(node, yaml.MappingNode) and node.value:
        return Category(name=name, examples=resolve(_examples_folder(node)))
    items = [] if node is None else [node] if isinstance(node, yaml.ScalarNode) else node.value
    phrases = tuple(dict.fromkeys(filter(None, map(_text, items))))
    if len(phrases) > MAX_PHRASES:
        raise ValueError(f"past the limit of {MAX_PHRASES} phrases for a category")
    for phrase in phrases:
        if phrase.startswith(("/", "~/", "./", "../")):
            raise ValueError(f"for a folder of photos, write {{examples: {phrase}}}")
    own_name = os.fsencode(name).decode().rpartition("/")[2]
    return Category(name=name, phrases=phrases or (re.sub(r"[-_]+", " ", own_name),))


def _examples_folder(node: yaml.MappingNode) -> str:
    for key in (_text(key) for key, _ in node.value):
        if key.lower().startswith("examples:"):
            raise ValueError("write a space after `examples:`")
        if key.lower() != "examples":
            hint = did_you_mean(key, ["examples"]) or f"{_FORMS}; a subfolder is `flowers/roses:`"
            raise ValueError(f"unknown key `{key}`; {hint}")
    folder = node.value[0][1]
    if len(node.value) > 1 or not isinstance(folder, yaml.ScalarNode) or not _text(folder):
        raise ValueError("`examples` takes one folder")
    if "\0" in folder.value:
        raise ValueError("a path cannot hold a NUL character")
    return os.fsdecode(_text(folder).encode())
