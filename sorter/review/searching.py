"""The search box and "more like this"."""

import re
from typing import NamedTuple

import yaml

from sorter.config import Config
from sorter.config.settings import Category
from sorter.journal.journal import Journal
from sorter.model.words.advice import doubts_about, is_unreadable
from sorter.review.cards import Json
from sorter.review.settings import Settings
from sorter.sorting.downloading import megabytes_to_download
from sorter.sorting.find import Finder
from sorter.text import folded

MOST_FOUND = 500
_LONGEST_NAME = 60


class _Question(NamedTuple):
    words: str
    like: int
    last_shot: int
    unindexed: int


class Searches:
    """Keeps the last answer, since the page asks again after each move, to bring its counts up."""

    def __init__(self) -> None:
        self._last: tuple[_Question, list[int]] | None = None

    def ranking(
        self, settings: Settings, journal: Journal, words: str, like: int
    ) -> tuple[list[int], Json]:
        """The best matches first, and what else there is to say. Never downloads or indexes."""
        config, finder = settings.config, Finder(settings.config, journal)
        megabytes, unindexed = megabytes_to_download(config), finder.unindexed()
        about: Json = {"megabytes": megabytes, "unindexed": unindexed}
        if megabytes:
            return [], about
        if words:
            about["doubt"] = doubts_about(config, [words]).get(words, "")
            about["config_line"] = config_line(config, settings.labels, words)
        question, last = _Question(words, like, journal.shots.last_number(), unindexed), self._last
        if not last or last[0] != question:
            if like:
                found = finder.like_shot(like, MOST_FOUND, words)
            else:
                found = finder.by_words(words, MOST_FOUND)
            self._last = last = question, [it.record.id for it in found]
        return last[1], about


def config_line(config: Config, labels: tuple[str, ...], words: str) -> str:
    """Today's `categories` with one more for these words. Empty if they cannot be a new one."""
    name = " ".join(re.findall(r"\w+", words))
    name = re.sub(r"^(an?|the) ", "", name, flags=re.IGNORECASE)[:_LONGEST_NAME].strip()
    if not name or is_unreadable(words) or folded(name) in map(folded, labels):
        return ""
    phrase = words.lstrip("./~ ")  # The config would take it for a path.
    categories = [*config.categories, Category(name=name, phrases=(phrase,))]
    entries = [_entry(category) for category in categories]
    flow = yaml.safe_dump(entries, default_flow_style=True, allow_unicode=True, width=1 << 30)
    return f"categories: {flow.strip()}"


def _entry(category: Category) -> object:
    """In the shortest form that means the same."""
    if category.examples:
        return {category.name: {"examples": str(category.examples)}}
    own_name = category.name.rpartition("/")[2]
    if category.phrases == (own_name,) and not re.search("[-_]", own_name):
        return category.name
    return {category.name: list(category.phrases)}
