"""What the page lists, counts and explains."""

import shutil
import subprocess
from datetime import date

import pytest
from review.served import ask, flowers, no_flower
from selenium.webdriver.common.keys import Keys
from support import flower, taken, under

NASTY = '<img src=x onerror="document.title=1">.jpg'


def test_counts_fall_as_photos_are_removed_and_rise_as_they_return(bench, server, page):
    bench.sort(flowers(20))
    page.open(server.address)
    assert page.texts("#total") == ["20 photos filed"]
    for name in flowers(10):
        (bench.sorted / "flowers" / name).unlink()
    for name in flowers(5, start=10):
        bench.drag(f"flowers/{name}", f"album/{name}")
    page.reload()
    assert page.texts("#total") == ["5 photos filed"]
    assert page.texts("#labels small") == ["5", "5", "0"]
    assert page.names() == list(flowers(5, start=15))
    bench.drag("album/f012.jpg", "flowers/f012.jpg")
    page.reload()
    assert page.texts("#total") == ["6 photos filed"]


def test_what_a_first_look_had_no_time_for_is_found_gone_afterwards(bench, server, monkeypatch):
    monkeypatch.setattr("sorter.review.session._FIRST_LOOK_SECONDS", 0)
    bench.sort({f"{number:03}.jpg": b"photo %d" % number for number in range(300)})
    (bench.sorted / "flowers/299.jpg").unlink()
    first = ask(server.address, "api/listing")[1]
    ask(server.address, "api/survey", {})
    assert ask(server.address, "api/pulse")[1]["revision"] != first["revision"]
    assert (first["matches"], ask(server.address, "api/listing")[1]["matches"]) == (300, 299)


def test_filters_by_date_and_folder_count_their_matches(bench, server, page):
    bench.sort({"trip/a.jpg": taken(2015), "trip/day 2/b.jpg": taken(2019, seed=1)})
    bench.sort({"trips/c.jpg": taken(2019, seed=2) + b"other", "undated.jpg": flower(3)})
    page.open(server.address)
    page.press_button("Date and folder")
    page.fill("since", "2019-01-01")
    page.expect(".card .name", ["b.jpg", "c.jpg"])
    assert page.texts("#total") == ["2 photos match"]
    assert page.texts("#labels small") == ["2", "1", "1"]
    page.find("[name=folder]").send_keys("trip", Keys.TAB)
    page.expect(".card .name", ["b.jpg"])
    page.fill("until", "2018-12-31")
    page.expect("#empty h2", ["No photos match"])
    page.press_button("Clear the filters")
    page.expect("#total", ["4 photos filed"])
    page.fill("dates", "filed")
    page.fill("since", f"{date.today().year - 1}-01-01")
    page.expect("#total", ["4 photos match"])


def test_a_disk_that_is_away_is_said_to_be_and_is_no_deletion(bench, server, page):
    bench.sort(flowers(3))
    bench.journal.run("INSERT INTO mounts VALUES (?)", str(bench.sorted))
    shutil.rmtree(bench.sorted)
    page.open(server.address)
    page.expect_words("#problems", f"A disk is away: nothing is mounted at {bench.sorted}")
    assert page.texts("#total") == ["3 photos filed"] and not page.texts("#empty")
    assert page.texts(".card .outcome") == ["Its disk is away."] * 3
    page.press(Keys.RIGHT, "m")
    page.expect_words("#message", "f000.jpg was left alone: nothing is mounted")
    assert not bench.sorted.exists()


def test_all_files_that_failed_are_counted(bench, server, page):
    bench.sort({f"{number}.jpg": b"junk" for number in range(250)})
    page.open(server.address)
    assert page.texts("#failures summary") == ["250 files could not be filed"]
    page.click(page.find("#failures summary"))
    assert page.texts("#failures li")[200:] == ["and 50 more"]


def test_an_empty_page_says_where_to_drop_photos_and_shows_them_as_they_come(bench, server, page):
    page.open(server.address)
    assert page.texts("#empty code")[0] == str(bench.incoming)
    bench.sort(flowers(2))
    page.expect(".card .name", list(flowers(2)))


def test_names_stay_text_and_the_page_explains_itself(bench, server, page):
    bench.sort({NASTY: flower(), "<b>bad.jpg": b"junk", "z.jpg": no_flower()})
    page.open(server.address)
    assert NASTY in page.names() and not page.count("#failures b")
    assert "1–9 move" in page.texts("#hints")[0]  # noqa: RUF001
    assert "how far a photo is from a perfect match" in page.texts("#deviation")[0]
    assert "log scale" in page.texts(".heights")[0]
    assert "log" not in page.texts("#overview figcaption")[0]
    nameless = "return [...document.querySelectorAll('button')].filter(it => it.checkVisibility()"
    assert not page.run(nameless + " && !it.ariaLabel && !/\\w/.test(it.textContent))")
    page.enlarge(NASTY)
    assert page.driver.title != "1"


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg, to make a video")
def test_a_video_is_shown_by_a_frame(site, serve, page):
    film = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=duration=1:size=160x120"]
    subprocess.run([*film, site.incoming / "clip.mp4"], check=True, timeout=60)
    site.run("sort")
    page.open(serve(site.config).address)
    assert page.texts(".badges") == ["Video"]
    page.enlarge("clip.mp4")
    assert page.find(".stage img").get_property("naturalWidth") == 160


def test_thousands_can_be_scrolled_through_and_chosen_with_few_cards(bench, server, page):
    photo = flower()
    bench.sort(under("all", {f"{number:04}.jpg": photo for number in range(1200)}))
    page.open(server.address)
    page.click(page.card("0002.jpg"))
    for pixels in (20_000, 40_000, 1_000_000):
        page.scroll_to(pixels)
        assert 0 < page.count(".card") < 60
    page.shift_click(page.card("1198.jpg"))
    page.expect_words("#chosen", "1,197 chosen (1,1")
    page.press("y")
    page.expect("#shows small", ["3", "1,197", "1,200"])
    page.reload()
    assert page.names() == ["0000.jpg", "0001.jpg", "1199.jpg"]
