"""SigLIP itself. These download 813 MB, so they run only with `-m siglip`."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from support import DATA, encoded, needs_data, picture, write

from sorter.config import cache_folder, load_config
from sorter.imaging import open_photo
from sorter.model import embeddings, storage
from sorter.model.classifier import Classifier
from sorter.model.encoders.dinov2 import DINOV2_SMALL
from sorter.model.encoders.fetching import load_part, published_parameter
from sorter.model.encoders.hub import download
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.encoders.siglip.graph import convert
from sorter.model.encoders.siglip.text import TextTower, Tokenizer
from sorter.model.words.advice import doubts_about
from sorter.model.words.preparing import prepare_network
from sorter.model.words.space import PhotoEmbedder, unit
from sorter.model.words.texts import embed_query, embed_texts
from sorter.sorting.model import current_model

pytestmark = pytest.mark.siglip
TEXTS = ["pets", "A photo of a T-shirt, folded.", "  sea   life ", "Vögel 猫", "a cat " * 50]


def page(lines, size, paper="white", ink="black"):
    image = Image.new("RGB", size, paper)
    ImageDraw.Draw(image).multiline_text(
        (20, 20), "\n".join(lines), ink, ImageFont.load_default(20)
    )
    return image


def receipt():
    items = [
        f"1 x {name:14} {n}.{n}9" for n, name in enumerate(["MILK", "BREAD", "EGGS", "TEA"], 1)
    ]
    head = ["CORNER SHOP", "RECEIPT", "12/03/2021 10:41", "-" * 30]
    return page([*head, *items, "-" * 30, "TOTAL   11.36", "CASH   20.00", "THANK YOU"], (260, 380))


def sunset():
    sky = np.linspace((40, 30, 110), (255, 140, 30), 180)[:, None].repeat(320, axis=1)
    image = Image.fromarray(np.vstack([sky, np.full((60, 320, 3), 15)]).astype(np.uint8))
    ImageDraw.Draw(image).pieslice((130, 150, 190, 210), 180, 360, (255, 235, 140))
    return image


def test_bare_names_file_drawn_pictures_with_the_network_from_a_folder(site):
    for network in (DINOV2_SMALL, SIGLIP_BASE):
        (site.home / network.name).symlink_to(download(network).parent)
    site.env |= {"XDG_CACHE_HOME": str(site.home / "cache"), "HF_HUB_OFFLINE": "1"}
    site.configure(weights="default", pretrained=".")
    site.configure(categories=["receipts", "pets", "screen grabs"])
    code = page(
        ["def main():", "    for n in range(9):", "        print(n)"] * 9,
        (1280, 720),
        "#123",
        "#9f9",
    )
    blank = Image.new("RGB", (320, 240), (40, 60, 200))
    site.drop({"a.jpg": encoded(receipt()), "b.png": encoded(code, "PNG"), "c.jpg": encoded(blank)})
    labels = [line["label"] for line in site.json("classify", site.incoming)]
    assert labels == ["receipts", "screen grabs", "noflowers"]


def test_a_query_ranks_its_picture_first(site):
    prepare_network(config := load_config(site.config))
    embed, packed = PhotoEmbedder(cache_folder()), []
    for image in (receipt(), sunset(), picture()):
        write(site.home, {"a.jpg": encoded(image)})
        with open_photo(str(site.home / "a.jpg")) as photo:
            packed.append(embed(photo))
    for row, words in enumerate(["a receipt", "sunset"]):
        assert embeddings.cosines(packed, embed_query(config, words)).argmax() == row


def test_foreign_words_are_told_from_rare_english_ones(site):
    foreign, english = ["Haustiere", "un perro en la playa"], ["axolotls", "holidays in italy"]
    assert list(doubts_about(load_config(site.config), foreign + english)) == foreign


@pytest.mark.parametrize("part", ["picture", "text"])
def test_no_pair_of_products_can_overflow_on_a_processor_without_vnni(site, part):
    prepare_network(load_config(site.config))
    arrays = load_part(SIGLIP_BASE, cache_folder(), part).values()
    assert max(int(np.abs(it).max()) for it in arrays if it.dtype == np.int8) * 255 * 2 < 2**15


@needs_data
def test_categories_leave_the_weights_verdicts_alone_and_store_what_find_would(site):
    site.configure(weights="default")
    plain = Classifier(current_model(load_config(site.config), writable=False))
    site.configure(categories=["pets"])
    with_words = Classifier(current_model(load_config(site.config), writable=False))
    embed = PhotoEmbedder(cache_folder())

    def seen(path, work, *arguments):
        with open_photo(str(path)) as photo:
            return work(photo, *arguments)

    for path in DATA.glob("camera/**/*.jpg"):
        judgement = seen(path, with_words.judge, 0.2)
        assert judgement.evidence == seen(path, plain.judge, 0.2).evidence
        assert judgement.embedding == seen(path, embed)


def test_both_towers_and_the_tokenizer_match_the_reference_implementation(site):
    """Optional: `pip install torch transformers` to run it."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    source = {
        "pretrained_model_name_or_path": SIGLIP_BASE.repository,
        "revision": SIGLIP_BASE.revision,
    }
    reference = transformers.SiglipModel.from_pretrained(**source)
    their_tokens = transformers.SiglipTokenizer.from_pretrained(**source)(
        TEXTS, padding="max_length", truncation=True
    )["input_ids"]
    pixels = np.asarray(sunset().resize((224, 224)))
    with torch.no_grad():
        planes = torch.tensor(pixels / 127.5 - 1).float().permute(2, 0, 1)[None]
        their_picture = reference.vision_model(planes).pooler_output[0].numpy()
        their_texts = reference.text_model(torch.tensor(their_tokens)).pooler_output.numpy()

    published = download(SIGLIP_BASE)
    exact = convert(lambda name: published_parameter(published, name), quantise=False)
    tokens = list(map(Tokenizer(storage.under("tokenizer.", exact)).padded, TEXTS))
    assert tokens == their_tokens
    text_tower = TextTower(storage.under("text.", exact), lambda rows: exact["tokens.table"][rows])
    assert np.abs(np.array(list(map(text_tower, tokens))) - their_texts).max() < 1e-2
    picture_tower = SIGLIP_BASE.load(storage.under("picture.", exact))
    assert np.abs(picture_tower(pixels, 224) - their_picture).max() < 2e-3

    quantised = embed_texts(load_config(site.config), "queries", TEXTS)
    assert (quantised * unit(their_texts)).sum(axis=1).min() > 0.99
    tower = SIGLIP_BASE.load(load_part(SIGLIP_BASE, cache_folder(), "picture"))
    assert unit(tower(pixels, 224)) @ unit(their_picture) > 0.97
