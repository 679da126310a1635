"""A label goes into a sidecar and comes out again, and all else in it stays."""

import contextlib
import io
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pillow_heif
import pytest
from PIL import Image
from support import DATA, encoded, filmed, flower, needs_data, picture, write

from sorter.filing.keywords import SidecarError, reverted, sidecars_for, with_keyword

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
}
TAGS = ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")
needs_darktable = pytest.mark.skipif(not shutil.which("darktable-cli"), reason="needs darktable")


def xmp(body="", attributes=""):
    spaces = "".join(f'\n   xmlns:{prefix}="{space}"' for prefix, space in SPACES.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">\n'
        f"  <rdf:Description rdf:about=''{spaces} {attributes}>\n   {body}\n  </rdf:Description>\n"
        " </rdf:RDF>\n</x:xmpmeta>\n"
    ).encode()


def bag(tag, *words, kind="Bag"):
    items = "".join(f"<rdf:li>{word}</rdf:li>" for word in words)
    return f"<{tag}><rdf:{kind}>{items}</rdf:{kind}></{tag}>"


def lists(sidecar):
    """The three lists, as another parser sees them."""
    root = ElementTree.fromstring(sidecar.removesuffix(b"\0" * 8))
    return [[item.text for item in root.findall(f".//{tag}/*/*", SPACES)] for tag in TAGS]


