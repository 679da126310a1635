import dataclasses
import json

import numpy as np
import pytest
import safetensors.numpy
from support import (
    ROOT,
)

from sorter.model import storage
from sorter.model.errors import ModelError
from sorter.model.weights import VERSION, Weights
from sorter.shipped import SHIPPED_WEIGHTS
from sorter.training.recipes import RECIPES, plans_of


@pytest.mark.parametrize("label", ["../up", "/etc", "..", "", ".hidden", "a\\b", "x" * 256, 7])
def test_a_label_cannot_point_outside_the_destination(toy, tmp_path, label):
    about, arrays, version = storage.load(toy, "weights", VERSION)
    storage.save(
        tmp_path / "w", "weights", about | {"labels": [label, "noflowers"]}, arrays, version
    )
    with pytest.raises(ModelError, match="not a plain folder name"):
        Weights.load(tmp_path / "w")


def test_damaged_misshapen_and_later_weights_are_refused(toy, tmp_path):
    data, path, weights = toy.read_bytes(), tmp_path / "w", Weights.load(toy)
    for damaged in (b"", data[:-1], data[:-99] + bytes(99), b"\x80\x04pickle"):
        path.write_bytes(damaged)
        with pytest.raises(ModelError, match="damaged"):
            Weights.load(path)
    [look] = weights.looks
    for mean, cause in ((look.head.mean[1:], "fit together"), (look.head.mean * np.nan, "finite")):
        spoilt = dataclasses.replace(look, head=dataclasses.replace(look.head, mean=mean))
        dataclasses.replace(weights, looks=(spoilt,)).save(path)
        with pytest.raises(ModelError, match=cause):
            Weights.load(path)
    safetensors.numpy.save_file({}, path, {"sorter": json.dumps({"kind": "weights", "version": 3})})
    with pytest.raises(ModelError, match="upgrade sorter"):
        Weights.load(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoder": "someone/else@1"}, "does not have"),
        ({"side": 197}, "fit together"),
        ({"head": 0}, "fit together"),
        ({"head": 2}, "fit together"),
        ({"doubt": [-1, 1]}, "fit together"),
        ({"confirms_from": 1}, "fit together"),
    ],
)
def test_a_last_look_that_cannot_decide_is_refused(tmp_path, change, cause):
    about, arrays = Weights.load(SHIPPED_WEIGHTS["default"]).contents()
    about["looks"][-1] |= change
    storage.save(tmp_path / "w", "weights", about | {"training": {}}, arrays, VERSION)
    with pytest.raises(ModelError, match=cause):
        Weights.load(tmp_path / "w")


@pytest.mark.parametrize("recipe", ["default", "hue", "article"])
def test_released_weights_are_the_same_after_saving_them_anew(tmp_path, recipe):
    released = Weights.load(ROOT / f"tests/released/format-1/{recipe}.safetensors")
    released.save(tmp_path / "w")
    again = Weights.load(tmp_path / "w")
    assert storage.digest([again.contents()]) == storage.digest([released.contents()])
    assert len({look.head for look in again.looks}) == 1


@pytest.mark.parametrize("recipe", ["default", "hue"])
def test_the_shipped_weights_have_their_recipes_looks(recipe):
    assert plans_of(Weights.load(SHIPPED_WEIGHTS[recipe])) == RECIPES[recipe].looks


def test_a_saved_file_is_as_readable_as_any_other_whatever_its_name(tmp_path):
    (usual := tmp_path / "usual").touch()
    storage.save(saved := tmp_path / "caf\udce9/saved", "test", {}, {})
    assert saved.stat().st_mode == usual.stat().st_mode
    assert list(saved.parent.iterdir()) == [saved]
