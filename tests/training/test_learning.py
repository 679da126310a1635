import contextlib
import shutil

import pytest
from bench import relabel
from support import DATA, flower, needs_data, other, tree, wait_for, write

from sorter.filing.filer import Filer
from sorter.journal.journal import Journal


def label_of(site, data):
    write(site.home, {"probe.jpg": data})
    return site.json("classify", site.home / "probe.jpg")[0]["label"]


@pytest.mark.parametrize("keeps_inode", [True, False])
def test_a_drag_is_learned_withdrawn_and_reset(site, toy, keeps_inode):
    site.drop({"trip/a.jpg": flower(1), "trip/a.xmp": b"x", "b.jpg": flower(2), "c.jpg": flower(3)})
    site.drop({"d.jpg": other()})
    site.run("sort")
    old, new = site.sorted / "flowers/trip/a.jpg", site.sorted / "noflowers/a.jpg"
    shutil.copyfile(old, new) if not keeps_inode else old.rename(new)
    old.unlink(missing_ok=True)
    (site.sorted / "flowers/b.jpg").unlink()
    (site.sorted / "flowers/c.jpg").rename(site.sorted / "c.jpg")
    untouched = toy.read_bytes(), site.config.read_bytes()

    assert "1 flowers -> noflowers" in site.run("learn").stdout
    assert (site.sorted / "noflowers/a.xmp").exists()
    assert [label_of(site, flower(n)) for n in (1, 2, 3)] == ["noflowers", "flowers", "flowers"]
    assert "Nothing new" in site.run("learn").stdout
    site.run("learn", "--reset")
    assert label_of(site, flower(1)) == "flowers"

    site.run("learn")
    new.rename(old)
    assert "Withdrew 1" in site.run("learn").stdout
    assert label_of(site, flower(1)) == "flowers"
    assert untouched == (toy.read_bytes(), site.config.read_bytes())


@pytest.mark.parametrize("back_to_incoming", [False, True])
def test_a_correction_that_is_undone_teaches_no_more(site, back_to_incoming):
    site.drop({"a.jpg": flower()})
    site.run("sort")
    with contextlib.closing(Journal(site.state)) as journal:
        relabel(Filer(journal), 1, "noflowers", ["flowers", "noflowers"])
    site.run("learn")
    assert label_of(site, flower()) == "noflowers"
    site.run("undo", *["--since", "1h"] * back_to_incoming)
    assert "Withdrew 1" in site.run("learn").stdout
    assert label_of(site, flower()) == "flowers"


def test_a_running_daemon_uses_what_is_learned(site):
    site.start()
    site.drop({"a.jpg": flower()})
    site.expect({"flowers/a.jpg": flower()})
    (site.sorted / "flowers/a.jpg").rename(site.sorted / "noflowers/a.jpg")
    site.run("learn")
    wait_for(lambda: site.events("reloaded"))
    site.drop({"again.jpg": flower()})
    site.expect({"noflowers/a.jpg": flower(), "noflowers/again.jpg": flower()})


@needs_data
def test_twenty_corrections_carry_over_to_their_kind_alone(site):
    site.configure(weights="default", workers=2)
    leaves = sorted(DATA.glob("photos/*/noflowers/garden-plants-*"))
    unrelated = [path for path in sorted(DATA.glob("photos/val/*/*")) if "plants" not in path.name]

    def labels(paths):
        return [line["label"] for line in site.json("classify", *paths)]

    before = labels(unrelated[::4])
    site.drop({path.name: path.read_bytes() for path in leaves[:20]})
    site.run("sort")
    write(site.sorted / "flowers", tree(site.sorted / "noflowers"))
    shutil.rmtree(site.sorted / "noflowers")
    site.run("learn")
    assert set(labels(leaves[:20])) == {"flowers"}
    assert labels(leaves[20:]).count("flowers") >= 0.8 * len(leaves[20:])
    changed = sum(old != new for old, new in zip(before, labels(unrelated[::4]), strict=True))
    assert changed <= 0.01 * len(before)
