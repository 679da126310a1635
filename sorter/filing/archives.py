"""The destinations that hold filed photos."""

from collections.abc import Iterable

from sorter.filing.layout import Archive
from sorter.journal.journal import Journal


def archives_in(journal: Journal, labels: Iterable[str]) -> dict[str, Archive]:
    """By destination. Each knows today's `labels`, and any others that are in use there."""
    counts = journal.shots.counts()
    return {
        destination: Archive(destination, layouts, {*labels, *counts.get(destination, ())})
        for destination, layouts in journal.shots.layouts().items()
    }
