"""What corrections to and from categories teach: `model/lessons.py`, in SigLIP's space."""

from collections.abc import Callable, Sequence

import numpy as np

from sorter.model.ledger import Entry
from sorter.model.lessons import TAKES_OVER, fitted_shares, kernel
from sorter.model.words.background import Background
from sorter.model.words.space import Offsets, Photos, Scores
from sorter.model.words.tree import Numbers, Tree, trained_label

_SAME_PHOTO, _RELATED_PHOTO = 0.96, 0.3
SURE = 12.0
"""A margin at which the deviation rounds to 0."""


class CategoryLesson:
    def __init__(
        self,
        tree: Tree,
        corrections: Sequence[tuple[Entry, bytes]],
        background: Background,
        background_labels: Callable[[str], Numbers],
    ) -> None:
        """`background_labels` gives where those photos end, if the weights give them one label."""
        self._tree = tree
        self._entries = [entry for entry, _ in corrections]
        self._taught = np.array([tree.number[entry.label] for entry in self._entries])
        self._labels = [tree.labels[number] for number in np.unique(self._taught)]
        self._refused: dict[str, set[str]] = {label: set() for label in self._labels}
        """By label, the categories that photos were taken out of to go there."""
        for entry in self._entries:
            self._refused[entry.label] |= set(tree.path(entry.verdict)) - set(
                tree.path(entry.label)
            )
        photos = background.centred(Photos.of([embedding for _, embedding in corrections]))
        others = background.centred(background.photos)
        self._corrections = Offsets(photos, background.centre)
        self._others = Offsets(others, background.centre)
        points, shares = np.vstack([photos, others]), []
        for label in self._labels:
            theirs = background_labels(trained_label(label, tree.trained))
            # The few flowers weigh as a label of their own, to hold one kind back from the others.
            is_apart = background.is_flower & (theirs != tree.number[label])
            groups = theirs + is_apart * len(tree.labels)
            shares.append(fitted_shares(tree.number[label], points, self._taught, groups))
        self._shares = np.stack(shares, axis=1)

    def apply(self, photos: Photos, margins: Scores) -> dict[int, str]:
        """Changes `margins`. Gives, by row, the label of each photo that was itself corrected."""
        similarity = self._corrections.cosines(photos)
        closest = similarity.max(axis=1)
        rows = np.flatnonzero(closest > _RELATED_PHOTO)
        to_others = self._others.cosines(Photos(photos.whole[rows]))
        scores = kernel(np.hstack([similarity[rows], to_others])) @ self._shares
        best = scores.max(axis=1)
        for column, label in enumerate(self._labels):
            follows = (scores.argmax(axis=1) == column) & (best >= TAKES_OVER)
            firmness = np.interp(best[follows], [TAKES_OVER, 0.6], [0.8, 4])
            for refused in (self._tree.number[name] for name in self._refused[label]):
                margins[rows[follows], refused] = np.minimum(
                    margins[rows[follows], refused], -firmness
                )
            self._lead_to(label, margins, rows[follows], firmness)

        corrected = {}
        for row in np.flatnonzero(closest > _SAME_PHOTO).tolist():
            latest = np.flatnonzero(similarity[row] > closest[row] - 1e-4)[-1]
            entry, number = self._entries[latest], self._tree.number
            corrected[row] = entry.label
            margins[row, [number[name] for name in entry.declined if name in number]] = -SURE
            self._lead_to(entry.label, margins, np.array([row]), np.array([SURE]))
        return corrected

    def _lead_to(self, label: str, margins: Scores, rows: Numbers, firmness: Scores) -> None:
        """Put each category on the way to `label` ahead of its siblings."""
        tree = self._tree
        for name in tree.path(label):
            best = margins[rows][:, tree.children(tree.parents[name])].max(axis=1)
            margins[rows, tree.number[name]] = np.maximum(best + 0.01, firmness)
