"""The loop over looks, on two made-up encoders whose answers the test dictates."""

import dataclasses

import numpy as np
import pytest
from support import picture

from sorter.imaging import Photo
from sorter.model import corrections, features, loading
from sorter.model.classifier import Classifier
from sorter.model.encoders.registry import DEFAULT_ENCODER
from sorter.model.labels import Labels, log_odds
from sorter.model.looks import Head, Look, Sight
from sorter.model.patches import PatchNetwork
from sorter.model.weights import Weights
from sorter.network import Dense, Network

NARROW = dataclasses.replace(DEFAULT_ENCODER, repository="test/narrow", width=2)
WIDE = dataclasses.replace(DEFAULT_ENCODER, repository="test/wide", width=5)
HUE_NETWORK = PatchNetwork.random(np.random.default_rng(0), 88)
PICTURE = np.asarray(picture())


def head_for(encoder):
    """At threshold 0.2, its verdict's margin is the embedding's first number."""
    width = encoder.width + len(HUE_NETWORK(PICTURE)) + 1
    weights, bias = np.zeros((width, 2), np.float32), np.float32([0, log_odds(0.2)])
    weights[0, 0] = 1
    return Head(np.zeros(width), np.ones(width), Network([Dense(weights, bias)]))


LOOKS = (
    Look(Sight(NARROW, 14, thumbnail_side=10), head_for(NARROW), doubt=(-5, 4)),
    Look(Sight(WIDE, 28, thumbnail_side=10), head_for(WIDE), doubt=(-3, 3), confirms_from=1.5),
    Look(Sight(WIDE, 42, thumbnail_side=42), head_for(WIDE), doubt=(-1, 4)),
    Look(Sight(WIDE, 140, is_last_resort=True), head_for(WIDE)),
)
WEIGHTS = Weights("default", Labels.of(["flowers"], "noflowers"), HUE_NETWORK, LOOKS, {})


class CountingPhoto(Photo):
    def __init__(self, thumbnail_side=20, pixels=PICTURE):
        self.thumbnail_side, self.pixels, self.decoded = thumbnail_side, pixels, []

    def picture(self, side):
        self.decoded.append(f"picture {side}")
        return self.pixels

    def thumbnail(self, side):
        if side > self.thumbnail_side:
            return None
        self.decoded.append(f"thumbnail {side}")
        return PICTURE


def embedding(margin, width):
    return np.float32([margin] + [0.5] * (width - 1))


@pytest.fixture
def judge(monkeypatch):
    """Judges with these margins at the four sides. Gives the judgement and the sides taken."""

    def judge(margins, photo=None, taught=None):
        by_side, taken = dict(zip((14, 28, 42, 140), margins, strict=True)), []

        def load_encoder(network, cache):
            def encoder(picture, side):
                taken.append(side)
                return embedding(by_side[side], network.width)

            return encoder

        monkeypatch.setattr(features, "load_encoder", load_encoder)
        monkeypatch.setattr(loading, "prepared_sights", lambda sights, config: sights)
        classifier = Classifier(loading.model_of(WEIGHTS, taught or {}, None))
        return classifier.judge(photo or CountingPhoto(), 0.2), taken

    return judge


@pytest.mark.parametrize(
    ("margins", "sides", "label"),
    [
        pytest.param((4.5, -6, -6, -6), [14], "flowers", id="sure for"),
        pytest.param((-5.5, 6, 6, 6), [14], "noflowers", id="sure against"),
        pytest.param((2, 3.5, -6, -6), [14, 28], "flowers", id="confirmed for"),
        pytest.param((-4.5, -3.5, 6, 6), [14, 28], "noflowers", id="confirmed against"),
        pytest.param((2, 2.5, -2, 6), [14, 28, 42], "noflowers", id="agreed, but not clearly"),
        pytest.param((2, -6, 5, -6), [14, 28, 42], "flowers", id="clearly contradicted"),
        pytest.param((1, 6, -2, 6), [14, 42], "noflowers", id="no leaning to confirm"),
        pytest.param((1, 6, 3, -1), [14, 42, 140], "noflowers", id="no flower, seen larger"),
        pytest.param((1, 6, -0.5, 1), [14, 42, 140], "flowers", id="a flower, seen larger"),
    ],
)
def test_looks_are_taken_until_one_settles_the_matter(judge, margins, sides, label):
    judgement, taken = judge(margins)
    assert (taken, judgement.verdict.label) == (sides, label)
    kinds = {14: "narrow/14/int8", 28: "wide/28/int8", 42: "wide/42/int8", 140: "wide/140/int8"}
    assert judgement.embedding_kind == kinds[sides[-1]]


