"""Which photos a view of the page shows, in which order, and how many each filter would leave."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sorter.journal.browsing import DateKind, Outline, Period
from sorter.journal.journal import Journal
from sorter.review.cards import Json
from sorter.text import printable

MOST_LISTED = 50_000
"""Browsers cannot scroll through a much taller grid."""
_BINS = 50
_MOST_SUGGESTED = 50

Id = Annotated[int, Field(ge=0, lt=1 << 62)]
_Day = Annotated[str, Field(pattern=r"^(\d{4}-\d\d-\d\d)?$")]


class View(BaseModel):
    """What the page's address says. Whatever is empty does not filter."""

    show: Literal["doubtful", "checked", "all"] = "doubtful"
    label: str = ""
    folder: str = ""
    dates: DateKind = "taken"
    since: _Day = ""
    until: _Day = ""
    words: Annotated[str, Field(max_length=500)] = ""
    like: Id = 0
    preview: bool = False
    """Only the photos that a re-sort would change."""


def candidates(journal: Journal, view: View, ranking: Sequence[int] | None) -> list[Outline]:
    """The photos of the view's period and folder: those in `ranking`, or all by their doubt."""
    photos = journal.browsing.most_doubtful(Period(view.dates, view.since, view.until))
    if ranking is not None:
        places = {number: place for place, number in enumerate(ranking)}
        photos = sorted((it for it in photos if it.id in places), key=lambda it: places[it.id])
    if view.folder:
        folders = _folders_meant(journal, view.folder)
        photos = [it for it in photos if it.folder in folders]
    return photos


def listing(photos: list[Outline], view: View) -> Json:
    """Each filter's counts heed the other filters, so a count is what a click on it gives."""
    labelled = [it for it in photos if it.label == view.label] if view.label else photos
    checked = sum(it.is_corrected for it in labelled)
    if view.show != "all":
        wants_checked = view.show == "checked"
        photos = [it for it in photos if it.is_corrected == wants_checked]
    ids = [it.id for it in photos if view.label in ("", it.label)]
    return {
        "ids": ids[:MOST_LISTED],
        "matches": len(ids),
        "shows": {"doubtful": len(labelled) - checked, "checked": checked, "all": len(labelled)},
        "counts": list(Counter(it.label for it in photos).items()),
        "spread": _spread(labelled),
    }


def _spread(photos: list[Outline]) -> list[tuple[str, list[int]]]:
    """For each label, a histogram of deviations from 0 to 1."""
    histograms: dict[str, list[int]] = {}
    for (label, index), number in Counter(
        (it.label, int(it.deviation * _BINS)) for it in photos
    ).items():
        histograms.setdefault(label, [0] * _BINS)[min(index, _BINS - 1)] += number
    return list(histograms.items())


def _folders_meant(journal: Journal, typed: str) -> set[str]:
    """A folder's whole path means it and those below. Other text means any path that holds it."""
    typed = typed.strip("/").casefold()
    names = {it: printable(it).casefold() for it in journal.browsing.folders()}
    below = {it for it, name in names.items() if f"{name}/".startswith(f"{typed}/")}
    return below or {it for it, name in names.items() if typed in name}


def suggested_folders(journal: Journal, typed: str) -> list[str]:
    """Folders that hold the text, the outermost first."""
    paths = set()
    for folder in map(printable, journal.browsing.folders()):
        while folder:
            paths.add(folder)
            folder = folder.rpartition("/")[0]
    fitting = [path for path in paths if typed.casefold() in path.casefold()]
    return sorted(fitting, key=lambda path: (path.count("/"), path))[:_MOST_SUGGESTED]
