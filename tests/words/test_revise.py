"""What `revised` gives is what opening the photo would give."""

import numpy as np
import pytest
from support import BLUE, GREEN, RED, encoded, picture, write

from sorter.config import cache_folder, load_config
from sorter.imaging import open_photo
from sorter.model.classifier import Classifier
from sorter.model.identity import Identity
from sorter.model.words.space import KIND, PhotoEmbedder
from sorter.sorting.model import current_model
from sorter.sorting.revise import revised
from sorter.sorting.worker_task import Job, analyse
from sorter.training.learning import Correction, forget, learn

COLOURS = [*np.linspace(RED, BLUE, 12), *np.linspace(BLUE, GREEN, 8)]
SOME = {"leaves": {"examples": "examples"}, "shots": "a screenshot", "flowers/roses": None}


class Archive:
    def __init__(self, site):
        self.site = site
        files = {f"{n}.jpg": encoded(picture(it, n)) for n, it in enumerate(COLOURS)}
        write(site.incoming, files := files | {"Screenshot.jpg": encoded(picture(BLUE, 99))})
        self.paths = [str(site.incoming / name) for name in files]

    def model(self, **settings):
        self.site.configure(**settings)
        return current_model(load_config(self.site.config), writable=True)

    def judged(self, model, threshold=0.2):
        classifier = Classifier(model)
        return [analyse(classifier, Job(path, threshold)) for path in self.paths]

    def correct(self, row, verdict, label):
        correction = Correction(f"{row}@0", label, self.paths[row], verdict)
        learn(load_config(self.site.config), [correction], lambda key: False)


@pytest.fixture
def archive(tiny):
    return Archive(tiny)


def reopened(results, fresh, fields=3):
    """The rows that need their photo. All others must have today's verdict."""
    for result, wanted in zip(results, fresh, strict=True):
        assert result is None or result[:fields] == wanted[:fields]
        assert result is None or not result.evidence or result.model == wanted.model
    return [row for row, result in enumerate(results) if result is None]


@pytest.mark.parametrize("categories", [None, SOME])
def test_with_no_change_each_comes_back_itself(archive, categories):
    stored = archive.judged(archive.model(categories=categories))
    assert all(
        new is old for new, old in zip(revised(archive.model(), 0.2, stored), stored, strict=True)
    )
    assert max(len(it.evidence) for it in stored) < 60


@pytest.mark.parametrize("threshold", [0.2, 0.05, 0.9])
def test_changed_words_examples_and_thresholds_open_no_photo(archive, threshold):
    stored = archive.judged(archive.model(categories=["pets"]))
    model = archive.model(categories=SOME)
    fresh = archive.judged(model, threshold)
    assert revised(model, threshold, stored) == fresh
    assert len({it.verdict for it in fresh}) >= 3


def test_removing_all_categories_gives_the_weights_own_verdicts_back(archive):
    stored = archive.judged(archive.model(categories=SOME))
    model = archive.model(categories=None)
    assert reopened(revised(model, 0.2, stored), archive.judged(model)) == []


def test_a_first_category_opens_only_photos_that_find_has_not_indexed(archive):
    stored = archive.judged(archive.model())
    embed = PhotoEmbedder(cache_folder())
    for row in range(2, len(stored)):
        with open_photo(archive.paths[row]) as photo:
            stored[row] = stored[row]._replace(embedding=embed(photo), embedding_kind=KIND)
    model = archive.model(categories=SOME)
    assert revised(model, 0.2, stored) == [None, None, *archive.judged(model)[2:]]


def test_other_weights_open_every_photo(archive, contrary):
    stored = archive.judged(archive.model(categories=SOME))
    assert not any(revised(archive.model(weights=contrary), 0.2, stored))


def test_a_correction_among_categories_opens_no_photo(archive):
    stored = archive.judged(archive.model(categories=SOME))
    archive.correct(11, "noflowers", "leaves")
    model = archive.model()
    fresh = archive.judged(model)
    assert revised(model, 0.2, stored) == fresh and fresh[11].verdict == "leaves"


@pytest.mark.parametrize("categories", [None, SOME])
def test_a_correction_opens_only_what_it_bears_on_and_so_does_forgetting_it(archive, categories):
    stored = archive.judged(archive.model(categories=categories))
    archive.correct(0, "flowers", "noflowers")
    model = archive.model()
    taught = archive.judged(model)
    rows = reopened(revised(model, 0.2, stored), taught)
    assert 0 in rows and len(rows) < len(stored) / 2
    forget(load_config(archive.site.config))
    assert reopened(revised(archive.model(), 0.2, taught), stored) == [0]


@pytest.mark.parametrize("is_taught", [False, True])
def test_what_earlier_releases_stored_is_still_current(archive, is_taught):
    if is_taught:
        archive.correct(0, "flowers", "noflowers")
    model = archive.model()
    identity = Identity.parse(model.identity)
    as_released = {"model": identity.lessons or identity.weights, "evidence": ""}
    stored = [it._replace(**as_released) for it in archive.judged(model)]
    assert all(new is old for new, old in zip(revised(model, 0.2, stored), stored, strict=True))
    assert revised(model, 0.2, [stored[0]._replace(model="")]) == [None]
    rows = reopened(revised(model, 0.6, stored), archive.judged(model, 0.6), fields=2)
    assert is_taught or not rows


@pytest.mark.parametrize("threshold", [0.02, 0.3, 0.95])
def test_with_several_looks_a_new_threshold_opens_only_photos_that_need_another(site, threshold):
    archive = Archive(site)
    model = archive.model(weights="default")
    stored, fresh = archive.judged(model), archive.judged(model, threshold)

    def looks(analysis):
        return {word.partition(":")[0] for word in analysis.evidence.split()[2:]}

    needing = [row for row in range(len(fresh)) if looks(fresh[row]) - looks(stored[row])]
    assert reopened(revised(model, threshold, stored), fresh) == needing