@pytest.mark.parametrize(
    ("thumbnail_side", "margins", "decoded"),
    [
        (20, (2, 6, 0, 0), ["thumbnail 10"]),
        (20, (2, 0, 6, 0), ["thumbnail 10", "picture 88"]),
        (0, (2, 0, 6, 0), ["picture 88"]),
        (999, (2, 0, 6, 0), ["thumbnail 10", "thumbnail 42"]),
        (999, (2, 0, 0, 0), ["thumbnail 10", "thumbnail 42", "picture 140"]),
        (0, (2, 0, 0, 0), ["picture 88", "picture 140"]),
    ],
)
def test_a_picture_is_decoded_only_if_needed_and_only_once(judge, thumbnail_side, margins, decoded):
    judge(margins, photo := CountingPhoto(thumbnail_side))
    assert photo.decoded == decoded


def test_the_last_look_reuses_a_picture_that_is_large_enough(judge):
    photo = CountingPhoto(0, np.asarray(picture(size=(200, 150))))
    assert judge((2, 0, 0, 0), photo)[1][-1] == 140
    assert photo.decoded == ["picture 88"]


def test_the_embedding_unpacks_as_documented(judge):
    packed = judge((0, 0, -2, 0))[0].embedding
    unpacked = np.frombuffer(packed[:4], "<f4") * np.frombuffer(packed[4:], np.int8)
    assert unpacked == pytest.approx(embedding(-2, WIDE.width), abs=2 / 254)


def test_a_stored_correction_overrules_a_sure_look_of_another_encoder(judge, tmp_path):
    seen = {"narrow/14": embedding(6, NARROW.width), "wide/42": embedding(5, WIDE.width)}
    taught = {"key": corrections.CorrectedPhoto("noflowers", seen)}
    corrections.save_corrections(tmp_path / "learned", taught)
    stored = corrections.read_corrections(tmp_path / "learned", corrections.needed(WEIGHTS))

    judgement, taken = judge((6, 6, 5, 6), photo := CountingPhoto(999), stored)
    assert (taken, judgement.verdict.label) == ([14, 42], "noflowers")
    assert photo.decoded == ["thumbnail 10", "picture 88"]
    assert judge((-6, 0, 0, 0), taught=stored)[1] == [14]


def test_the_last_look_never_overrules_a_correction(judge):
    seen = {"narrow/14": embedding(1, NARROW.width), "wide/42": embedding(1, WIDE.width)}
    taught = {"key": corrections.CorrectedPhoto("flowers", seen)}
    judgement, taken = judge((1, 0, 1, -6), taught=taught)
    assert (taken, judgement.verdict.label) == ([14, 42], "flowers")


@pytest.mark.parametrize(
    ("label", "margin", "sides"),
    [("flowers", -6, [42]), ("noflowers", 6, [14, 42])],
)
def test_a_correction_that_the_shortcut_never_saw_still_applies(judge, label, margin, sides):
    taught = {"key": corrections.CorrectedPhoto(label, {"wide/42": embedding(margin, WIDE.width)})}
    judgement, taken = judge((margin, 0, margin, margin), taught=taught)
    assert ([side for side in taken if side != 28], judgement.verdict.label) == (sides, label)


def test_unseen_corrections_to_the_catch_all_leave_other_photos_their_shortcut(judge):
    taught = {"key": corrections.CorrectedPhoto("noflowers", {"wide/42": embedding(6, WIDE.width)})}
    assert judge((-6, 0, 0, 0), taught=taught)[1] == [14]
