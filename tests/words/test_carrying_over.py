"""Corrections outlive a change of weights or categories."""

import shutil

import pytest
from support import ROOT, flower, other, tree, wait_for, write

from sorter.config import load_config
from sorter.model.ledger import Entry, ledger_path
from sorter.sorting.model import current_model
from sorter.training.learning import Correction, learn


def verdict(site, data):
    write(site.home, {"probe.jpg": data})
    return site.json("classify", site.home / "probe.jpg")[0]["label"]


def drag(site, name, old, new):
    (site.sorted / new).mkdir(exist_ok=True)
    (site.sorted / old / name).rename(site.sorted / new / name)


def taught(site, *, writable=True):
    return list(current_model(load_config(site.config), writable=writable).corrections.values())


def correct(site):
    """Has the site learn that a.jpg, which is blue, is a flower. b.jpg is dragged only then."""
    site.drop({"a.jpg": other(1), "b.jpg": other(2)})
    site.run("sort")
    drag(site, "a.jpg", "noflowers", "flowers")
    site.run("learn")
    drag(site, "b.jpg", "noflowers", "flowers")


@pytest.mark.parametrize("weights", ["hue", "default"])
def test_what_was_learned_carries_over_to_other_weights(site, weights):
    correct(site)
    site.configure(weights=weights)
    before = {name: it for name, it in tree(site.state).items() if "learned" in name}
    assert verdict(site, other(1)) == "flowers"
    assert taught(site, writable=False) == ["flowers"]
    assert before == {name: it for name, it in tree(site.state).items() if "learned" in name}

    taught(site)
    (site.sorted / "flowers/a.jpg").unlink()
    assert taught(site) == ["flowers"]


def test_it_carries_over_from_a_release_that_kept_no_ledger(site):
    correct(site)
    ledger_path(site.state).unlink()
    site.configure(weights="hue")
    assert taught(site) == ["flowers"]


def test_it_outlives_a_new_category(tiny):
    correct(tiny)
    tiny.configure(categories=["pets"])
    assert verdict(tiny, other(1)) == "flowers"


@pytest.mark.parametrize("is_reset", [False, True])
def test_what_is_withdrawn_or_reset_does_not_return_with_the_old_weights(site, toy, is_reset):
    correct(site)
    (site.sorted / "flowers/b.jpg").unlink()
    site.configure(weights="hue")
    if not is_reset:
        drag(site, "a.jpg", "flowers", "noflowers")
    site.run("learn", *["--reset"] * is_reset)
    site.configure(weights=toy)
    assert taught(site) == []


def test_a_daemon_carries_it_over_as_it_reloads(site):
    correct(site)
    site.start()
    site.configure(weights="hue")
    wait_for(lambda: site.events("reloaded"))
    site.drop({"again.jpg": other(1)})
    wait_for(lambda: (site.sorted / "flowers/again.jpg").exists())
    assert len(site.events("reloaded")) == 1


def test_a_deleted_photo_still_teaches_weights_that_see_as_the_old_ones_did(site):
    write(site.home, {"a": flower()})
    site.configure(weights="default")
    correction = Correction("1@0", "noflowers", str(site.home / "a"), "flowers")
    learn(load_config(site.config), [correction], lambda key: False)
    (site.home / "a").unlink()
    shutil.copyfile(ROOT / "tests/released/format-1/default.safetensors", site.home / "own")
    site.configure(weights="own")
    assert taught(site) == ["noflowers"]


@pytest.mark.parametrize(
    ("entry", "trained", "label"),
    [
        (Entry("noflowers", "noflowers", "flowers", "flowers"), ["flowers", "other"], "other"),
        (Entry("noflowers", "noflowers", "flowers", "flowers"), ["birds", "other"], None),
        (Entry("pets", "noflowers", "flowers", "flowers"), ["flowers", "noflowers"], "noflowers"),
        (Entry("pets", "noflowers", "noflowers", "noflowers"), ["flowers", "noflowers"], None),
        (Entry("pets", "noflowers", "noflowers", "noflowers"), ["pets", "other"], "pets"),
        (Entry("flowers", "flowers", "flowers", "flowers"), ["flowers", "other"], "flowers"),
    ],
)
def test_a_correction_teaches_weights_only_what_it_says_of_their_labels(entry, trained, label):
    assert entry.label_among(trained) == label


def test_a_photo_that_is_confirmed_teaches_and_is_not_taken_for_withdrawn(site):
    write(site.home, {"a": flower()})
    confirmed = [Correction("1@0", "flowers", str(site.home / "a"), "flowers")]
    for _ in range(2):
        learned = learn(load_config(site.config), confirmed, lambda key: True)
    assert (learned.new, learned.withdrawn, taught(site)) == ([], 0, ["flowers"])
