"""How categories hang below the weights' labels, and which of them a photo ends in."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sorter.model.labels import THRESHOLD, Verdict, log_odds
from sorter.model.words.space import Scores
from sorter.text import did_you_mean, folded

if TYPE_CHECKING:  # Workers import this module.
    from sorter.config import Config

Numbers = NDArray[np.int64]


def trained_label(label: str, trained: Sequence[str]) -> str:
    """What the weights must say of a photo for it to get `label`."""
    top = label.partition("/")[0]
    return top if top in trained else trained[-1]


class Tree:
    """A category with no slash hangs below the catch-all, so it takes nothing from flowers/."""

    def __init__(self, trained: Sequence[str], config: "Config") -> None:
        """Raises ConfigError unless the categories fit the `trained` labels."""
        self.trained = tuple(trained)
        names = [category.name for category in config.categories]
        self.labels = (*trained[:-1], *names, trained[-1])
        self.number = {label: number for number, label in enumerate(self.labels)}
        self.parents = {name: name.rpartition("/")[0] or trained[-1] for name in names}
        for name in sorted(names, key=len):
            if cause := self._misfit(name):
                raise config.error("categories", f"{name!r}: {cause}")

    def _misfit(self, name: str) -> str:
        parent, _, own = name.rpartition("/")
        if same := next((it for it in self.trained if folded(it) == folded(name)), None):
            return f"the weights already file into {same}/; leave it out"
        if parent == self.trained[-1]:
            return f"{parent}/ is for photos that fit nothing; write `{own}`"
        if parent and parent not in self.labels:
            hint = did_you_mean(parent.lower(), self.labels[:-1]) or "add it as a category too"
            return f"there is no label `{parent}` to divide; {hint}"
        return ""

    def path(self, label: str) -> list[str]:
        """The categories that a photo passes to get `label`, outermost first."""
        return [*self.path(self.parents[label]), label] if label in self.parents else []

    def children(self, label: str) -> list[int]:
        return [self.number[name] for name, parent in self.parents.items() if parent == label]

    def verdicts(
        self, trained: Sequence[Verdict], margins: Scores, threshold: float
    ) -> list[Verdict]:
        """From the weights' verdicts, and the margins at THRESHOLD as (photos, labels)."""
        labels = np.array([self.number[verdict.label] for verdict in trained])
        deviations = np.array([verdict.deviation for verdict in trained])
        certainties = np.abs([verdict.margin for verdict in trained])
        catch_all = len(self.labels) - 1
        for parent in sorted(set(self.parents.values()), key=lambda it: len(self.path(it))):
            rows, children = np.flatnonzero(labels == self.number[parent]), self.children(parent)
            theirs = margins[rows][:, children]
            best = np.clip(theirs.max(axis=1) - log_odds(THRESHOLD), -13, 13)
            # Rounded first, so that the reported figure is the one that decides.
            lowest = np.round(1 / (1 + np.exp(best)), 4)
            fits = lowest <= threshold
            labels[rows[fits]] = np.array(children)[theirs.argmax(axis=1)[fits]]
            deviations[rows[fits]] = lowest[fits]
            if self.number[parent] == catch_all:
                deviations[rows[~fits]] = np.minimum(deviations[rows], lowest)[~fits]
            certainty = np.abs(best + log_odds(threshold)).round(4)
            certainties[rows] = np.minimum(certainties[rows], certainty)
        signed = np.where(labels == catch_all, -certainties, certainties)
        names = [self.labels[number] for number in labels.tolist()]
        return list(map(Verdict, names, deviations.tolist(), signed.tolist()))
