"""Reads labelled photos on the workers, and hands them to a training recipe."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sorter.config import Config, cache_folder
from sorter.model.errors import ModelError
from sorter.model.features import FeatureExtractor
from sorter.model.labels import Labels
from sorter.model.ledger import CATCH_ALL_NAMES
from sorter.model.loading import prepared_sights
from sorter.model.patches import HueNetwork
from sorter.model.weights import Weights
from sorter.training import examples, folds
from sorter.training.article import train_article
from sorter.training.recipes import Recipe, first_stages
from sorter.training.second_stage import MIN_PHOTOS, Examples, Progress, train
from sorter.workers.pool import Workers
from sorter.workers.process import Task


class UnlearnableError(Exception):
    """The labelled photos cannot be trained on. The message says why."""


class Trainer:
    def __init__(
        self,
        config: Config,
        photos: dict[str, list[str]],
        catch_all: str | None,
        seed: int,
        stage: Callable[[str], AbstractContextManager[Progress]],
        skipping: Callable[[object, Exception], None],
    ) -> None:
        self.config, self.photos, self.seed = config, photos, seed
        self.stage, self.skipping = stage, skipping
        if len(photos) < 2:
            raise UnlearnableError("needs two or more subfolders with photos, one for each label")
        self._require_enough({label: len(paths) for label, paths in photos.items()})
        usual = [label for label in photos if label.lower() in CATCH_ALL_NAMES]
        if len(usual) > 1 and not catch_all:
            raise UnlearnableError(f"has {' and '.join(usual)}: choose one with --catch-all")
        catch_all = catch_all or (usual[0] if usual else "other")
        try:
            self.labels = Labels.of([label for label in photos if label != catch_all], catch_all)
        except ModelError as error:
            raise UnlearnableError(error) from None

    @staticmethod
    def _require_enough(counts: dict[str, int]) -> None:
        if few := [f"{label} has {count}" for label, count in counts.items() if count < MIN_PHOTOS]:
            raise UnlearnableError(
                f"too few photos to learn from: {', '.join(few)}."
                f" Each label needs at least {MIN_PHOTOS} readable ones; 20 or more is better"
            )

    def _read(
        self, make_tool: Callable[[], object], task: Task, drawn: Sequence[int] = ()
    ) -> tuple[list[Any], list[int], list[str]]:
        """The task's result and the class of each readable photo, then of each drawn picture.

        Last come the paths of those photos.
        """
        names = self.labels.names
        sources: list[tuple[str | int, int]] = [
            (path, names.index(label)) for label, paths in self.photos.items() for path in paths
        ]
        sources += [(number, len(names) - 1) for number in drawn]
        results, classes, readable, counts = [], [], [], dict.fromkeys(self.photos, 0)
        with Workers(make_tool, self.config.workers) as workers, self.stage("Reading") as progress:
            outcomes = workers.map(task, [source for source, _ in sources])
            for done, ((source, index), outcome) in enumerate(zip(sources, outcomes, strict=True)):
                progress(done, len(sources))
                if isinstance(outcome, Exception):
                    self.skipping(source, outcome)
                    continue
                results.append(outcome)
                classes.append(index)
                if isinstance(source, str):
                    readable.append(source)
                    counts[names[index]] += 1
        self._require_enough(counts)
        return results, classes, readable

    def examples(self, recipe: Recipe, hue_network: HueNetwork) -> Examples:
        """The recipe's encoders must be in the cache."""
        drawn = range(max(20, sum(map(len, self.photos.values())) // 30))
        sights = recipe.trained_sights
        extractor = partial(FeatureExtractor, hue_network, sights, cache_folder())
        seen, classes, paths = self._read(
            extractor, partial(examples.views, count=recipe.views, seed=self.seed), drawn
        )
        features = dict(zip(sights, map(np.stack, zip(*seen, strict=True)), strict=True))
        return Examples(self.labels, features, np.array(classes), paths)

    def second_stage(self, recipe_name: str, start: Weights | None, by_source: bool) -> Weights:
        sources = {folds.source_of(path) for paths in self.photos.values() for path in paths}
        if by_source and len(sources) < folds.FOLDS:
            raise UnlearnableError(
                f"--by-source needs {folds.FOLDS} or more sources, in names like SOURCE-1.jpg"
            )
        recipe, hue_network = first_stages(recipe_name, self.seed, start)
        ready = prepared_sights([plan.sight for plan in recipe.looks], self.config)
        recipe = replace(recipe, looks=tuple(it for it in recipe.looks if it.sight in ready))
        found = self.examples(recipe, hue_network)
        with self.stage("Training") as progress:
            return train(
                recipe,
                hue_network,
                found,
                seed=self.seed,
                start=start,
                by_source=by_source,
                progress=progress,
            )

    def article(self, *, depth: int, restarts: int, pretrain: bool) -> Weights:
        if len(self.photos) != 2 or len(self.labels.names) != 2:
            raise UnlearnableError("the article recipe takes one category and the catch-all")
        hues, classes, _ = self._read(object, examples.article_hues)
        with self.stage("Training") as progress:
            return train_article(
                self.labels,
                hues,
                np.array(classes),
                seed=self.seed,
                depth=depth,
                restarts=restarts,
                pretrain=pretrain,
                progress=progress,
            )
