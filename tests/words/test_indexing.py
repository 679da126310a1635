"""Photos that were filed without a SigLIP embedding get one at the first search."""

import contextlib
import time

import pytest
from support import flower, other, tree

from sorter.config import load_config
from sorter.journal.analysis import Analysis
from sorter.journal.journal import Journal
from sorter.model.evidence import Evidence
from sorter.sorting import indexing
from sorter.sorting.find import Finder
from sorter.system.locks import filing_lock

PHOTOS = {"a.jpg": flower(), "b.jpg": flower(1), "c.jpg": other(), "Screenshot 1.jpg": other(1)}


@pytest.fixture
def journal(tiny):
    tiny.drop(PHOTOS)
    tiny.run("sort")
    with contextlib.closing(Journal(tiny.state)) as opened:
        yield opened


@pytest.fixture
def finder(tiny, journal):
    return Finder(load_config(tiny.config), journal)


def unheard(done, total):
    pass


def verdicts(journal):
    analyses = journal.analyses.between(1, len(PHOTOS)).values()
    return [it._replace(embedding=b"", embedding_kind="") for it in analyses]


def test_the_first_search_indexes_and_changes_no_verdict_and_no_file(tiny, journal):
    before = verdicts(journal), tree(tiny.sorted)
    first, second = tiny.run("find", "cat"), tiny.run("find", "cat")
    assert "Indexing 4 photos" in first.stderr
    assert len(first.stdout.splitlines()) == len(PHOTOS)
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert (verdicts(journal), tree(tiny.sorted)) == before


@pytest.mark.parametrize("has_evidence", [True, False], ids=["today's", "an earlier release's"])
def test_new_categories_open_no_indexed_photo(tiny, journal, finder, has_evidence):
    if not has_evidence:
        journal.run("UPDATE analyses SET evidence = ''")
    finder.index(unheard)
    assert "S" in {Evidence.parse(it.evidence).origin for it in verdicts(journal)}
    tiny.configure(categories=["screenshots"])
    assert "opened" not in tiny.run("resort").stdout
    assert "screenshots/Screenshot 1.jpg" in tree(tiny.sorted)


def test_a_photo_of_which_only_the_verdict_was_kept_is_indexed_too(journal, finder):
    journal.run("DELETE FROM analyses")
    finder.index(unheard)
    assert len(finder.by_words("cat", 9)) == len(PHOTOS)


def test_work_is_stored_as_it_goes_and_the_lock_is_free_between(tiny, finder, monkeypatch):
    monkeypatch.setattr(indexing, "_STORE_SECONDS", 0)

    def progress(done, total):
        with filing_lock(tiny.state, pytest.fail):
            assert finder.unindexed() == total - done

    assert finder.index(progress) == {}


def test_an_interrupted_run_keeps_what_it_did(finder):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finder.index(interrupt)
    assert finder.unindexed() == 1


def test_missing_photos_start_no_worker_and_are_indexed_when_they_are_back(tiny, finder):
    tiny.sorted.rename(tiny.home / "elsewhere")
    assert finder.index(lambda done, total: pytest.fail("workers were started")) == {}
    assert finder.unindexed() == 0
    (tiny.home / "elsewhere").rename(tiny.sorted)
    assert finder.unindexed() == len(PHOTOS)


def test_an_unreadable_photo_waits_until_it_changes_or_a_day_has_passed(tiny, finder, monkeypatch):
    (damaged := tiny.sorted / "flowers/a.jpg").write_bytes(b"junk")
    (tiny.sorted / "flowers/b.jpg").rename(tiny.sorted / "noflowers/b.jpg")
    assert list(finder.index(unheard)) == [str(damaged)]
    assert (finder.unindexed(), len(finder.by_words("cat", 9))) == (0, 3)
    with monkeypatch.context() as patch:
        tomorrow = time.time() + 25 * 60 * 60
        patch.setattr(time, "time", lambda: tomorrow)
        assert finder.unindexed() == 1
    damaged.write_bytes(flower())
    assert finder.unindexed() == 1


def test_a_photo_that_is_edited_meanwhile_keeps_no_outdated_embedding(tiny, finder):
    def edit(done, total):
        if done == total:
            (tiny.sorted / "flowers/a.jpg").write_bytes(other(5))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "_STORE_SECONDS", 1000)
        finder.index(edit)
    assert finder.unindexed() == 1


def test_the_pages_of_larger_embeddings_are_freed(tmp_path):
    large = Analysis("flowers", 0, 0, embedding=bytes(2244))
    with contextlib.closing(Journal(tmp_path)) as journal, journal.transaction():
        for number in range(100):
            journal.analyses.add(number, large)
        for number in range(100):
            journal.analyses.renew(number, large._replace(embedding=bytes(772)))
        assert journal.value("PRAGMA freelist_count") > 65
