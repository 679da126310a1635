"""Learning, called directly: no journal and no filing."""

import hashlib
import shutil

from support import ROOT, flower, write

from sorter.config import load_config
from sorter.model.corrections import (
    CorrectedPhoto,
    corrections_path,
    needed,
    read_corrections,
    save_corrections,
)
from sorter.model.loading import load_weights
from sorter.sorting.model import current_model
from sorter.training.learning import Correction, forget, learn


def never(key):
    return False


def stored(config):
    weights = load_weights(config)
    return read_corrections(corrections_path(config.state, weights), needed(weights))


def test_corrections_are_added_changed_withdrawn_and_forgotten(site):
    write(site.home, {"a": flower(1), "b": flower(2), "junk": b"junk"})
    a, b, junk, gone = (
        Correction(name, "noflowers", str(site.home / name)) for name in ("a", "b", "junk", "gone")
    )
    config = load_config(site.config)
    learned = learn(config, [a, b, junk, gone, Correction("c", "no such label", a.path)], never)
    assert (learned.new, list(learned.unreadable)) == ([a, b], [junk.path])
    assert str(learn(config, [a], never)) == "Nothing new to learn; 2 corrections in use."

    learn(config, [a._replace(label="flowers")], never)
    assert [(key, photo.label) for key, photo in stored(config).items()] == [
        ("b", "noflowers"),
        ("a", "flowers"),
    ]
    assert str(learn(config, [], lambda key: key == "b")) == "Withdrew 1; 1 now in use."
    assert [forget(config), forget(config)] == [True, False]


def test_the_shipped_weights_read_the_file_that_the_release_wrote(site):
    site.configure(weights="default")
    config = load_config(site.config)
    name = hashlib.sha256(b'[["flowers", "noflowers"], [98, 196]]').hexdigest()[:12]
    assert corrections_path(config.state, load_weights(config)).stem == f"learned-{name}"


def test_learning_shows_the_shortcut_old_corrections_whose_photos_remain(site, capsys):
    write(site.home, {"a": flower(1), "b": flower(2)})
    site.configure(weights="default")
    config = load_config(site.config)
    a, b = (Correction(name, "flowers", str(site.home / name)) for name in "ab")
    learn(config, [a, b], never)
    as_released = {
        key: CorrectedPhoto(label, {name: it for name, it in seen.items() if "dino" in name})
        for key, (label, seen) in stored(config).items()
    }
    save_corrections(corrections_path(config.state, load_weights(config)), as_released)

    (site.home / "b").rename(site.home / "away")
    assert str(learn(config, [a, b], never)) == "Nothing new to learn; 2 corrections in use."
    assert [len(photo.embeddings) for photo in stored(config).values()] == [3, 2]
    assert current_model(config, writable=False).weights.looks[0].sight.side == 98
    assert "`sorter learn`" in capsys.readouterr().err

    (site.home / "away").rename(site.home / "b")
    learn(config, [a, b], never)
    assert current_model(config, writable=False).weights.looks[0].sight.side == 160


def test_released_corrections_are_kept_whole_when_more_are_learned(site):
    released = ROOT / "tests/released/format-1"
    shutil.copytree(released / "state", site.state)
    write(site.home, {"a": flower()})
    site.configure(weights=released / "default.safetensors")
    config = load_config(site.config)
    [(key, before)] = stored(config).items()
    assert learn(config, [Correction("a", "leaves", str(site.home / "a"))], never).total == 2
    after = stored(config)[key]
    assert after.label == before.label
    for name in ("dinov2-small/98", "dinov2-small/196"):
        assert (after.embeddings[name] == before.embeddings[name]).all()
