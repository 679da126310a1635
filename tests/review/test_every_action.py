"""Moving, confirming and undoing, however the photos were filed."""

import os

import pytest
from bench import LABELS
from review.served import flowers, no_flower
from selenium.webdriver.common.keys import Keys
from support import SIDECAR, flower, wait_for

from sorter.filing.filer import MAX_MOVES, Filer
from sorter.filing.reviewing import GONE, NOT_FILED, Belief, file_as, take_back
from sorter.filing.undo import Choice, undo_chosen
from sorter.system.errors import StateError

WAYS = {
    **{action: {"action": action} for action in ("move", "copy", "link", "symlink", "tag")},
    "only": {"action": "move", "only": ("flowers",)},
}


@pytest.fixture(params=WAYS)
def way(request, bench):
    bench.configure(**WAYS[request.param])
    bench.sort({"a.jpg": no_flower(), "b.jpg": flower(), "b.xmp": SIDECAR})
    return request.param


def files(bench):
    return bench.trees()[0], bench.view()


def shots(bench):
    return bench.journal.shots.filed_between(1, bench.journal.shots.last_number())


def beliefs(bench):
    return [Belief(shot.id, shot.filed_at, shot.label) for shot in shots(bench)]


def test_the_page_shows_moves_and_undoes(bench, way, server, page):
    before = files(bench)
    page.open(server.address)
    wait_for(lambda: page.card("a.jpg").get_property("naturalWidth"))
    page.press(Keys.RIGHT, "m")
    if way == "tag":
        page.expect("#message", ["Labelled a.jpg as flowers."])
        assert b"flowers" in next(bench.incoming.glob("a*.xmp")).read_bytes()
    else:
        page.expect("#message", ["Moved a.jpg to flowers."])
        assert bench.view()["flowers/a.jpg"] == no_flower()
    page.press("u")
    page.expect_words("#message", "Undone")
    assert files(bench) == before


def test_confirming_changes_no_file_and_can_be_taken_back(bench, way):
    before, filer = files(bench), Filer(bench.journal)
    outcome = file_as(filer, beliefs(bench), None, LABELS)
    assert (len(outcome.done), outcome.refused) == (2, {})
    assert len(bench.journal.shots.corrected()) == 2 and files(bench) == before
    assert not take_back(filer, outcome.receipt).refused
    assert not bench.journal.shots.corrected() and files(bench) == before


def test_undoing_one_photo_from_the_command_line_takes_back_its_confirmation(bench, way):
    before, filer = files(bench), Filer(bench.journal)
    first, second = file_as(filer, beliefs(bench), None, LABELS).done
    assert not any(move.error for move in undo_chosen(filer, Choice(shots=[first])))
    assert [it.id for it in bench.journal.shots.corrected()] == [second] and files(bench) == before


def test_a_confirmed_shot_can_still_be_unsorted(bench, way):
    file_as(Filer(bench.journal), beliefs(bench), None, LABELS)
    assert bench.undo(since=0) == []
    assert files(bench) == ({"a.jpg": no_flower(), "b.jpg": flower(), "b.xmp": SIDECAR}, {})


def test_more_photos_than_a_round_are_one_step_for_sorter_undo(bench):
    bench.sort({f"{number}.jpg": b"photo %d" % number for number in range(MAX_MOVES + 10)})
    before = files(bench)
    file_as(Filer(bench.journal), beliefs(bench), "noflowers", LABELS)
    assert bench.counts() == {"noflowers": MAX_MOVES + 10}
    assert bench.undo() == [] and files(bench) == before


def test_a_photo_that_is_not_as_believed_is_left_and_the_rest_move(bench):
    bench.sort(flowers(3))
    deleted, of_another_journal, sound = beliefs(bench)
    os.unlink(shots(bench)[0].photo.path)
    sent = [deleted, of_another_journal._replace(filed_at=1), sound, sound]
    outcome = file_as(Filer(bench.journal), sent, "noflowers", LABELS)
    assert outcome.done == [sound.id]
    assert outcome.refused == {deleted.id: GONE, of_another_journal.id: NOT_FILED}


def test_a_receipt_of_another_journal_undoes_nothing(bench):
    bench.sort(flowers(1))
    receipt = file_as(Filer(bench.journal), beliefs(bench), "noflowers", LABELS).receipt
    with pytest.raises(StateError, match="begun anew"):
        take_back(Filer(bench.journal), receipt._replace(began_at=1))
    assert bench.counts() == {"noflowers": 1}
