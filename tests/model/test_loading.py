import dataclasses
import shutil

from support import ROOT, flower, write

from sorter.config import load_config
from sorter.imaging import open_photo
from sorter.model.classifier import Classifier
from sorter.model.weights import Weights
from sorter.shipped import SHIPPED_WEIGHTS
from sorter.sorting.model import current_model

RELEASED = ROOT / "tests/released/format-1"


def test_the_identity_follows_the_weights_and_the_lessons_and_not_the_file(site):
    weights = Weights.load(RELEASED / "hue.safetensors")
    dataclasses.replace(weights, training={}).save(site.home / "saved anew")
    site.configure(weights=RELEASED / "hue.safetensors")
    config = load_config(site.config)
    plain = current_model(config, writable=False).identity
    assert current_model(config, writable=False, other=site.home / "saved anew").identity == plain

    shutil.copytree(RELEASED / "state", site.state)
    taught, shipped = (
        current_model(config, writable=False),
        current_model(config, writable=False, other=SHIPPED_WEIGHTS["hue"]),
    )
    assert len({plain, taught.identity, shipped.identity}) == 3


def test_embeddings_are_small_and_unlike_networks_give_unlike_kinds(site):
    write(site.home, {"a.jpg": flower()})
    config, kinds = load_config(site.config), []
    for weights in (*SHIPPED_WEIGHTS.values(), RELEASED / "article.safetensors"):
        with open_photo(str(site.home / "a.jpg")) as photo:
            judgement = Classifier(current_model(config, writable=False, other=weights)).judge(
                photo, 0.2
            )
        assert 4 < len(judgement.embedding) <= 1024
        kinds.append(judgement.embedding_kind)
    assert len({kind.partition("/")[0] for kind in kinds}) == 3
