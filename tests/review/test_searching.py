"""Searching, on the tiny network, to which photos of one colour are alike."""

import shutil

import pytest
import tiny_siglip
from review.served import Gate, ask, names_in
from selenium.webdriver.common.keys import Keys
from support import BLUE, RED, encoded, picture

from sorter.config import load_config
from sorter.review.searching import config_line

PHOTOS = {
    f"{name}{seed}.jpg": encoded(picture(colour, seed))
    for name, colour in {"red": RED, "blue": BLUE}.items()
    for seed in range(3)
}


@pytest.fixture(scope="session")
def tiny_network(tmp_path_factory):
    return tiny_siglip.make_cache(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def download(site, tiny_network, monkeypatch):
    """Stands in for the hub. Three megabytes arrive, and the rest once the gate is opened."""
    gate, cache, hub = Gate(), site.home / "cache", site.home / "hub"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub))
    monkeypatch.setattr("sorter.model.encoders.hub.download", lambda _: pytest.fail("downloaded"))

    def prepare_network(_config):
        blobs = hub / "models--google--siglip-base-patch16-224/blobs"
        blobs.mkdir(parents=True)
        (blobs / "part.incomplete").write_bytes(bytes(3_000_000))
        gate.wait()
        shutil.copytree(tiny_network, cache, dirs_exist_ok=True)

    monkeypatch.setattr("sorter.sorting.downloading.prepare_network", prepare_network)
    yield gate
    gate.open()


def test_a_search_asks_before_it_downloads_and_its_results_can_be_used(site, serve, download, page):
    site.drop(PHOTOS)
    site.run("sort")
    page.open(serve(site.config).address)
    page.press("/", "a red car", Keys.ENTER)
    page.expect_words(
        "#preparation", "download of 813 MB from huggingface.co, and a look at 6 photos"
    )
    assert not download.is_reached.is_set()
    page.press_button("Download and index")
    page.expect("#job .meter p", ["3 of 813 MB"])
    download.open()
    page.expect("#config-line", ["categories: [{red car: [a red car]}]"])
    assert sorted(page.names()) == sorted(PHOTOS)
    page.click(page.find("button", "Copy the line"))
    page.expect_words("#message", "Copied")
    page.press("/")
    page.actions().key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    assert page.find("#search input").get_property("value") == page.texts("#config-line")[0]

    page.click(page.card("blue0.jpg"))
    page.press("s")
    page.expect("#results h2", ["More like blue0.jpg"])
    page.wait_until_loaded()
    assert sorted(page.names()[:2]) == ["blue1.jpg", "blue2.jpg"]
    page.press(Keys.RIGHT, Keys.SPACE, Keys.RIGHT, Keys.SPACE, "m")
    page.expect("#message", ["Moved 2 photos to flowers."])
    assert names_in(site.sorted / "noflowers") == ["blue0.jpg"]
    page.driver.back()
    page.expect("#results h2", ["“a red car”"])


def test_learning_with_categories_asks_before_it_downloads(site, serve, download):
    site.configure(categories=["pets"])
    assert ask(serve(site.config).address, "api/learn", {}) == (200, {"megabytes": 813})
    assert not download.is_reached.is_set()


@pytest.mark.parametrize("words", ["receipts", "a cat: asleep, #1", "../up", "no", "t-shirts"])
def test_the_config_line_keeps_the_categories_and_adds_the_words(site, words):
    described = {"pets": ["a cat", "a dog"], "flowers/roses": None, "sea-life": None}
    site.configure(categories=described | {"oscar": {"examples": "oscar"}})
    config, pasted = load_config(site.config), site.home / "pasted.yaml"
    pasted.write_text(config_line(config, ("flowers", "noflowers"), words))
    *old, new = load_config(pasted).categories
    assert (tuple(old), new.phrases) == (config.categories, (words.lstrip("./"),))


def test_words_that_are_a_label_already_get_no_config_line(site):
    assert not config_line(load_config(site.config), ("flowers", "noflowers"), "the Flowers")
