"""What is chosen, and that nothing else ever moves."""

import pillow_heif
import pytest
from review.served import flowers, names_in, no_flower
from selenium.webdriver.common.keys import Keys
from support import encoded, flower, picture, tree

from benchmarks import browsers


def moved(bench):
    return names_in(bench.sorted / "noflowers")


def test_a_refresh_in_the_background_leaves_the_choice_alone(bench, server, page):
    bench.sort(flowers(8))
    bench.drag("flowers/f001.jpg", "noflowers/f001.jpg")
    survey = server.hold_up("api/survey")
    page.open(server.address + "#show=all")
    page.enlarge("f005.jpg")
    page.wait_for_the_picture()
    assert page.texts("#total") == ["7 photos filed"]
    survey.open()
    page.expect("#total", ["8 photos filed"])
    page.press("2")
    page.expect("#message", ["Moved f005.jpg to noflowers."])
    assert moved(bench) == ["f001.jpg", "f005.jpg"]


def test_no_key_moves_a_photo_that_is_not_chosen_or_has_left_the_screen(bench, server, page):
    bench.sort(flowers(40))
    page.open(server.address)
    page.scroll_to(1000)
    page.press("m", "2", "y")
    page.expect_words("#message", "Nothing is chosen")
    page.scroll_to(0)
    page.press(Keys.RIGHT)
    assert page.names(".pointed") == ["f000.jpg"]
    page.scroll_to(1000)
    page.press("m")
    page.finish_all_actions()
    assert not moved(bench)


def test_the_larger_view_never_shows_one_picture_under_anothers_name(bench, server, page):
    pillow_heif.register_heif_opener()
    bench.sort(flowers(1))
    bench.sort({"slow.heic": encoded(picture(size=(128, 64)), "HEIF")})
    heic = server.hold_up("picture/2?large")
    page.open(server.address)
    page.enlarge("f000.jpg")
    page.wait_for_the_picture()
    page.press(Keys.RIGHT)
    page.expect("#viewer .name", ["slow.heic"])
    assert page.texts(".stage") == ["Loading…"] and not page.count(".stage img")
    page.click(page.find("#move[aria-disabled=true]"))
    page.press("m", "2")
    heic.open()
    assert page.find(".stage img").get_property("naturalWidth") == 128
    page.finish_all_actions()
    assert not moved(bench)


def test_arrows_among_many_labels_move_nothing_until_enter(bench, serve, configure, page):
    categories = [*(f"kind {letter}" for letter in "abcdefghij"), "flowers/roses"]
    bench.sort(flowers(4))
    page.open(serve(configure(categories=categories)).address)
    page.card("f000.jpg", ".move").send_keys(Keys.DOWN)
    page.press(Keys.ESCAPE)
    page.click(page.card("f000.jpg", ".move"))
    page.press(Keys.ENTER, Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ESCAPE)
    page.finish_all_actions()

    page.press(Keys.RIGHT, "m", Keys.DOWN, Keys.DOWN, Keys.ENTER)
    page.expect("#message", ["Moved f000.jpg to flowers/roses."])
    page.press("m", "kind j", Keys.ENTER, "0", "m", "3")
    page.expect("#message", ["Moved f003.jpg to kind a."])
    assert names_in(bench.sorted) == [
        *("flowers/roses/f000.jpg", "kind a/f003.jpg", "kind j/f001.jpg", "noflowers/f002.jpg")
    ]


def test_a_double_click_on_move_moves_one_photo_once(bench, server, page):
    bench.sort(flowers(5))
    page.open(server.address)
    page.double_click(page.card("f000.jpg", ".move"))
    page.expect("#message", ["Moved f000.jpg to noflowers."])
    page.enlarge("f002.jpg")
    page.wait_for_the_picture()
    page.actions().click(page.find("#move")).pause(0.15).click().perform()
    page.expect("#message", ["Moved f002.jpg to noflowers."])
    page.wait_for_the_picture()
    page.press("y")
    page.expect("#message", ["Confirmed f003.jpg."])
    assert moved(bench) == ["f000.jpg", "f002.jpg"]


def test_photos_chosen_by_click_and_shift_click_move_and_return_as_one(bench, server, page):
    bench.sort(flowers(9) | {"f002.xmp": b"sidecar"})
    before = tree(bench.sorted)
    page.open(server.address)
    page.click(page.card("f001.jpg"))
    page.shift_click(page.card("f004.jpg"))
    page.click(page.card("f003.jpg"))
    page.click(page.card("f007.jpg", ".tick"))
    page.expect("#chosen", ["4 chosen"])
    page.click(page.find("#move"))
    page.expect("#message", ["Moved 4 photos to noflowers."])
    assert moved(bench) == ["f001.jpg", "f002.jpg", "f002.xmp", "f004.jpg", "f007.jpg"]
    page.click(page.find("#undo"))
    page.expect("#message", ["Undone: Moved 4 photos to noflowers."])
    assert tree(bench.sorted) == before


