"""Categories from the outside, on the tiny network."""

import os
import pwd
import shutil

import numpy as np
import pytest
from support import BLUE, GREEN, encoded, flower, other, picture, tree, wait_for, write

from sorter.config import DEFAULTS, ConfigError, load_config
from sorter.config.settings import Category
from sorter.daemon.units import system_unit
from sorter.model import embeddings
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.loading import load_labels
from sorter.model.words import texts
from sorter.model.words.advice import doubts_about
from sorter.sorting.model import current_model
from sorter.training.learning import Correction, learn

LEAVES = {"leaves": {"examples": "examples"}}


def leaf(seed):
    return encoded(picture((90, 200, 40), 100 + seed))


def labels(site, *photos):
    shutil.rmtree(site.home / "probes", ignore_errors=True)
    write(site.home / "probes", {f"{n}.jpg": data for n, data in enumerate(photos)})
    return [line["label"] for line in site.json("classify", site.home / "probes")]


@pytest.fixture
def shown(tiny):
    write(tiny.home / "examples", {f"{n}.jpg": leaf(n) for n in range(6)})
    tiny.configure(categories=LEAVES)
    return tiny


def test_labels_need_no_network_and_end_with_the_catch_all(site, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(site.home / "cache"))
    site.configure(categories=["pets/cats", "pets", "flowers/roses"])
    wanted = ("flowers", "pets/cats", "pets", "flowers/roses", "noflowers")
    assert load_labels(load_config(site.config)) == wanted
    assert not (site.home / "cache").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Flowers", "already file into flowers/"),
        ("noflowers", "already file into noflowers/"),
        ("noflowers/cats", "write `cats`"),
        ("flower/roses", "did you mean `flowers`"),
        ("pets/cats", "no label `pets`"),
        ("猫", "knows only English"),
    ],
)
def test_a_category_that_cannot_work_is_refused(tiny, name, cause):
    tiny.configure(categories=[name])
    with pytest.raises(ConfigError, match=cause):
        current_model(load_config(tiny.config), writable=False)


def test_examples_make_a_category_that_takes_nothing_else(shown):
    assert labels(shown, leaf(9), flower(), other()) == ["leaves", "flowers", "noflowers"]


def test_no_category_takes_a_flower_but_a_subfolder_divides_them(tiny):
    write(tiny.home / "examples", {f"{n}.jpg": flower(n) for n in range(6)})
    tiny.configure(categories={"red": {"examples": "examples"}})
    assert labels(tiny, flower(1), flower(9)) == ["flowers", "flowers"]
    tiny.configure(categories={"flowers/red": {"examples": "examples"}})
    assert labels(tiny, flower(9), other()) == ["flowers/red", "noflowers"]


def test_too_few_examples_are_refused_and_copies_and_junk_do_not_count(shown):
    write(shown.home / "examples", {"0.jpg": leaf(1), "2.jpg": b"junk"})
    message = shown.run("classify", shown.incoming, status=78).stderr
    assert "Skipping the example" in message and "has 4 usable photos" in message


@pytest.mark.parametrize(
    ("place", "cause"), [("in/mine", "moved away"), ("out/mine", "each mistake")]
)
def test_examples_may_not_lie_where_filing_would_change_them(tiny, place, cause):
    shutil.copytree(tiny.home / "examples", tiny.home / place)
    tiny.configure(categories={"mine": {"examples": place}})
    with pytest.raises(ConfigError, match=cause):
        current_model(load_config(tiny.config), writable=False)


def test_a_daemon_follows_new_categories_and_changed_examples(shown):
    shown.configure(categories=None)
    shown.start()
    shown.configure(categories=LEAVES)
    wait_for(lambda: shown.events("reloaded"))
    shown.drop({"a.jpg": leaf(9)})
    shown.expect({"leaves/a.jpg": leaf(9)})

    write(shown.home / "new", {f"{n}.jpg": other(n) for n in range(6)})
    reloads = len(shown.events("reloaded"))
    for path in (shown.home / "new").iterdir():
        path.replace(shown.home / "examples" / path.name)
    wait_for(lambda: len(shown.events("reloaded")) > reloads)
    shown.drop({"b.jpg": other(9)})
    shown.expect({"leaves/a.jpg": leaf(9), "leaves/b.jpg": other(9)})


def test_a_screenshot_is_known_by_its_name(tiny):
    tiny.configure(categories={"pets": None, "shots": "a screenshot"})
    tiny.drop({"Screenshot_1.jpg": other(), "Screenshot_2.jpg": flower()})
    assert [it["label"] for it in tiny.json("classify", tiny.incoming)] == ["shots", "flowers"]


def taught(site, data, verdict, label):
    write(site.home, {label.replace("/", "-"): data})
    correction = Correction(
        f"1@{len(label)}", label, str(site.home / label.replace("/", "-")), verdict
    )
    return learn(load_config(site.config), [correction], lambda key: False)


