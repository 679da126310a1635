"""A page that is reloaded, or stays open while the world changes."""

from review.served import flowers, names_in, no_flower
from selenium.webdriver.common.keys import Keys
from support import wait_for

from benchmarks import browsers

TOP_CARD = """
    const cards = [...document.querySelectorAll(".card")];
    const top = cards.find(it => it.getBoundingClientRect().bottom > 0);
    return top?.querySelector(".name")?.textContent
"""


def test_a_reload_keeps_the_filters_the_place_and_the_undo_history(bench, server, page):
    bench.sort(flowers(70) | {"other.jpg": no_flower()})
    page.open(server.address)
    page.click(page.find("#labels button", "flowers"))
    page.expect("#total", ["70 photos match"])
    page.press(Keys.RIGHT, "m", "m")
    page.expect("#message", ["Moved f001.jpg to noflowers."])
    page.scroll_to(2500)
    name = wait_for(lambda: page.run(TOP_CARD))
    page.reload()
    assert page.texts("#labels [aria-pressed=true] .label") == ["flowers"]
    # Two photos have left the list, so its row may now begin two earlier.
    assert 0 <= int(name[1:4]) - int(wait_for(lambda: page.run(TOP_CARD))[1:4]) < 5
    page.press("u", "u")
    page.expect("#message", ["Undone: Moved f000.jpg to noflowers."])
    assert names_in(bench.sorted / "noflowers") == ["other.jpg"]


def test_a_narrower_window_keeps_the_place(bench, server, page):
    bench.sort(flowers(70))
    page.open(server.address)
    page.scroll_to(2500)
    name = wait_for(lambda: page.run(TOP_CARD))
    browsers.resize(page.driver, 360, 740)
    wait_for(lambda: name in page.names() and page.count(".card") <= 18)
    assert int(name[1:4]) - int(page.run(TOP_CARD)[1:4]) in (0, 1)


def test_back_closes_the_larger_view_and_a_reload_keeps_it(bench, server, page):
    bench.sort(flowers(3))
    page.open(server.address)
    page.double_click(page.card("f000.jpg"))
    page.press(Keys.RIGHT)
    page.reload()
    page.expect("#viewer .name", ["f001.jpg"])
    page.driver.back()
    page.expect("#viewer .name", [])
    page.expect(".pointed .name", ["f001.jpg"])
    page.press(Keys.ENTER)
    page.expect("#viewer .name", ["f001.jpg"])
    page.press(Keys.ESCAPE, Keys.ESCAPE)
    page.expect("#viewer .name", [])
    assert page.names() == list(flowers(3))


def test_a_tab_from_before_a_restart_says_so(bench, server, page):
    bench.sort(flowers(2))
    page.open(server.address)
    server.restart()
    page.press(Keys.RIGHT, "m")
    page.expect_words("#message", "Each start makes a new one")
    page.expect_words("#problems", "Each start makes a new one")
    page.driver.refresh()
    page.expect_words("body", "Each start makes a new one")
    assert not names_in(bench.sorted / "noflowers")


def test_undo_says_so_if_the_command_has_done_it_already(bench, server, page):
    bench.sort(flowers(2))
    page.open(server.address)
    page.press(Keys.RIGHT, "m")
    page.expect_words("#message", "Moved")
    assert bench.undo() == []
    page.press("u")
    page.expect_words("#message", "Already undone, by `sorter undo`")
    assert names_in(bench.sorted / "flowers") == list(flowers(2))


def test_the_larger_view_says_why_a_file_cannot_be_shown(bench, server, page):
    bench.sort(flowers(2))
    page.open(server.address)
    (bench.sorted / "flowers/f000.jpg").write_bytes(b"damaged")
    page.enlarge("f000.jpg")
    page.expect_words(".stage", "Not a picture or video in any format")


def test_a_stale_tab_neither_moves_nor_undoes_what_another_has_moved(bench, serve, configure, page):
    bench.sort(flowers(3))
    server, driver = serve(configure(categories=["pets"])), page.driver
    page.open(server.address)
    page.press(Keys.RIGHT, "2")
    page.expect("#shows small", ["2", "1", "3"])
    pulse, first = server.hold_up("api/pulse?"), driver.current_window_handle

    driver.switch_to.new_window("tab")
    try:
        page.open(server.address + "#show=all")
        page.press(Keys.RIGHT, "3", "3")
        page.expect("#message", ["Moved f001.jpg to noflowers."])
    finally:
        driver.close()
        driver.switch_to.window(first)

    page.press("2")
    page.expect("#message", ["f001.jpg was left alone: it has meanwhile been moved to noflowers."])
    page.press("u")
    page.expect_words("#message", "f000.jpg was left alone: it has been moved or confirmed again")
    assert names_in(bench.sorted / "noflowers") == ["f000.jpg", "f001.jpg"]
    pulse.open()
    page.expect("#shows small", ["1", "2", "3"])


def test_a_change_of_config_is_taken_up_and_a_faulty_one_is_named(bench, server, configure, page):
    bench.sort(flowers(2))
    page.open(server.address)
    page.click(page.card("f001.jpg"))
    configure(categories=["pets"], threshold=0.3)
    page.expect("#labels .label", ["flowers", "pets", "noflowers"])
    assert page.texts("#threshold") == ["0.3"]
    configure(threshold="high")
    page.expect_words("#problems", "threshold")
    page.press("2")
    page.expect("#message", ["Moved f001.jpg to pets."])
