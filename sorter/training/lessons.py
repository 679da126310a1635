"""Brings the stored embeddings of corrected photos in line with the ledger."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from sorter.config import Config, cache_folder
from sorter.imaging import open_photo
from sorter.model import corrections, embeddings
from sorter.model.corrections import CorrectedPhoto, Corrections
from sorter.model.errors import ModelError
from sorter.model.features import FeatureExtractor, PhotoViews
from sorter.model.ledger import Ledger
from sorter.model.loading import prepared_sights
from sorter.model.weights import Weights
from sorter.model.words import space
from sorter.model.words.preparing import prepare_network
from sorter.network import Array
from sorter.training.embedding import embed_photos
from sorter.workers.pool import Workers
from sorter.workers.process import Failure

Embeddings = dict[str, Array]
Locate = Callable[[list[str]], Mapping[str, str]]
"""Gives the paths of the photos with these keys, as far as they are known."""


class CorrectionsFile:
    """The corrections as one model sees them."""

    def __init__(
        self,
        path: Path,
        needed: Sequence[str],
        embed: Callable[[Sequence[str]], Iterable[Embeddings | Failure]],
    ) -> None:
        """`needed` names the sights without which a correction is of no use."""
        self.path, self._needed, self._embed = path, needed, embed
        self.photos: Corrections = {}
        self.failures: dict[str, Failure] = {}
        """By key, for the photos that are there but could not be read."""
        self.is_changed = False

    def read(self) -> None:
        try:
            if os.path.exists(self.path):
                self.photos = corrections.read_corrections(self.path, self._needed)
        except ModelError as error:
            self.is_changed = True
            raise ModelError(f"{error}. `sorter learn` makes it again") from None

    def update(self, labels: Mapping[str, str], locate: Locate, also: Iterable[str] = ()) -> None:
        """Hold just these corrections. Photos that lack a sight of `also` are opened again."""
        seen = {key: photo.embeddings for key, photo in self.photos.items()}
        if not seen.keys() >= labels.keys():
            seen = corrections.seen_elsewhere(self.path, self._needed) | seen
        names = {*self._needed, *also}
        lacking = [key for key in labels if not names <= seen.get(key, {}).keys()]
        located = locate(lacking) if lacking else {}
        paths = {key: path for key, path in located.items() if os.path.exists(path)}
        for key, result in zip(paths, self._embed(list(paths.values())), strict=True):
            if not isinstance(result, Exception):
                seen[key] = result | seen.get(key, {})
            elif key not in seen:
                self.failures[key] = result
        photos = {key: CorrectedPhoto(it, seen[key]) for key, it in labels.items() if key in seen}
        self.is_changed |= _outline(photos) != _outline(self.photos)
        self.photos = photos

    def save(self) -> None:
        if self.is_changed and self.photos:
            corrections.save_corrections(self.path, self.photos)
        elif self.is_changed:
            self.path.unlink(missing_ok=True)


def _outline(photos: Corrections) -> list[tuple[str, str, set[str]]]:
    return [(key, photo.label, set(photo.embeddings)) for key, photo in photos.items()]


def labels_for_weights(ledger: Ledger, weights: Weights) -> dict[str, str]:
    labels = {key: entry.label_among(weights.labels.names) for key, entry in ledger.items()}
    return {key: label for key, label in labels.items() if label}


def labels_for_categories(ledger: Ledger) -> dict[str, str]:
    return {key: entry.label for key, entry in ledger.items()}


def file_for_weights(config: Config, weights: Weights) -> CorrectionsFile:
    path, needed = corrections.corrections_path(config.state, weights), corrections.needed(weights)
    return CorrectionsFile(path, needed, partial(_seen_by_looks, config, weights))


def file_for_categories(config: Config) -> CorrectionsFile:
    path = corrections.path_named(config.state, space.NAME)
    return CorrectionsFile(path, [space.NAME], partial(_seen_by_siglip, config))


def _seen_by_looks(
    config: Config, weights: Weights, paths: Sequence[str]
) -> Iterable[Embeddings | Failure]:
    if paths:
        sights = prepared_sights([look.sight for look in weights.taught_looks], config)
        extractor = partial(FeatureExtractor, weights.hue_network, sights, cache_folder())
        with Workers(extractor, config.workers, at_most=len(paths)) as workers:
            yield from workers.map(_embed, paths)


def _embed(extractor: FeatureExtractor, path: str) -> Embeddings:
    with open_photo(path) as photo:
        view = PhotoViews(photo, extractor).real(extractor.sights[-1])
    return {it.name: it.embedding(extractor.features(view, it)) for it in extractor.sights}


def _seen_by_siglip(config: Config, paths: Sequence[str]) -> Iterable[Embeddings | Failure]:
    if paths:
        prepare_network(config)
    for result in embed_photos(paths, config):
        if isinstance(result, bytes):
            yield {space.NAME: embeddings.steps([result])[0].astype(np.float32)}
        else:
            yield result