@pytest.mark.parametrize(
    ("data", "verdict", "label"),
    [
        (other(), "noflowers", "pets"),
        (flower(), "flowers", "pets"),
        (flower(), "flowers", "flowers/roses"),
        (other(), "noflowers", "flowers/roses"),
        (leaf(9), "leaves", "noflowers"),
        (leaf(9), "leaves", "pets"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_correction_works_to_and_from_every_category(shown, data, verdict, label):
    shown.configure(categories=LEAVES | {"pets": None, "flowers/roses": None})
    assert len(taught(shown, data, verdict, label).new) == 1
    assert labels(shown, data) == [label]


def test_a_category_that_is_added_later_may_take_a_corrected_photo(tiny):
    tiny.configure(categories=["pets"])
    taught(tiny, flower(), "flowers", "noflowers")
    assert labels(tiny, flower()) == ["noflowers"]
    write(
        tiny.home / "examples", {f"{n}.jpg": flower(n) for n in range(1, 7)} | {"0.jpg": flower(7)}
    )
    tiny.configure(categories={"pets": None, "red": {"examples": "examples"}})
    assert labels(tiny, flower()) == ["red"]


def test_evaluate_scores_only_the_categories_that_have_a_folder(shown):
    write(shown.home / "set", {"flowers/a.jpg": flower(), "noflowers/b.jpg": leaf(9)})
    assert shown.json("evaluate", shown.home / "set")[0]["mistakes"] == []
    write(shown.home / "set", {"leaves/c.jpg": leaf(8)})
    [mistake] = shown.json("evaluate", shown.home / "set")[0]["mistakes"]
    assert (mistake["truth"], mistake["label"]) == ("noflowers", "leaves")


def test_training_that_drops_flowers_says_so_and_points_to_categories(site):
    for name, colour in (("leaves", GREEN), ("other", BLUE)):
        write(site.home / "set" / name, {f"{n}.jpg": encoded(picture(colour, n)) for n in range(5)})
    said = site.run("train", site.home / "set", "--from", "hue", "--out", site.home / "own").stdout
    assert "no flowers" in said and "categories: [leaves]" in said


def test_long_and_foreign_phrases_are_pointed_out(tiny):
    doubts = doubts_about(load_config(tiny.config), ["a cat " * 40, "Vögel", "a"])
    assert [doubt.split()[:3] for doubt in doubts.values()] == [
        ["is", "too", "long:"],
        ["may", "not", "be"],
    ]


def test_a_text_is_encoded_once_and_never_needs_the_picture_tower(tiny):
    config = load_config(tiny.config)
    first = texts.embed_query(config, "a cat")
    assert not np.allclose(first, texts.embed_query(config, "a dog"))
    [network] = tiny.home.glob(f"cache/sorter/{SIGLIP_BASE.name}*.safetensors")
    network.unlink()
    assert (texts.embed_query(config, "a cat") == first).all()


def test_packed_embeddings_are_ranked_by_their_cosines():
    rows = np.random.default_rng(0).normal(size=(1500, 32)).astype(np.float32)
    found = embeddings.cosines([embeddings.packed(row) for row in rows], rows[7])
    assert found == pytest.approx(
        np.dot(rows, rows[7]) / np.linalg.norm(rows, axis=1) / np.linalg.norm(rows[7]), abs=0.01
    )
    assert not len(embeddings.cosines([], rows[7]))


def test_only_categories_need_the_network_and_its_size_is_told(tiny):
    shutil.rmtree(tiny.home / "cache")
    assert labels(tiny, flower()) == ["flowers"] and not tree(tiny.home / "cache")
    tiny.configure(categories=["pets"])
    message = tiny.run("classify", tiny.incoming, status=78).stderr
    assert "813 MB" in message and "spiece.model" in message and "weights: hue" not in message
    tiny.configure(pretrained="models")
    assert f"models/{SIGLIP_BASE.name}" in tiny.run("classify", tiny.incoming, status=78).stderr


def test_a_damaged_network_is_never_used(tiny):
    tiny.configure(categories=["pets"])
    [network] = tiny.home.glob(f"cache/sorter/{SIGLIP_BASE.name}*.safetensors")
    network.write_bytes(network.read_bytes()[:-9000] + bytes(9000))
    assert "cannot download" in tiny.run("classify", tiny.incoming, status=78).stderr


def test_the_system_unit_does_not_hide_examples_in_tmp():
    folders = {"incoming": ("/srv/in",), "destination": "/srv/out", "state": "/srv/state"}
    config = load_config(DEFAULTS).model_copy(update=folders | {"file": None, "weights": "/srv/w"})
    shown = config.model_copy(update={"categories": [Category(name="a", examples="/var/tmp/a")]})
    assert "PrivateTmp=no" in system_unit(shown, pwd.getpwuid(os.getuid()))


def test_a_drag_into_a_subfolder_is_learned_and_outlasts_a_resort(shown):
    shown.configure(categories=["pets", "flowers/roses"])
    shown.drop({"a.jpg": other(), "b.jpg": leaf(9)})
    shown.run("sort")
    (shown.sorted / "flowers/roses").mkdir(parents=True, exist_ok=True)
    next(shown.sorted.rglob("a.jpg")).rename(shown.sorted / "flowers/roses/a.jpg")
    assert "-> flowers/roses" in shown.run("learn").stdout
    shown.configure(categories=LEAVES | {"flowers/roses": None})
    shown.run("resort")
    assert sorted(tree(shown.sorted)) == ["flowers/roses/a.jpg", "leaves/b.jpg"]
    assert "Nothing new" in shown.run("learn").stdout
    assert labels(shown, other()) == ["flowers/roses"]