def test_photos_can_be_chosen_by_keyboard_alone(bench, server, page):
    bench.sort(flowers(6))
    page.open(server.address)
    page.press(Keys.RIGHT, Keys.SPACE, Keys.RIGHT, Keys.RIGHT)
    page.actions().key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT).perform()
    assert page.names(".ticked") == ["f000.jpg", "f002.jpg", "f003.jpg"]
    assert page.count(".tick[aria-checked=true]") == 3
    page.press("2")
    page.expect("#message", ["Moved 3 photos to noflowers."])
    page.scroll_to(1000)
    page.press("a", "y")
    page.expect("#message", ["Confirmed 3 photos."])
    assert moved(bench) == ["f000.jpg", "f002.jpg", "f003.jpg"]


def test_a_confirmed_photo_leaves_the_doubtful_until_that_is_undone(bench, server, page):
    bench.sort(flowers(3))
    before = tree(bench.sorted)
    page.open(server.address)
    page.click(page.card("f001.jpg", ".confirm"))
    page.expect("#shows small", ["2", "1", "3"])
    page.reload()
    assert page.names() == ["f000.jpg", "f002.jpg"]
    page.press("u")
    page.expect("#shows small", ["3", "0", "3"])
    assert "f001.jpg" in page.names() and tree(bench.sorted) == before


def test_arrows_choose_photos_after_a_click_on_a_label(bench, server, page):
    bench.sort(flowers(3) | {"other.jpg": no_flower()})
    page.open(server.address)
    page.click(page.find("#labels button", "flowers"))
    page.expect(".card .name", list(flowers(3)))
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert page.names(".pointed") == ["f001.jpg"]
    assert page.texts("#labels [aria-pressed=true] .label") == ["flowers"]


def test_a_phone_has_taps_whole_names_large_targets_and_a_lasting_undo(bench, server, page):
    name = "PXL_20240817_153012345.PORTRAIT.jpg"
    bench.sort({name: flower(9)})
    bench.sort(flowers(3) | {"bad.jpg": b"junk"})
    browsers.resize(page.driver, 360, 740)
    page.open(server.address)
    page.press_button("Date and folder")
    page.tap(page.card(name))
    page.expect("#chosen", ["1 chosen"])
    page.tap(page.card("f000.jpg"))
    page.expect("#chosen", ["2 chosen"])
    page.tap(page.find("#move"))
    page.expect("#message", ["Moved 2 photos to noflowers."])
    page.tap(page.card("f001.jpg"))
    too_small = page.run("""
        return [...document.querySelectorAll("button, input, select, summary")]
          .filter(it => it.checkVisibility() && Math.min(it.offsetWidth, it.offsetHeight) < 44)
          .map(it => it.outerHTML)""")
    cut_off = page.run("""
        return [document.documentElement, ...document.querySelectorAll(".card .name")]
          .filter(it => it.scrollWidth > it.clientWidth
            || it.matches(".name") && it.scrollHeight > it.clientHeight + 1)
          .map(it => it.className)""")
    assert (too_small, cut_off) == ([], [])
    page.reload()
    page.tap(page.find("#undo"))
    page.expect_words("#message", "Undone")
    assert not moved(bench)


def test_confirm_and_move_stay_put_on_a_phone_as_a_second_photo_is_ticked(bench, server, page):
    bench.sort(flowers(2))
    browsers.resize(page.driver, 420, 720)
    page.open(server.address)
    places = []
    for count, name in enumerate(flowers(2), 1):
        page.click(page.card(name))
        page.expect("#chosen", [f"{count} chosen"])
        places.append([page.find(button).rect for button in ("#confirm", "#move")])
    assert places[0] == places[1]


@pytest.mark.parametrize("width", [740, 900])
def test_nothing_in_the_dock_is_squeezed_in_a_narrow_window(bench, server, page, width):
    bench.sort(flowers(2))
    browsers.resize(page.driver, width, 720)
    page.open(server.address)
    page.press(Keys.RIGHT, "y")
    page.expect("#message", ["Confirmed f000.jpg."])
    overflowing = """return [...document.querySelectorAll('#dock, #dock button')]
        .filter(it => it.scrollWidth > it.clientWidth).map(it => it.id)"""
    assert not page.run(overflowing)
    assert page.find("#message").rect["height"] < 30  # One line.
