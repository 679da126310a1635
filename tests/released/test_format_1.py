"""Weights, corrections and a journal of format 1 open whole."""

import json
import shutil
from pathlib import Path

import pytest
from released_site import unpack
from support import tree

RELEASED = Path(__file__).parent / "format-1"
PATH_COLUMNS = {
    "files": ["origin", "family", "destination", "path"],
    "moves": ["source", "target"],
    "notes": ["path", "family", "detail"],
}


@pytest.fixture
def released(site):
    return unpack(RELEASED, PATH_COLUMNS, site)


@pytest.mark.parametrize("name", ["article", "hue", "default", "hue-taught", "default-taught"])
def test_weights_and_corrections_give_the_verdicts_that_they_gave(released, name):
    recipe, _, taught = name.partition("-")
    if not taught:
        shutil.rmtree(released.state)
    released.configure(weights=RELEASED / f"{recipe}.safetensors")
    recorded = map(json.loads, (RELEASED / f"verdicts-{name}.jsonl").read_text().splitlines())
    for then, now in zip(
        recorded, released.json("classify", released.home / "probes"), strict=True
    ):
        assert now["label"] == then["label"]
        assert now["deviation"] == pytest.approx(then["deviation"], abs=0.01)


def test_the_journal_still_explains_every_file(released):
    before = tree(released.state)["journal.sqlite"]
    [status] = released.json("status")
    assert status["filed"] == {"flowers": 4, "noflowers": 3}
    assert (status["failed"], status["undone"]) == (1, 1)
    assert "trip/a_2d5d9704.jpg" in released.run("status", released.incoming / "trip/a.jpg").stdout
    assert tree(released.state)["journal.sqlite"] == before

    assert "Nothing new to learn; 1 correction in use" in released.run("learn").stdout
    released.configure(action="copy")
    assert "1 filed before" in released.run("sort", released.home / "phone").stdout
    assert {"half.jpg", "half.xmp"} <= set(tree(released.sorted / "flowers"))


def test_all_that_the_journal_recorded_can_be_undone(released):
    everything = set(tree(released.sorted).values()) | set(tree(released.incoming).values())
    said = released.run("undo", "--since", "2020-01-01", status=1).stdout
    assert "trip/a.jpg: another file now has the name" in said  # Two photos had that name.
    (released.incoming / "trip/a.jpg").rename(released.incoming / "trip/newer.jpg")
    released.run("undo", status=1)
    dragged = tree(released.sorted)
    assert set(dragged) == {"noflowers/taught.jpg", "noflowers/taught.xmp"}
    back = tree(released.incoming) | tree(released.home / "phone")
    assert {*back.values(), *dragged.values()} == everything
    assert {"half.jpg", "half.xmp", "trip/a.jpg", "trip/a.xmp", "b.jpg"} <= set(back)


def test_a_released_correction_can_be_withdrawn(released):
    (released.sorted / "noflowers/taught.jpg").rename(released.sorted / "flowers/taught.jpg")
    assert "Withdrew 1" in released.run("learn").stdout
    assert (released.sorted / "flowers/taught.xmp").exists()


def test_a_new_layout_finds_the_dates_that_the_journal_did_not_keep(released):
    released.configure(layout="{label}/{year}/{folder}")
    assert "opened" in released.run("resort").stdout
    assert {"noflowers/undated/taught.xmp", "flowers/undated/trip/a.jpg"} <= set(
        tree(released.sorted)
    )
