import random

import pytest
from support import BLUE, flower, taken, tree

from sorter.config.template import checked_template
from sorter.filing.layout import Archive, folder_for
from sorter.journal.records import Route

LABELS = ["flowers", "flowers/roses", "noflowers"]


def route(layout, date="2019-03-01", folder="trip/day 1"):
    return Route("move", checked_template(layout), (), "phone", folder, date)


@pytest.mark.parametrize(
    ("layout", "dated", "undated"),
    [
        ("{label}/{folder}", "flowers/trip/day 1", "flowers/trip/day 1"),
        ("{label}/{year}/{month}", "flowers/2019/03", "flowers/undated"),
        (" {Label} / { YEAR }/", "flowers/2019", "flowers/undated"),
        ("{year}/{label}/{month}-{day}", "2019/flowers/03-01", "undated/flowers"),
        ("{label}/{year}/{year}-{month}-{day}", "flowers/2019/2019-03-01", "flowers/undated"),
        ("{label}/Photos of {year}", "flowers/Photos of 2019", "flowers/undated"),
        ("{label}/{year}-{month} {source}", "flowers/2019-03 phone", "flowers/undated phone"),
        ("{source}/{folder}/{label}", "phone/trip/day 1/flowers", "phone/trip/day 1/flowers"),
    ],
)
def test_a_layout_names_folders_and_one_undated_stands_for_the_date(layout, dated, undated):
    assert folder_for("/out", "flowers", route(layout)) == f"/out/{dated}"
    assert folder_for("/out", "flowers", route(layout, date="")) == f"/out/{undated}"


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ("{label}/{yaer}", "did you mean `{year}`"),
        ("{label}/{camera}", "the fields are"),
        ("{label}/{year:>9}", "unknown field"),
        ("{label}/{folder.__class__}", "unknown field"),
        ("{year}", "must stand once"),
        ("{label}-{year}", "as a whole folder"),
        ("{label}/{label}", "must stand once"),
        ("../{label}", "leave the destination"),
        ("{label}/../..", "leave the destination"),
        ("/srv/{label}", "leave the destination"),
        ("~/{label}", "leave the destination"),
        ("{label}/.{year}", "cannot start with a dot"),
        ("{label}\\{year}", "backslash"),
        ("{label}/{year", "no partner"),
        ("“{label}/{year}”", "curly quotes"),
    ],
)
def test_a_layout_that_cannot_work_is_refused_with_its_cause(layout, cause):
    with pytest.raises(ValueError, match=cause):
        checked_template(layout)


def test_the_label_is_read_back_from_any_path_that_a_layout_makes():
    rng = random.Random(0)
    pieces = ["{year}", "{month}", "{year}-{month}-{day}", "{source}", "{folder}", "a (b)+"]
    for _ in range(2000):
        folders = ["{label}", *rng.sample(pieces, rng.randrange(4))]
        rng.shuffle(folders)
        date, label = rng.choice(["", "2019-03-01"]), rng.choice(LABELS)
        made = route("/".join(folders), date, rng.choice(["", "a", "a/b\nc", "noflowers", "2019"]))
        path = folder_for("/out", label, made) + "/x.jpg"
        place = Archive("/out", [made.layout], LABELS).place_of(path)
        assert (place.label, place.under(label)) == (label, path), made


def test_a_folder_that_only_has_a_labels_name_is_under_no_label():
    archive = Archive("/out", ["{year}/{label}", "{label}/{folder}"], LABELS)
    assert archive.place_of("/out/2020/noflowers/any/where/x.jpg").label == "noflowers"
    assert archive.place_of("/out/flowers/noflowers/x.jpg").label == "flowers"
    assert archive.place_of("/out/albums/flowers/x.jpg") is None


def test_a_shot_is_filed_by_its_one_date_and_never_by_its_mtime(site):
    takeout = b'{"photoTakenTime": {"timestamp": "1497614400"}}'  # Midday on 16 June 2017.
    site.configure(layout="{label}/{year}/{month}")
    site.drop({"x/a.jpg": taken(2019), "x/a.jpg.json": takeout, "b.jpg": taken(2020, BLUE)})
    site.drop({"c.jpg": flower(1), "c.jpg.json": takeout, "d.jpg": flower(2)})
    site.drop({"IMG-20180304-WA0001.jpg": flower(3)})
    site.run("sort")
    assert sorted(tree(site.sorted)) == [
        *("flowers/2017/06/c.jpg", "flowers/2017/06/c.jpg.json"),
        "flowers/2018/03/IMG-20180304-WA0001.jpg",
        *("flowers/2019/01/a.jpg", "flowers/2019/01/a.jpg.json"),
        *("flowers/undated/d.jpg", "noflowers/2020/01/b.jpg"),
    ]


def test_a_sidecar_that_comes_late_brings_its_shot_out_of_undated(bench):
    bench.configure(layout="{label}/{year}")
    bench.sort({"a.jpg": b"photo"})
    bench.sort({"a.jpg.json": (takeout := b'{"photoTakenTime": {"timestamp": "1497614400"}}')})
    assert bench.view() == {"flowers/2017/a.jpg": b"photo", "flowers/2017/a.jpg.json": takeout}
    assert not bench.undo()
    assert bench.trees() == ({"a.jpg": b"photo", "a.jpg.json": takeout}, {})


@pytest.mark.parametrize("layout", ["{label}/{year}", "{year}/{label}"])
def test_a_drag_to_anywhere_under_another_label_is_a_correction(bench, layout):
    bench.configure(layout=layout)
    bench.sort({"a.jpg": taken(2019), "a.xmp": b"x"})
    album = layout.format(label="noflowers", year=2021) + "/my album"
    bench.drag(layout.format(label="flowers", year=2019) + "/a.jpg", f"{album}/a.jpg")
    assert bench.notice_drags() == 1
    assert (bench.counts(), sorted(bench.view())) == (
        {"noflowers": 1},
        [f"{album}/a.jpg", f"{album}/a.xmp"],
    )


def test_sorting_within_one_folder_files_nothing_twice(bench):
    bench.configure(destination=bench.incoming, layout="{folder}/{label}")
    for _ in range(2):
        bench.sort({"trip/a.jpg": b"photo"} if not tree(bench.incoming) else {})
        assert tree(bench.incoming) == {"trip/flowers/a.jpg": b"photo"}
