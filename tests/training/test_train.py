from PIL import Image
from support import BLUE, GREEN, RED, ROOT, encoded, flower, other, picture, tree, write

from sorter.model.weights import Weights
from sorter.shipped import SHIPPED_WEIGHTS
from sorter.training.recipes import plans_of


def colours(folder, count=8, **labels):
    for label, colour in labels.items():
        write(folder / label, {f"{n}.jpg": encoded(picture(colour, n)) for n in range(count)})
    return folder


def test_own_categories_are_trained_reproducibly_and_filed(site):
    folder = colours(site.home / "set", birds=RED, pets=GREEN, other=BLUE)
    write(folder, {"pets/broken.jpg": b"junk"})
    for workers in (1, 2):
        site.configure(workers=workers)
        result = site.run("train", folder, "--recipe", "hue", "--out", site.home / f"w{workers}")
    assert "broken.jpg" in result.stderr and "go to other/" in result.stdout
    assert (site.home / "w1").read_bytes() == (site.home / "w2").read_bytes()
    site.configure(weights="w1")
    site.drop({"a.jpg": flower(50), "b.jpg": encoded(picture(GREEN, 50)), "c.jpg": other(50)})
    site.run("sort")
    assert set(tree(site.sorted)) == {"birds/a.jpg", "pets/b.jpg", "other/c.jpg"}


def test_a_warm_start_takes_new_labels_and_the_catch_all_is_announced(site, toy):
    folder = colours(site.home / "set", cats=RED, dogs=GREEN)
    assert (
        "go to other/" in site.run("train", folder, "--from", toy, "--out", site.home / "w").stdout
    )
    assert site.json("evaluate", folder, "--weights", site.home / "w")[0]["recall"] == 1
    site.run("train", folder, "--from", toy, "--catch-all", "dogs", "--out", site.home / "w")
    assert Weights.load(site.home / "w").labels.names == ("cats", "dogs")


def test_too_small_a_set_is_refused(site):
    folder = colours(site.home / "set", 2, flowers=RED, noflowers=BLUE)
    assert "flowers has 2" in site.run("train", folder, "--out", site.home / "w", status=2).stderr


def test_the_daemon_runs_article_weights(site):
    folder = colours(site.home / "set", 30, flowers=GREEN, noflowers=BLUE)
    options = ("--recipe", "article", "--depth", 3, "--pretrain", "--restarts", 8)
    site.run("train", folder, *options, "--out", site.home / "w")
    site.configure(weights="w")
    site.start()
    site.drop({"a.jpg": (green := encoded(picture(GREEN, 50))), "b.jpg": other(50)})
    site.expect({"flowers/a.jpg": green, "noflowers/b.jpg": other(50)})


def test_evaluate_counts_names_the_mistakes_and_plots(site):
    folder = colours(site.home / "set", 4, flowers=RED, noflowers=BLUE)
    write(folder, {"noflowers/wrong.jpg": flower()})
    [scores] = site.json("evaluate", folder, "--plot", site.home / "plot.png")
    assert (scores["recall"], scores["false_positive_rate"], scores["precision"]) == (1, 0.2, 0.8)
    assert Image.open(site.home / "plot.png").width > 500
    assert "wrong.jpg" in site.run("evaluate", folder).stdout


def test_the_default_recipe_has_a_head_for_each_encoder_and_wide_bands_for_a_small_set(site):
    folder = colours(site.home / "set", 5, flowers=RED, noflowers=BLUE)
    site.run("train", folder, "--out", site.home / "w")
    quick, small, between, taught, last = looks = Weights.load(site.home / "w").looks
    assert [look.sight.side for look in looks] == [160, 98, 140, 196, 280]
    assert quick.head is not small.head is between.head is taught.head is last.head
    assert all(look.doubt[0] <= -4 and look.doubt[1] >= 4.3 for look in (quick, small))
    assert (between.landmarks, last.landmarks, last.doubt) == (None, None, None)
    assert small.landmarks.embeddings.shape == taught.landmarks.embeddings.shape == (10, 768)
    assert quick.landmarks.embeddings.shape == (10, 2240)


def test_a_warm_start_keeps_the_looks_that_it_is_given(site):
    folder = colours(site.home / "set", 5, birds=RED, other=BLUE)
    for start in (SHIPPED_WEIGHTS["default"], ROOT / "tests/released/format-1/default.safetensors"):
        site.run("train", folder, "--from", start, "--out", site.home / "w")
        assert plans_of(Weights.load(site.home / "w")) == plans_of(Weights.load(start))
        assert site.json("evaluate", folder, "--weights", site.home / "w")[0]["accuracy"] == 1


def test_leaving_sources_out_needs_sources(site):
    folder = colours(site.home / "set", 5, flowers=RED, noflowers=BLUE)
    command = ("train", folder, "--recipe", "hue", "--by-source", "--out", site.home / "w")
    assert "5 or more sources" in site.run(*command, status=2).stderr
    for path in list(folder.glob("*/*")):
        path.rename(path.with_name(f"camera{path.stem}-1.jpg"))
    site.run(*command)
    assert Weights.load(site.home / "w").training["by_source"]
