"""How values are stored in the journal, and looked up."""

import os
from collections.abc import Iterable
from typing import Any

from sorter.journal.records import Action, Route
from sorter.naming.names import parse
from sorter.naming.rules import Kind
from sorter.system.signature import Signature

Text = str | bytes
"""As it comes out of the journal."""
ROUTE = "action, layout, only, source, folder, date"


def stored(values: Iterable[object]) -> list[Any]:
    """Text that is not ASCII is stored as bytes, since file names need not be UTF-8."""
    return [os.fsencode(it) if type(it) is str and not it.isascii() else it for it in values]


def families(origin: str) -> tuple[str, str | None]:
    """What a late companion knows a file by: its key, and any second key, each after its folder."""
    folder, _, basename = origin.rpartition("/")
    name = parse(basename)
    has_second = name.second_key and name.kind is not Kind.SIDECAR
    return f"{folder}/{name.key}", f"{folder}/{name.second_key}" if has_second else None


def identity(signature: Signature) -> str:
    """What a rename keeps of a signature."""
    return f"{signature.size} {signature.mtime_ns} {signature.inode}"


def route_values(route: Route) -> tuple[str, ...]:
    """For the columns in ROUTE."""
    return route.action, route.layout, "//".join(route.only), route.source, route.folder, route.date


def route_from(
    action: Action, layout: Text, only: Text, source: Text, folder: Text, date: str
) -> Route:
    labels = tuple(text(only).split("//")) if only else ()
    return Route(action, text(layout), labels, text(source), text(folder), date)


def text(value: Text) -> str:
    return value if isinstance(value, str) else os.fsdecode(value)
