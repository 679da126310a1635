"""Judges a photo: the quickest look first, a later one while doubt remains, then the categories."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sorter.imaging import Photo
from sorter.imaging.screenshots import origin_of
from sorter.model import embeddings
from sorter.model.evidence import Evidence
from sorter.model.features import FeatureExtractor, PhotoViews, View
from sorter.model.labels import Reading, Verdict
from sorter.model.lessons import Lesson
from sorter.model.looks import Look, Sight, numbered
from sorter.model.weights import Weights
from sorter.model.words import space
from sorter.model.words.categories import Categories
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
    """An `Identity`, as text."""
    corrections: dict[str, str]
    """By key, the labels that the lessons were taught."""
    categories: Categories | None = None
    corrected: dict[str, space.Offsets] | None = None
    """By label, those same photos as SigLIP sees them. None unless it has seen them all."""

    @property
    def labels(self) -> tuple[str, ...]:
        """All that it can give, and last of all the catch-all."""
        return self.categories.tree.labels if self.categories else self.weights.labels.names


class Judgement(NamedTuple):
    verdict: Verdict
    embedding: bytes
    """What the deciding look saw, or with categories SigLIP, as `embeddings.packed` writes it."""
    embedding_kind: str
    """Encoder, size and encoding. Only embeddings of one kind can be compared."""
    evidence: str


class Classifier:
    def __init__(self, model: Model) -> None:
        weights, self.identity = model.weights, model.identity
        self._looks, self._labels, self._lessons = weights.looks, weights.labels, model.lessons
        self._applies_lessons = weights.taught_looks[-1].sight
        self._extractor = FeatureExtractor(weights.hue_network, weights.sights, model.cache)
        self._kinds = {it: embeddings.kind(it, weights.hue_network) for it in weights.sights}
        self._categories = model.categories
        self._embed = space.PhotoEmbedder(model.cache) if model.categories else None

    def judge(self, photo: Photo, threshold: float) -> Judgement:
        origin, frames = origin_of(photo.file, photo.name), photo.frames()
        # The weights come first, so that they see the very pixels that they would see alone.
        judgement = _typical(
            [self._judge_by_weights(it, threshold, origin, len(frames) > 1) for it in frames]
        )
        if not self._categories or not self._embed:
            return judgement
        embedding = self._embed.of_frames(frames)
        [verdict] = self._categories.verdicts([judgement.verdict], [embedding], [origin], threshold)
        return Judgement(verdict, embedding, space.KIND, judgement.evidence)

    def _judge_by_weights(
        self, photo: Photo, threshold: float, origin: str, is_one_of_several: bool
    ) -> Judgement:
        views = PhotoViews(photo, self._extractor)
        earlier, is_near_a_correction, taught = None, False, None
        readings: dict[int, Reading] = {}
        for number, look in numbered(self._looks).items():
            if not look.is_worth_taking(earlier):
                continue
            sight, lesson = look.sight, self._lessons.get(look.sight)
            applies_lessons = sight == self._applies_lessons
            # Corrections are of real pictures, and only the same view is sure to match one.
            needs_real = applies_lessons and is_near_a_correction
            view = views.real(sight) if needs_real else views.quickest(sight)
            embedding, output = self._take(look, view)
            if lesson and applies_lessons:
                taught = lesson.revised(embedding, output)
            readings[number] = self._labels.reading(output if taught is None else taught)
            verdict = self._labels.judged(readings[number], threshold)
            if taught is not None:
                break
            if lesson and not applies_lessons and lesson.bears_on(embedding, verdict.label):
                earlier, is_near_a_correction = None, True
                continue
            if look.settles(verdict, earlier):
                break
            earlier = verdict
        is_partial = is_one_of_several or is_near_a_correction or taught is not None
        evidence = Evidence(threshold, origin, is_partial, readings)
        return Judgement(verdict, embeddings.packed(embedding), self._kinds[sight], str(evidence))

    def _take(self, look: Look, view: View) -> tuple[Array, Array]:
        """The look's embedding of the photo, and its four outputs."""
        features = self._extractor.features(view, look.sight)
        return look.sight.embedding(features), self._labels.output(look.head.scores(features))


def _typical(judgements: list[Judgement]) -> Judgement:
    """Of a video's frames with the commonest label, the median. A tie goes to the first frame's."""
    labels = [it.verdict.label for it in judgements]
    label = max(labels, key=labels.count)
    agreeing = [it for it in judgements if it.verdict.label == label]
    return sorted(agreeing, key=lambda it: abs(it.verdict.margin))[(len(agreeing) - 1) // 2]
