import json
import os
import subprocess
import sys
import time
from datetime import datetime

import pytest
from PIL import Image
from support import encoded, picture

from sorter.filing.dates import shot_date

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:e="http://ns.adobe.com/exif/1.0/" e:DateTimeOriginal="{}"/>
</rdf:RDF></x:xmpmeta>"""
LATE_IN_UTC = 1551483000  # 2019-03-01 23:30


def takeout(longitude=0.0):
    return json.dumps(
        {"photoTakenTime": {"timestamp": str(LATE_IN_UTC)}, "geoData": {"longitude": longitude}}
    )


@pytest.fixture
def zone():
    with pytest.MonkeyPatch.context() as patch:

        def zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        zone("UTC0")
        yield zone
    time.tzset()


@pytest.fixture
def date(tmp_path, zone):
    def date(photo, companions):
        for name, data in companions.items():
            (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return shot_date([str(tmp_path / name) for name in (photo, *companions)], None)

    return date


def test_the_judged_files_own_date_wins():
    assert shot_date(["20200101.jpg", "gone.xmp"], datetime(2019, 1, 1)) == datetime(2019, 1, 1)


def test_other_pictures_come_before_xmp_then_takeout_then_the_name(date):
    tags = Image.Exif()
    tags[0x8769] = {0x9003: "2017:01:01 00:00:00"}
    companions = {
        "a.json": takeout(),
        "a.xmp": XMP.format("2018-01-01"),
        "a-edited.jpg": encoded(picture(), exif=tags),
    }
    for year in (2017, 2018, 2019):
        assert date("20200101.jpg", companions).year == year
        companions.popitem()
    assert date("20200101.jpg", {}).year == 2020
    assert date("a.jpg", {}) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_sidecars_are_read_in_any_encoding(date, encoding):
    text = '<?xpacket begin=""?>' + XMP.format("2018-01-02T23:04:05-08:00")
    assert date("a.jpg", {"a.xmp": text.encode(encoding)}) == datetime(2018, 1, 2, 23, 4, 5)
    assert date("a.jpg", {"a.json": takeout().encode(encoding)}) == datetime(2019, 3, 1, 23, 30)


@pytest.mark.parametrize(
    ("machine", "name", "longitude", "local"),
    [
        ("UTC0", "a.jpg", 0, "01 23:30"),
        ("JST-9", "a.jpg", 0, "02 08:30"),
        ("UTC0", "a.jpg", 13.4, "02 00:30"),
        ("CET-1", "a.jpg", -3.7, "02 00:30"),
        ("CET-1", "a.jpg", -122.4, "01 15:30"),
        ("CET-1", "IMG_20190302_050000.jpg", 77.2, "02 05:00"),
    ],
)
def test_takeouts_zone_is_by_name_place_or_machine(date, zone, machine, name, longitude, local):
    zone(machine)
    assert f"{date(name, {'a.json': takeout(longitude)}):%d %H:%M}" == local


def test_no_entity_is_expanded(date):
    text = '<!DOCTYPE x [<!ENTITY day "2018-01-02">]>' + XMP.format("&day;")
    assert date("a.jpg", {"a.xmp": text}) is None


@pytest.mark.parametrize(
    "bad",
    [b"", b"\xff\0<", b"[]", b"[" * 9999, b'{"photoTakenTime": {"timestamp": 1e99}}', b"<a>"],
    ids=range(6),
)
def test_a_damaged_companion_gives_way_to_the_name(date, bad):
    assert date("20200101.jpg", dict.fromkeys(["a.xmp", "a.json", "a.mov"], bad)).year == 2020


def test_a_missing_companion_or_a_fifo_is_passed_over(tmp_path):
    os.mkfifo(tmp_path / "a.xmp")
    assert shot_date([str(tmp_path / it) for it in ("a.jpg", "a.xmp", "a.json")], None) is None


def test_dates_load_no_decoder():
    decoders = "{'PIL', 'rawpy', 'pillow_heif', 'pillow_jxl', 'lxml'}"
    code = f"import sys, sorter.filing.dates; assert not {decoders} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
