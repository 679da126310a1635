"""Takes the weights' verdicts on to the categories, by stored embeddings alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sorter.imaging.screenshots import Origin
from sorter.model.labels import Verdict
from sorter.model.words.examples import Likenesses
from sorter.model.words.lessons import SURE, CategoryLesson
from sorter.model.words.phrases import Contest
from sorter.model.words.space import Photos, Scores
from sorter.model.words.tree import Tree, trained_label

_FOR_SCREENSHOTS: dict[str, float] = {
    Origin.SCREENSHOT: 40,
    Origin.SCREEN_SIZED: 5,
    Origin.UNTOLD: -0.8,
    Origin.CAMERA: -8,
}
"""What a file's origin adds to the margin. A screenshot of a cat looks like nothing but a cat."""


@dataclass(frozen=True)
class Categories:
    tree: Tree
    scorers: Sequence[Contest | Likenesses]
    screenshots: Sequence[str]
    """The categories whose phrase asks for screenshots."""
    lesson: CategoryLesson | None = None

    def margins(self, photos: Photos) -> Scores:
        """By the picture alone, as (photos, labels). The weights' own labels have none."""
        margins = np.full((len(photos), len(self.tree.labels)), -np.inf)
        for scorer in self.scorers:
            margins[:, [self.tree.number[name] for name in scorer.names]] = scorer.margins(photos)
        return margins

    def verdicts(
        self,
        trained: Sequence[Verdict],
        embeddings: Sequence[bytes],
        origins: Sequence[str],
        threshold: float,
    ) -> list[Verdict]:
        photos, trained = Photos.of(embeddings), list(trained)
        margins = self.margins(photos)
        for name in self.screenshots:
            margins[:, self.tree.number[name]] += [_FOR_SCREENSHOTS.get(it, 0) for it in origins]
        corrected = self.lesson.apply(photos, margins) if self.lesson else {}
        for row, label in corrected.items():
            if (top := trained_label(label, self.tree.trained)) != trained[row].label:
                trained[row] = Verdict(top, float(top == self.tree.trained[-1]), SURE)
        return self.tree.verdicts(trained, margins, threshold)
