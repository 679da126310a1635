"""Learn, the preview, and the re-sort."""

import pytest
from review.served import Gate, names_in
from selenium.webdriver.common.keys import Keys
from support import flower, other, tree

from sorter.sorting.resort import Resort


@pytest.fixture
def corrected(site, serve, page):
    """A page on which a.jpg has been corrected. Its two twins have yet to follow."""
    site.drop({"a.jpg": flower(), "b.jpg": flower(), "c.jpg": flower(), "d.jpg": other()})
    site.run("sort")
    page.open(serve(site.config).address)
    page.click(page.card("a.jpg", ".move"))
    page.expect("#message", ["Moved a.jpg to noflowers."])
    return page


def test_a_resort_is_previewed_shows_progress_and_can_be_undone(site, corrected, monkeypatch):
    page, before = corrected, tree(site.sorted)
    page.press("l")
    page.expect("#job h2", ["2 filed photos would now change"])
    page.expect_words("#job .story", "Learned 1 new correction")
    assert page.count("#job .examples img") == 2
    page.press_button("Look through them")
    page.expect(".becomes", ["→ noflowers"] * 2)
    page.click(page.card("c.jpg", ".confirm"))
    page.expect("#results h2", ["1 photo would change"])
    assert tree(site.sorted) == before

    gate, make_round = Gate(), Resort._round
    monkeypatch.setattr(Resort, "_round", lambda *given: gate.wait() or make_round(*given))
    page.press_button("Re-sort")
    page.expect("#job .meter p", ["0 of 4 photos"])
    page.reload()
    page.expect_words("#learn", "Working")
    gate.open()
    page.expect("#message", ["Re-sorted 1 photo."])
    assert names_in(site.sorted / "flowers") == ["c.jpg"]
    page.press("u")
    page.expect("#message", ["Undone: Re-sorted 1 photo."])
    assert tree(site.sorted) == before


def test_a_preview_is_not_carried_out_under_another_config(site, corrected):
    page, before = corrected, tree(site.sorted)
    page.press("l")
    page.expect("#job h2", ["2 filed photos would now change"])
    site.configure(layout="{label}/{year}")
    page.press_button("Re-sort")
    page.expect_words("#job .story", "changed since the preview, so nothing was moved")
    assert tree(site.sorted) == before


def test_a_preview_can_be_stopped_and_one_that_was_hidden_waits(corrected, monkeypatch):
    page, gates = corrected, [Gate(), Gate()]
    waiting, moves = iter(gates), Resort.moves
    monkeypatch.setattr(Resort, "moves", lambda *given: next(waiting).wait() or moves(*given))
    page.press("l")
    page.press_button("Stop")
    page.expect("#job h2", ["Stopping…"])
    gates[0].open()
    page.expect("#job h2", ["Stopped"])
    page.press_button("Close")
    page.press("l")
    page.find("button", "Stop")
    page.press_button("Hide")
    gates[1].open()
    page.press_button("See the result")
    page.expect("#job h2", ["2 filed photos would now change"])


def test_learn_names_a_corrected_photo_that_is_damaged(site, corrected):
    page, damaged = corrected, site.sorted / "noflowers/a.jpg"
    damaged.write_bytes(b"damaged")
    page.press("l")
    page.expect("#job code", [str(damaged)])
    page.expect_words("#job .story", "Nothing new could be learned")
    page.press(Keys.ESCAPE)
    page.click(page.card("d.jpg", ".confirm"))
    page.expect("#message", ["Confirmed d.jpg."])
    page.press("l")
    page.expect_words("#job .story", "Learned 1 new correction")
