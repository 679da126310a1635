"""Judges a photo: the quickest look first, and a later one only while doubt remains."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sorter.imaging import Photo
from sorter.model import embeddings
from sorter.model.features import FeatureExtractor, PhotoViews, View
from sorter.model.labels import Verdict
from sorter.model.lessons import Lesson
from sorter.model.looks import Look, Sight
from sorter.model.weights import Weights
from sorter.network import Array


@dataclass(frozen=True)
class Model:
    """Weights and what goes with them. It is sent to workers whole, so none can mix two."""

    weights: Weights
    lessons: dict[Sight, Lesson]
    """Empty until something is learned."""
    cache: Path
    """The folder that holds the encoders, converted."""
    identity: str
    """A short digest of the weights and the lessons in force."""

    @property
    def labels(self) -> tuple[str, ...]:
        """All that it can give, and last of all the catch-all."""
        return self.weights.labels.names


class Judgement(NamedTuple):
    verdict: Verdict
    embedding: bytes
    """What the deciding look saw, as `embeddings.packed` writes it."""
    embedding_kind: str
    """Encoder, size and encoding. Only embeddings of one kind can be compared."""


class Classifier:
    def __init__(self, model: Model) -> None:
        weights, self.identity = model.weights, model.identity
        self._looks, self._labels, self._lessons = weights.looks, weights.labels, model.lessons
        self._applies_lessons = weights.taught_looks[-1].sight
        self._extractor = FeatureExtractor(weights.hue_network, weights.sights, model.cache)
        self._kinds = {it: embeddings.kind(it, weights.hue_network) for it in weights.sights}

    def judge(self, photo: Photo, threshold: float) -> Judgement:
        views = PhotoViews(photo, self._extractor)
        earlier, is_near_a_correction = None, False
        for look in self._looks:
            if not look.is_worth_taking(earlier):
                continue
            sight, lesson = look.sight, self._lessons.get(look.sight)
            applies_lessons = sight == self._applies_lessons
            # Corrections are of real pictures, and only the same view is sure to match one.
            needs_real = applies_lessons and is_near_a_correction
            view = views.real(sight) if needs_real else views.quickest(sight)
            embedding, output = self._take(look, view)
            verdict = self._labels.verdict(output, threshold)
            if lesson and applies_lessons:
                if (taught := lesson.revised(embedding, output)) is not None:
                    verdict = self._labels.verdict(taught, threshold)
                    break
            elif lesson and lesson.bears_on(embedding, verdict.label):
                earlier, is_near_a_correction = None, True
                continue
            if look.settles(verdict, earlier):
                break
            earlier = verdict
        return self._judgement(verdict, look, embedding)

    def _take(self, look: Look, view: View) -> tuple[Array, Array]:
        """The look's embedding of the photo, and its four outputs."""
        features = self._extractor.features(view, look.sight)
        return look.sight.embedding(features), self._labels.output(look.head.scores(features))

    def _judgement(self, verdict: Verdict, look: Look, embedding: Array) -> Judgement:
        return Judgement(verdict, embeddings.packed(embedding), self._kinds[look.sight])