def only_gained(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


def exiftool(*arguments):
    command = ["exiftool", "-q", "-m", "-s3", "-overwrite_original", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


@pytest.fixture
def photo(tmp_path):
    write(tmp_path, {"a.jpg": flower()})
    return tmp_path / "a.jpg"


def tagged(sidecar, photo, label="flowers"):
    return with_keyword(sidecar, label, [str(photo)])


OLD = xmp(bag("dc:subject", "été"), 'xmp:Rating="3" crs:Note="a > b"')
SHAPES = {
    "plain": OLD,
    "padded": b'<?xpacket begin=""?>\n' + OLD + b" " * 2000 + b'<?xpacket end="w"?>' + b"\0" * 8,
    "bom": b"\xef\xbb\xbf" + OLD,
    "crlf": OLD.replace(b"\n", b"\r\n"),
    "one line": OLD.replace(b"\n", b""),
    "utf-16": OLD.decode().encode("utf-16"),
    "utf-16 without bom": OLD.decode().encode("utf-16-be"),
    "latin-1": b'<?xml version="1.0" encoding="ISO-8859-1"?>' + OLD.decode().encode("latin-1"),
    "comments": xmp("<!-- </rdf:RDF> -->" + bag("dc:subject", "<![CDATA[été]]><!--x-->")),
    "seq": xmp(bag("dc:subject", "été", kind="Seq")),
    "prefixes": OLD.replace(b"rdf", b"r").replace(b"-r-", b"-rdf-").replace(b"dc:", b"lr2:")
    .replace(b":dc", b":lr2"),
    "no wrapper": re.sub(rb"</?x:xmpmeta.*?>\s*", b"", OLD),
    "several": OLD.replace(b"<rdf:Desc", b"<rdf:Description rdf:about=''/><rdf:Desc"),
    "empty list": xmp(bag("dc:subject", "été") + "<digiKam:TagsList><rdf:Seq/></digiKam:TagsList>"),
}  # fmt: skip
NOT_LISTS = {
    "attribute": xmp("", 'xmp:Rating="3" dc:subject="été"'),
    "only an attribute": xmp("", 'dc:subject="été"'),
    "text": xmp("<dc:subject>été</dc:subject><xmp:Rating>3</xmp:Rating>"),
}


@pytest.mark.parametrize("shape", SHAPES | NOT_LISTS)
def test_any_form_of_sidecar_gains_the_keyword_once(shape, photo):
    before = (SHAPES | NOT_LISTS)[shape]
    after = tagged(before, photo, "花 & <co>")
    assert lists(after) == [["été", "花 & <co>"]] * 3
    assert only_gained(before, after) or shape in NOT_LISTS
    assert (b"Rating" in after) == (b"Rating" in before)
    assert tagged(after, photo, "花 & <co>") == after


def test_new_lines_end_as_the_old_ones_do(photo):
    assert b"\n" not in tagged(SHAPES["crlf"], photo).replace(b"\r\n", b"")


@pytest.mark.parametrize("before", [None, b"", b" \n"])
def test_each_list_spells_a_nested_label_its_own_way(before, photo):
    after = tagged(before, photo, "flowers/red|white")
    assert lists(after) == [["flowers", "red|white"], ["flowers|red/white"], ["flowers/red|white"]]
    assert reverted(after, before, after, "flowers/red|white") == before


def test_a_label_that_xml_cannot_hold_still_gives_a_valid_sidecar(photo):
    assert lists(tagged(None, photo, "a\x01\udcff\nb"))[0] == ["a\ufffd\ufffd\nb"]


def test_a_new_list_starts_with_the_others_and_keeps_their_levels(photo):
    before = xmp(bag(TAGS[0], "Music", "AC/DC", "loose") + bag(TAGS[1], "Music|AC/DC"))
    assert lists(tagged(before, photo))[2] == ["Music/AC|DC", "loose", "flowers"]


def test_the_keywords_of_a_photo_pasted_into_this_one_are_not_taken_for_its_own(photo):
    inner = f"<rdf:Description>{bag(TAGS[0], 'theirs')}</rdf:Description>"
    after = tagged(xmp(f"<crs:Pantry>{inner}</crs:Pantry>"), photo)
    assert inner.encode() in after
    assert lists(after)[2] == ["flowers"]


@pytest.mark.parametrize(
    ("sidecar", "cause"),
    [
        (OLD[:-30], "not valid XML"),
        (b"\0" * 100, "not valid XML"),
        (b"<html/>", "not XMP"),
        (flower(), "not UTF-8"),
        (b'<?xml version="1.0" encoding="rot13"?>' + OLD, "not ROT13"),
        (b'<!DOCTYPE x [<!ENTITY e "text">]>' + xmp(bag(TAGS[0], "&e;")), "DOCTYPE"),
        (xmp(bag(TAGS[0], "a", kind="Alt")), "dc:subject is not a list"),
        (xmp("<dc:a>" * 5000 + "</dc:a>" * 5000), "nested"),
        (OLD + b" " * (16 << 20), "larger than 16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_unsafe_to_rewrite_is_refused_with_its_cause(sidecar, cause, photo):
    with pytest.raises(SidecarError, match=cause):
        tagged(sidecar, photo)


def test_damage_to_a_sidecar_raises_nothing_else_and_damage_to_a_photo_nothing(photo):
    rng = random.Random(0)
    whole = encoded(picture(), xmp=OLD, exif=credited())
    for _ in range(400):
        sidecar, jpeg = bytearray(rng.choice(list(SHAPES.values()))), bytearray(whole)
        sidecar[rng.randrange(400)] = jpeg[rng.randrange(800)] = rng.randrange(256)
        photo.write_bytes(jpeg)
        assert "flowers" in lists(tagged(None, photo))[2]
        with contextlib.suppress(SidecarError):
            after = tagged(bytes(sidecar), photo)
            assert tagged(after, photo) == after


def credited(date=None):
    exif = Image.Exif()
    exif[0x013B], exif[0x9C9E] = "Ann", "win; dows\0".encode("utf-16-le")
    if date:
        exif.get_ifd(0x8769)[0x9003] = date
    return exif.tobytes()


def test_a_new_sidecar_repeats_what_people_said_but_no_edits_and_no_rival_date(photo):
    attributes = 'xmp:Rating="4" crs:Exposure="1" xmp:CreateDate="2020-02-02"'
    embedded = xmp(bag("dc:description", "A rose", kind="Alt"), attributes)
    photo.write_bytes(encoded(picture(), xmp=embedded, exif=credited("2019:01:01 12:00:00")))
    after = tagged(None, photo)
    assert set(ElementTree.fromstring(after).itertext()) >= {"4", "A rose", "Ann", "win", "dows"}
    assert b"Exposure" not in after
    assert b"CreateDate" not in after
    assert b"Rating" not in tagged(xmp(), photo)
    photo.write_bytes(encoded(picture(), xmp=embedded))
    assert b"2020-02-02" in tagged(None, photo)


def test_keywords_in_a_jpegs_extended_xmp_are_found(photo):
    head = b"http://ns.adobe.com/xmp/extension/\0" + b"0" * 32 + len(OLD).to_bytes(4)
    pieces = [head + at.to_bytes(4) + OLD[at : at + 300] for at in range(0, len(OLD), 300)]
    segments = b"".join(b"\xff\xe1" + (len(it) + 2).to_bytes(2) + it for it in pieces)
    photo.write_bytes(flower()[:2] + segments + flower()[2:])
    assert lists(tagged(None, photo))[2] == ["été", "flowers"]


def test_keywords_in_a_photos_sloppy_xmp_are_found(photo):
    sloppy = OLD.decode().replace("a > b", "\0").encode("latin-1") + b"junk"
    photo.write_bytes(encoded(picture(), xmp=sloppy))
    assert lists(tagged(None, photo))[2] == ["été", "flowers"]


def test_a_new_sidecar_repeats_the_shared_one_that_it_hides(photo):
    write(photo.parent, {"a.xmp": OLD})
    after = tagged(None, photo)
    assert lists(after)[2] == ["été", "flowers"]
    assert b"Rating" in after


def test_each_sidecar_takes_after_its_own_picture(tmp_path):
    write(tmp_path, {"a.jpg": encoded(picture(), xmp=OLD), "a-edited.jpg": flower()})
    files = [f"{tmp_path}/a.jpg", f"{tmp_path}/a-edited.jpg"]
    found = [lists(with_keyword(None, "x", files, path))[0] for path in sidecars_for(files)]
    assert found == [["été", "x"], ["x"]]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a.jpg a.jpg.json a.aae", "a.jpg.xmp"),
        ("a.jpg a.xmp", "a.xmp"),
        ("a.JPG A.jpg.XMP a.Xmp", "A.jpg.XMP a.Xmp"),
        ("a.jpg a.CR2", "a.jpg.xmp a.CR2.xmp"),
        ("a.jpg a.CR2 a.xmp", "a.xmp"),
        ("a.jpg a.CR2 a.CR2.xmp a_01.CR2.xmp", "a.CR2.xmp a_01.CR2.xmp a.jpg.xmp"),
        ("a.HEIC a.MOV", "a.HEIC.xmp"),
        ("a.mp4", "a.mp4.xmp"),
        ("a.jpg a.kept-2.xmp", "a.jpg.xmp"),
    ],
)
def test_the_sidecars_that_programs_read_get_the_keyword(files, expected):
    found = sidecars_for([f"/in/{name}" for name in files.split()])
    assert found == [f"/in/{name}" for name in expected.split()]


def test_the_longest_name_gets_a_short_sidecar_unless_another_photo_would_share_it(tmp_path):
    stem = "é" * 125
    write(tmp_path, {f"{stem}.jpg": b""})
    assert sidecars_for([f"{tmp_path}/{stem}.jpg"]) == [f"{tmp_path}/{stem}.xmp"]
    write(tmp_path, {f"{stem}.png": b""})
    with pytest.raises(SidecarError, match="too long"):
        sidecars_for([f"{tmp_path}/{stem}.jpg"])


def test_undo_keeps_a_keyword_that_the_photo_had(photo):
    photo.write_bytes(encoded(picture(), xmp=xmp(bag(TAGS[0], "flowers"))))
    for label in ("flowers", "flowers/roses"):
        written = tagged(None, photo, label)
        assert lists(reverted(written + b"\n", None, written, label)) == [["flowers"]] * 3


def test_undo_keeps_a_level_that_a_later_keyword_needs(photo):
    written = tagged(None, photo, "flowers/roses")
    current = tagged(written, photo, "flowers/tulips")
    assert reverted(current, None, written, "flowers/roses") == tagged(
        None, photo, "flowers/tulips"
    )


def test_undo_leaves_a_sidecar_that_it_cannot_parse(photo):
    with pytest.raises(SidecarError):
        reverted(OLD[:-30], OLD, tagged(OLD, photo), "flowers")


def reserialised(sidecar):
    root = ElementTree.fromstring(sidecar)
    root.find(f"{{{RDF}}}RDF").append(ElementTree.Element(f"{{{RDF}}}Description", edit="later"))
    return ElementTree.tostring(root)


def test_in_random_stories_nothing_is_hidden_and_undo_takes_only_what_was_added(photo):
    words = ["flowers", "roses", "été", "R&amp;B", "Ann"]

    def random_xmp():
        chosen = [tag for tag in TAGS if rng.random() < 0.5]
        return xmp("".join(bag(tag, *rng.sample(words, rng.randrange(3))) for tag in chosen))

    for seed in range(300):
        rng = random.Random(seed)
        embedded, before = random_xmp(), rng.choice([None, random_xmp(), random_xmp()])
        label = rng.choice(["flowers", "flowers/roses", "pets"])
        photo.write_bytes(encoded(picture(size=(8, 8)), xmp=embedded))
        old = lists(before or xmp())
        had = {word for entries in old + lists(embedded) for word in entries}

        written = tagged(before, photo, label)
        assert label in lists(written)[2], seed
        assert tagged(written, photo, label) == written, seed
        assert reverted(written, before, written, label) == before, seed

        undone = reverted(reserialised(written), before, written, label)
        assert b"later" in undone, seed
        for was, now, after in zip(old, lists(written), lists(undone), strict=True):
            assert set(now) >= set(after) == (set(was) or had), seed


@needs_data
@pytest.mark.parametrize("name", ["darktable", "digikam", "lightroom"])
def test_a_real_sidecar_keeps_every_byte(name, photo):
    before = (DATA / f"formats/xmp/{name}.xmp").read_bytes()
    after = tagged(before, photo)
    assert only_gained(before, after)
    for old, new in zip(lists(before), lists(after), strict=True):
        assert set(new) == {*(old or lists(before)[0]), "flowers"}


@needs_exiftool
def test_keywords_that_exiftool_put_in_any_format_stay_in_sight(tmp_path):
    heic = io.BytesIO()
    pillow_heif.from_pillow(picture()).save(heic)
    formats = ("jpeg", "png", "tiff", "webp", "gif", "avif")
    files = {f"a.{it}": encoded(picture(), it.upper()) for it in formats}
    write(tmp_path, files | {"a.heic": heic.getvalue(), "a.mov": filmed(2020)})
    paths = sorted(tmp_path.iterdir())
    edits = ["-HierarchicalSubject=Orte|Köln", "-IPTC:Keywords=grün", "-Keys:Keywords=film,clip"]
    exiftool(*edits, "-IPTC:Caption-Abstract=Dom", *paths)
    more = {".jpeg": ["grün"], ".png": ["grün"], ".tiff": ["grün"], ".mov": ["film", "clip"]}
    for path in paths:
        after = tagged(None, path)
        assert lists(after)[2] == ["Orte/Köln", *more.get(path.suffix, []), "flowers"], path
        assert (b">Dom<" in after) == ("grün".encode() in after)


@needs_exiftool
def test_exiftool_reads_the_keywords_and_its_edit_outlives_undo(photo):
    photo.write_bytes(encoded(picture(), xmp=xmp(bag(TAGS[0], "flowers"), 'xmp:Rating="4"')))
    sidecar, written = photo.with_suffix(".xmp"), tagged(None, photo, "flowers/roses")
    sidecar.write_bytes(written)
    asked = ("-Warning", "-Subject", "-HierarchicalSubject", "-TagsList", "-Rating", sidecar)
    seen = ["flowers, roses", "flowers, flowers|roses", "flowers, flowers/roses", "4"]
    assert exiftool(*asked).splitlines() == seen
    exiftool("-Rating=5", "-Subject+=mine", sidecar)
    sidecar.write_bytes(reverted(sidecar.read_bytes(), None, written, "flowers/roses"))
    assert exiftool(*asked).splitlines() == ["flowers, mine", "flowers", "flowers", "5"]


def developed(photo):
    """What darktable makes of a photo and its sidecar: the pixels, the keywords and the rating."""
    out = photo.with_name("out.jpg")
    out.unlink(missing_ok=True)
    command = ["darktable-cli", photo, out, "--core", "--library", ":memory:"]
    command += ["--configdir", photo.with_name("config"), "--cachedir", photo.with_name("cache")]
    command += ["--conf", "plugins/lighttable/export/metadata_flags=2f"]
    subprocess.run(command, check=True, capture_output=True, timeout=100)
    with Image.open(out) as image:
        return image.tobytes(), *exiftool("-Subject", "-XMP:Rating", out).splitlines()


@needs_exiftool
@needs_darktable
def test_darktable_sees_old_and_new_keywords_and_still_applies_its_history(photo):
    photo.write_bytes(encoded(picture(), xmp=xmp(bag(TAGS[0], "old"), 'xmp:Rating="4"')))
    sidecar = photo.with_name("a.jpg.xmp")
    plain, *_ = developed(photo)
    sidecar.write_bytes(tagged(None, photo, "flowers/roses"))
    assert developed(photo) == (plain, "flowers, old, roses", "4")

    mirror = 'd:num="0" d:operation="flip" d:enabled="1" d:modversion="2" d:params="02000000"'
    history = f"<d:history><rdf:Seq><rdf:li {mirror}/></rdf:Seq></d:history>"
    attributes = 'xmlns:d="http://darktable.sf.net/" d:xmp_version="4" d:history_end="1"'
    before = xmp(history + bag(TAGS[0], "edit"), f'{attributes} xmp:Rating="2"')
    before = re.sub(rb"\bd(?=[:=])", b"darktable", before)
    sidecar.write_bytes(before)
    edited, *_ = developed(photo)
    sidecar.write_bytes(tagged(before, photo))
    assert edited != plain
    assert developed(photo) == (edited, "edit, flowers, old", "2")
