"""Files that arrive find their own shot, and never a stranger's."""

import os

import pillow_heif
import pytest
from support import BLUE, DATA, filmed, named, needs_data, taken, tree, under, write

from sorter.sorting.retry import NEVER_GIVE_UP

pillow_heif.register_heif_opener()
LONG = "Screenshot_20190704-120000_A very long name of an app"
A_YEAR_AGO = (1.7e9, 1.7e9)


def name_with(folder, data):
    [name] = [name for name, found in tree(folder).items() if found == data]
    return name


@pytest.mark.parametrize("order", ["together", "photo first", "photo last"])
@pytest.mark.parametrize(
    "names",
    [
        ["IMG_2.HEIC", "IMG_2_HEVC.MOV"],
        ["PXL_1.MP.jpg", "PXL_1.MP"],
        [f"{LONG}.jpg", f"{LONG[:46]}.json"],
        [f"{LONG[:43]}.jpg", f"{LONG[:43]}.jp.json"],
        ["scan7.jpg", "scan7.json"],
        ["a.DNG", "a_01.DNG.xmp", "a.DNG.pp3", "a.DNG.dop", "a.WAV"],
        ["a.jpg", "a-bearbeitet.jpg", "a_edited.jpg"],
        ["PXL_1.RAW-01.COVER.jpg", "PXL_1.RAW-02.ORIGINAL.dng"],
    ],
    ids=lambda names: names[1],
)
def test_companions_go_with_their_photo_in_any_order(bench, names, order):
    photo, companions = named(names[0]), named(*names[1:])
    drops = {"together": [photo | companions], "photo first": [photo, companions]}
    bench.start(NEVER_GIVE_UP)
    for files in drops.get(order, [companions, photo]):
        bench.drop(files)
        bench.run()
    assert bench.trees() == ({}, under("flowers", photo | companions))
    assert bench.counts() == {"flowers": 1}


def test_a_cut_json_goes_with_the_photo_that_its_title_names(bench):
    photos = {f"{LONG[:46]}1.jpg": b"a", f"{LONG[:46]}2.jpg": b"other"}
    bench.sort(
        photos | {f"{LONG[:46]}.json": b'{"title": "%s2 and more.jpg"}' % LONG[:46].encode()}
    )
    assert (bench.sorted / f"noflowers/{LONG[:46]}.json").exists()


@needs_data
def test_a_real_live_photo_is_filed_whole_and_a_strange_video_is_filed_apart(site):
    files = tree(DATA / "formats/live")
    stranger = {"IMG_7943.MOV": (DATA / "formats/video/iphone.mov").read_bytes()}
    site.drop(files | stranger)
    site.run("sort")
    assert not tree(site.incoming) and len(tree(site.sorted)) == 3
    assert {os.path.basename(name) for name in tree(site.sorted)} > set(files)


@pytest.mark.parametrize("sidecars", [("a.JPG.xmp", "a.jpg.xmp"), ("a.XMP", "a.xmp")])
def test_twins_by_letter_case_each_keep_their_sidecar(bench, sidecars):
    upper, lower = named("a.JPG", sidecars[0]), {"a.jpg": b"other", sidecars[1]: b"its own"}
    bench.sort(upper | lower)
    assert tree(bench.sorted) == under("flowers", upper) | under("noflowers", lower)


def test_capture_times_tell_namesakes_apart(site):
    live = {"IMG_5.HEIC": taken(2026, format="HEIF"), "IMG_5.MOV": filmed(2026)}
    old, lone = {"IMG_5.JPG": taken(2015, BLUE)}, {"b.mp4": filmed(2011)}
    site.drop(live | old | lone | (photo := {"b.jpg": taken(2020)}))
    assert "b.mp4" in site.run("sort", status=1).stderr  # It has no frames to be judged by.
    site.expect(under("flowers", live | photo) | under("noflowers", old), lone)


@pytest.mark.parametrize("dated", [True, False])
def test_a_new_shots_companions_wait_for_their_own_photo(bench, dated):
    bench.drop(old := {"IMG_1.JPG": taken(2025) if dated else b"old"})
    os.utime(bench.incoming / "IMG_1.JPG", A_YEAR_AGO)
    bench.start(NEVER_GIVE_UP)
    bench.run()
    early = named("IMG_1.MOV", "IMG_1.xmp", "IMG_E1.JPG")
    early |= {"IMG_1.MOV": filmed(2026), "IMG_E1.JPG": taken(2026)} if dated else {}
    bench.drop(early)
    bench.run(seconds=4)
    assert bench.trees() == (early, under("flowers", old))
    bench.drop(new := {"IMG_1.JPG": (taken(2026) if dated else b"") + b"other"})
    bench.run()
    assert bench.trees() == ({}, under("flowers", old) | under("noflowers", early | new))


def test_a_sidecar_for_an_old_photo_follows_it_in_the_end(bench):
    bench.drop(photo := named("a.jpg"))
    os.utime(bench.incoming / "a.jpg", A_YEAR_AGO)
    bench.sort()
    bench.sort(sidecar := named("a.xmp"))
    assert bench.trees() == ({}, under("flowers", photo | sidecar))


@pytest.mark.parametrize(
    ("standing", "new"),
    [
        (["IMG_1.HEIC", "IMG_1.MOV"], ["IMG_1.JPG"]),
        (["IMG_1.HEIC"], ["IMG_1.JPG", "IMG_1.MOV"]),
        (["a.cr2"], ["a.jpg"]),
    ],
)
def test_a_new_shot_gets_a_suffix_beside_files_that_would_pair_with_it(bench, standing, new):
    write(bench.sorted / "flowers", named(*standing))
    bench.sort(named(*new))
    added = set(tree(bench.sorted / "flowers")) - set(standing)
    assert len(added) == len(new) and not added & set(new)


@pytest.mark.parametrize(
    ("photo", "companion", "pattern"),
    [
        ("IMG(1).jpg", "IMG.jpg(1).json", "IMG{}.jpg(1).json"),
        ("B.jpg", "B-edited.jpg", "B{}-edited.jpg"),
    ],
)
@pytest.mark.parametrize("late", [False, True])
def test_suffixed_names_still_pair(bench, photo, companion, pattern, late):
    write(bench.sorted / "flowers", {photo: b"a stranger"})
    for files in [named(photo), named(companion)] if late else [named(photo, companion)]:
        bench.sort(files)
    suffix = "_" + name_with(bench.sorted, photo.encode()).split("_")[1][:8]
    assert name_with(bench.sorted, companion.encode()) == "flowers/" + pattern.format(suffix)


@pytest.mark.parametrize(("again", "pairs"), [(b"a.jpg", True), (b"another photo", False)])
def test_a_deleted_photos_sidecar_pairs_only_with_that_photo_again(bench, again, pairs):
    bench.sort(named("a.jpg", "a.xmp"))
    (bench.sorted / "flowers/a.jpg").unlink()
    bench.sort({"a.jpg": again})
    assert (name_with(bench.sorted, again) == "flowers/a.jpg") == pairs


def test_late_companions_follow_even_beside_one_that_cannot(bench):
    bench.sort(named("c.jpg", "c.xmp"))
    bench.sort((late := named("c.MOV", "c.MOV.json")) | (left := named("c.xmp", "c.CR2.xmp")))
    assert bench.trees() == (left, under("flowers", named("c.jpg", "c.xmp") | late))
