"""A journal of format 3 opens whole, with the record of what was learned."""

from pathlib import Path

import pytest
from released_site import unpack
from support import SIDECAR, tree

RELEASED = Path(__file__).parent / "format-3"
PATH_COLUMNS = {
    "shots": ["destination"],
    "layouts": ["destination"],
    "files": ["origin", "family", "path"],
    "steps": ["source", "target", "old_link"],
    "notes": ["path", "detail"],
}


@pytest.fixture
def released(site):
    site.configure(layout="{label}/{year}/{month}")
    return unpack(RELEASED, PATH_COLUMNS, site, RELEASED.parent / "format-2/hue.safetensors")


def test_counts_and_corrections_are_as_they_were(released):
    [status] = released.json("status")
    assert status["filed"] == {"flowers": 3, "noflowers": 2}
    assert status["in_place"] == {"flowers": 2, "noflowers": 1}
    assert "Nothing new to learn; 1 correction in use" in released.run("learn").stdout
    assert "0 of 8" in released.run("resort").stdout


def test_every_action_can_be_undone(released):
    released.run("undo")
    assert (released.sorted / "flowers/2020/linked.jpg").resolve().parent.name == "album"
    for _ in range(3):  # The symlink, the copy, and the tags.
        released.run("undo")
    left = {"flowers/2019/a.jpg", "flowers/2019/a.xmp"}
    assert set(tree(released.sorted)) == left | {
        f"noflowers/undated/{name}" for name in ("b.jpg", "taught.jpg")
    }
    assert not (released.sorted / "flowers/2020/linked.jpg").is_symlink()
    library = tree(released.home / "library")
    assert set(library) == {"bare.jpg", "tagged.jpg", "tagged.jpg.xmp"}
    assert library["tagged.jpg.xmp"] == SIDECAR
