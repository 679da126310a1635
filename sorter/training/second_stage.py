"""Trains and calibrates the second stages of the `default` and `hue` recipes."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sorter.model.labels import THRESHOLD, Labels
from sorter.model.looks import Head, Landmarks, Look, Sight, is_shortcut
from sorter.model.patches import HueNetwork
from sorter.model.weights import Weights
from sorter.network import Array
from sorter.training import calibration, folds
from sorter.training.calibration import Classes
from sorter.training.evaluation import score
from sorter.training.heads import HeadFitter, standardisation
from sorter.training.recipes import Recipe

Progress = Callable[[int, int], None]

MIN_PHOTOS = 5
_LANDMARKS = 600


@dataclass(frozen=True)
class Examples:
    labels: Labels
    features: dict[Sight, Array]
    """(photos, views, features) for each trained sight; view 0 is the photo as it is."""
    classes: Classes
    paths: list[str]
    """Of the user's photos. Drawn pictures follow them."""

    @property
    def real(self) -> slice:
        return slice(len(self.paths))

    @property
    def calibration_rows(self) -> slice:
        """What to calibrate on. Drawn pictures take part only if the catch-all has nothing else."""
        has_rest = self.classes[self.real].max() == len(self.labels.names) - 1
        return self.real if has_rest else slice(None)


def validation(labels: Labels, scores: Array, classes: Classes) -> dict[str, Any]:
    verdicts = [labels.verdict(labels.output(row), THRESHOLD).label for row in scores]
    return score(labels.names, [labels.names[index] for index in classes], verdicts)


def train(
    recipe: Recipe,
    hue_network: HueNetwork,
    examples: Examples,
    *,
    seed: int,
    start: Weights | None = None,
    by_source: bool = False,
    given_folds: Classes | None = None,
    progress: Progress = lambda done, total: None,
) -> Weights:
    """A head for each encoder: hold out each fold to calibrate and score, then train on all."""
    labels, classes, trained = examples.labels, examples.classes, recipe.trained_sights
    encoders = list(dict.fromkeys(sight.encoder for sight in trained))
    starts = {look.sight.encoder: look.head for look in start.looks} if start else {}
    keeps_labels = start is not None and start.labels.names == labels.names
    fits = itertools.count(1)

    def fitted_one() -> None:
        progress(next(fits), len(encoders) * (folds.FOLDS + 1))

    heads = {}
    held_out: dict[Sight, Array] = {}
    for encoder in encoders:
        sights = [sight for sight in trained if sight.encoder == encoder]
        is_quick, earlier = is_shortcut(sights[0], trained), starts.get(encoder)
        # Anew for each, so that the main head is the same with a shortcut or without.
        rng = np.random.default_rng(seed)
        inputs = np.stack([examples.features[it] for it in sights], axis=2, dtype=np.float32)
        mean, scale = (
            (earlier.mean, earlier.scale) if earlier else standardisation(inputs, sights[0])
        )
        inputs -= mean
        inputs /= scale
        if given_folds is not None:
            dealt = given_folds
        elif not is_quick:
            dealt = folds.at_random(classes, rng)
        elif by_source:
            dealt = folds.by_source(examples.paths, len(classes))
        else:
            dealt = folds.by_likeness(classes, inputs[:, 0, 0], rng)

        fitter = HeadFitter(recipe, labels, is_quick, earlier, keeps_labels, rng)
        scores, network = fitter.held_out_and_whole(inputs, classes, dealt, fitted_one)
        shift = _shift(recipe, examples, scores[:, 0, -1])
        network.parameters[-1][-1] += shift
        scores[..., -1] += shift
        heads[encoder] = Head(mean, scale, network)
        held_out |= {sight: scores[:, :, column] for column, sight in enumerate(sights)}

    landmark_rows = _landmark_rows(classes[examples.real], np.random.default_rng(seed))
    looks = []
    for plan in recipe.looks:
        sight, doubt = plan.sight, plan.doubt
        if sight in trained[:-1]:
            doubt = _band(examples, held_out[sight], is_shortcut(sight, trained))
        landmarks = _landmarks(examples, sight, landmark_rows)
        looks.append(Look(sight, heads[sight.encoder], doubt, plan.confirms_from, landmarks))
    closest = held_out[trained[-1]]
    training = {
        "seed": seed,
        "views": closest.shape[1],
        "warm_start": start is not None,
        "by_source": by_source,
        "validation": validation(labels, closest[examples.real, 0], classes[examples.real]),
    }
    return Weights(recipe.name, labels, hue_network, tuple(looks), training)


def _shift(recipe: Recipe, examples: Examples, scores: Array) -> float:
    cost = recipe.false_positive_cost if len(examples.labels.names) == 2 else 1
    rows = examples.calibration_rows
    return calibration.catch_all_shift(scores[rows], examples.classes[rows], cost)


def _band(examples: Examples, scores: Array, is_quick: bool) -> tuple[float, float]:
    band = calibration.band_of_shortcut if is_quick else calibration.band_of_doubt
    rows = examples.calibration_rows
    return band(examples.labels, scores[rows], examples.classes[rows])


def _landmark_rows(classes: Classes, rng: np.random.Generator) -> Classes:
    """Photos at random, with an equal share for each label."""
    share = _LANDMARKS // (classes.max() + 1)
    by_label = [rng.permutation(np.flatnonzero(classes == label)) for label in np.unique(classes)]
    return np.concatenate([rows[:share] for rows in by_label])


def _landmarks(examples: Examples, sight: Sight, rows: Classes) -> Landmarks | None:
    if not sight.encoder or sight not in examples.features:
        return None
    embeddings = examples.features[sight][rows, 0, : sight.encoder.width]
    return Landmarks(embeddings.astype(np.float16), examples.classes[rows])
