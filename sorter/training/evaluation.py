"""Scores verdicts against true labels."""

from collections.abc import Collection, Sequence
from typing import Any

from sorter.model.classifier import Model


def scored_labels(model: Model, truths: Collection[str]) -> dict[str, str]:
    """What each label counts as. A category that no photo is labelled with counts as its parent."""
    parents = model.categories.tree.parents if model.categories else {}

    def scored(label: str) -> str:
        return scored(parents[label]) if label in parents and label not in truths else label

    return {label: scored(label) for label in model.labels}


def score(labels: Sequence[str], truths: Sequence[str], verdicts: Sequence[str]) -> dict[str, Any]:
    """Rates with every label but the last, the catch-all, as positive. None where undefined.

    With several categories, `recall` is the mean of theirs.
    """
    confusion = {truth: dict.fromkeys(labels, 0) for truth in labels}
    for truth, verdict in zip(truths, verdicts, strict=True):
        confusion[truth][verdict] += 1
    recalls = {label: _share(row[label], sum(row.values())) for label, row in confusion.items()}
    *categories, rest = labels
    claimed = sum(row[label] for row in confusion.values() for label in categories)
    others = sum(confusion[rest].values())
    return {
        "photos": len(truths),
        "recall": _mean([recalls[label] for label in categories]),
        "false_positive_rate": _share(others - confusion[rest][rest], others),
        "precision": _share(sum(confusion[label][label] for label in categories), claimed),
        "balanced_accuracy": _mean(list(recalls.values())),
        "accuracy": _share(sum(confusion[label][label] for label in labels), len(truths)),
        "recall_by_label": recalls,
        "confusion": confusion,
    }


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return _share(sum(known), len(known))
