"""Weights, corrections and a journal of format 2 open whole."""

import json
from pathlib import Path

import pytest
from released_site import unpack
from support import tree

RELEASED = Path(__file__).parent / "format-2"
PATH_COLUMNS = {
    "shots": ["destination"],
    "files": ["origin", "family", "path"],
    "steps": ["source", "target"],
    "notes": ["path", "detail"],
}


@pytest.fixture
def released(site):
    return unpack(RELEASED, PATH_COLUMNS, site)


def test_weights_and_corrections_give_the_verdicts_that_they_gave(released):
    recorded = map(json.loads, (RELEASED / "verdicts-hue-taught.jsonl").read_text().splitlines())
    now = released.json("classify", released.home / "probes")
    assert [it["label"] for it in now] == [it["label"] for it in recorded]


def test_the_journal_knows_enough_for_a_new_layout_and_can_undo_it_all(released):
    assert "Nothing new to learn; 2 corrections in use" in released.run("learn").stdout
    released.configure(layout="{source}/{label}/{year}/{folder}")
    released.run("resort")
    assert set(tree(released.sorted)) == {
        *("in/flowers/2019/trip/day 1/a.jpg", "in/flowers/2019/trip/day 1/a.xmp"),
        *("in/flowers/undated/half.jpg", "in/flowers/undated/half.xmp"),
        *("in/flowers/undated/caf\udce9/c.jpg", "in/noflowers/2018/IMG-20180304-WA0001.jpg"),
        *("in/noflowers/undated/b.jpg", "in/noflowers/undated/taught.jpg"),
        *("in/noflowers/undated/trip/reviewed.jpg", "phone/flowers/2021/DCIM/copied.jpg"),
    }
    for _ in range(3):  # The resort, the move that was killed, and the review page's correction.
        released.run("undo")
    assert "flowers/trip/reviewed.jpg" in tree(released.sorted)
    assert "Withdrew 1" in released.run("learn").stdout


def test_an_original_that_was_copied_is_known_after_a_rename(released):
    (released.home / "phone/DCIM").rename(released.home / "phone/Camera")
    released.run("sort", released.home / "phone", "--action", "copy")
    assert [it for it in tree(released.sorted) if "copied" in it] == ["flowers/Camera/copied.jpg"]
