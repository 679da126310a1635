"""The only place that makes a path in the destination, or reads a label from one."""

import functools
import os
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sorter.config.template import DATE_FIELDS, FIELD
from sorter.journal.records import FiledShot, Route

UNDATED = "undated"
_LABEL = "{label}"
_DATE_FIELD = rf"\{{(?:{'|'.join(DATE_FIELDS)})\}}"
_DATE_SPAN = re.compile(f"{_DATE_FIELD}(?:[^{{]*{_DATE_FIELD})*")
_PATTERNS = {"year": r"\d{4}", "month": r"\d\d", "day": r"\d\d", "source": "[^/]*", "folder": ".*"}


@functools.cache
def _undated(template: str) -> str:
    """The template for a shot without a date: one `undated` stands for all the date's folders."""
    folders: list[str] = []
    has_undated = False
    for folder in template.split("/"):
        without_date = _DATE_SPAN.sub(UNDATED, folder)
        if without_date == folder or FIELD.search(without_date):
            folders.append(without_date)
        elif not has_undated:
            folders.append(UNDATED)
        has_undated |= without_date != folder
    return "/".join(folders)


def folder_for(destination: str, label: str, route: Route) -> str:
    date = route.date
    path = (route.layout if date else _undated(route.layout)).format(
        label=label,
        folder=route.folder,
        source=route.source,
        year=date[:4],
        month=date[5:7],
        day=date[8:],
    )
    return _within(destination, path)


@functools.lru_cache(4096)
def _within(destination: str, path: str) -> str:
    # An empty or hidden incoming folder's name must not make an empty or hidden one here.
    return os.path.join(destination, *filter(None, (it.lstrip(".") for it in path.split("/"))))


def _pattern_of(folder: str) -> str:
    """For one of a template's folders, with its slash."""
    parts = FIELD.split(folder)
    parts[0::2] = map(re.escape, parts[0::2])
    parts[1::2] = (_PATTERNS[field] for field in parts[1::2])
    may_be_empty = folder in ("{folder}", "{source}")
    return f"(?:{''.join(parts)}/){'?' * may_be_empty}"


@functools.cache
def _above_label(template: str) -> re.Pattern[str]:
    forms = (it.partition(_LABEL)[0].split("/")[:-1] for it in (template, _undated(template)))
    return re.compile("|".join("".join(map(_pattern_of, form)) for form in forms), re.DOTALL)


class Place(NamedTuple):
    """A path in the destination, cut around its label. `above` ends with a slash."""

    above: str
    label: str
    below: str

    def under(self, label: str) -> str:
        return f"{self.above}{label}/{self.below}"


def is_label_folder(record: FiledShot) -> bool:
    """Whether a filed photo stands right in its label's folder, and not below it."""
    place = Archive(record.destination, [record.route.layout], [record.label]).place_of(
        record.photo.path
    )
    return place is not None and "/" not in place.below


class Archive:
    """A destination, read by the layouts that have been used there."""

    def __init__(self, destination: str, layouts: Iterable[str], labels: Collection[str]) -> None:
        self.destination, self._top = destination, destination.rstrip("/") + "/"
        self.layouts = list(dict.fromkeys(layouts))
        self.labels = sorted(set(labels), key=len, reverse=True)  # flowers/roses before flowers.

    def place_of(self, path: str, layout: str = "") -> Place | None:
        """None unless the path is under a label. `layout` is the one to try first."""
        if not path.startswith(self._top):
            return None
        for template in (layout, *self.layouts) if layout else self.layouts:
            if place := self._place_by(template, path):
                return place
        return None

    def _place_by(self, template: str, path: str) -> Place | None:
        starts = [len(self._top)]
        if not template.startswith(_LABEL):
            starts += (at + 1 for at in range(len(self._top), len(path)) if path[at] == "/")
        # A mirrored subfolder may itself be called flowers. The label is the one beside it.
        if "{folder}" in template.partition(_LABEL)[0]:
            starts.reverse()
        for start in starts:
            for label in self.labels:
                is_there = path.startswith(f"{label}/", start)
                if is_there and _above_label(template).fullmatch(path, len(self._top), start):
                    return Place(path[:start], label, path[start + len(label) + 1 :])
        return None

    def holds(self, folder: str) -> bool:
        """Whether a folder is a label's, or lies in one."""
        return self.place_of(folder + "/") is not None

    def fixed_folders(self, labels: Iterable[str]) -> list[str]:
        """The labels' folders, where a layout gives each just one."""
        tops = [template.partition(_LABEL)[0] for template in self.layouts[:1]]
        return [f"{self._top}{top}{it}" for top in tops if not FIELD.search(top) for it in labels]

    def tops(self) -> list[str]:
        """Folders below which all filed photos stand."""
        if all(template.startswith(_LABEL) for template in self.layouts):
            return sorted({self._top + label.partition("/")[0] for label in self.labels})
        return [self.destination]
