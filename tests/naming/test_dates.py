from datetime import datetime

import pytest

from sorter.naming.dates import date_in_name, local_by_name

WITH_TIME = [
    "IMG_20190301_133005.jpg",
    "IMG20190301133005.jpg",
    "20190301_133005(1).jpg",
    "VID_20190301_133005_HSR_120.mp4",
    "PXL_20190301_133005123.MP.jpg",
    "00000IMG_00000_BURST20190301133005123_COVER.jpg",
    "WhatsApp Image 2019-03-01 at 13.30.05 (2).jpeg",
    "WhatsApp Video 2019-03-01 at 1.30.05 PM.mp4",
    "WhatsApp Bild 2019-03-01 um 13.30.05_0a1b2c3d.jpg",
    "00000012-PHOTO-2019-03-01-13-30-05.jpg",
    "Screenshot_20190301-133005_Maps.png",
    "Screenshot_2019-03-01-13-30-05-12_40deb401b9ffe8e1df2f1cc5ba480b12.jpg",
    "Screenshot 2019-03-01 at 1.30.05\u202fPM.png",
    "Captura de pantalla 2019-03-01 a las 1.30.05 p. m..png",
    "Screenshot 2019-03-01 133005.png",
    "Screenshot from 2019-03-01 13-30-05.png",
    "WIN_20190301_13_30_05_Pro.jpg",
    "signal-2019-03-01-133005.jpg",
    "signal-2019-03-01-13-30-05-123.jpg",
    "photo_2019-03-01_13-30-05.jpg",
    "photo_12@01-03-2019_13-30-05.jpg",
    "2019-03-01 13.30.05-1.jpg",
    "FB_IMG_1551447005123.jpg",
    "1551447005123.jpg",
]
DAY_ONLY = [
    "IMG-20190301-WA0001.jpg",
    "VID-20190301-WA0012_3f9c01d2.mp4",
    "2019-03-01 (2).png",
    "20190301 garden.jpg",
]
NO_DATE = [
    "IMG_2019.jpg",
    "P20190301.jpg",
    "DSC_19010203.jpg",
    "000020190301.jpg",
    "IMG_20191301_133005.jpg",
    "IMG_20990301_133005.jpg",
    "2019-02-30.jpg",
    "20190301-1330-4a5b-8c6d-7e8f9a0b1c2d.jpg",
    "ab20190301133005cdef0123456789ab.jpg",
    "20190301_3f9c01d2ab_n.jpg",
    "20190301_10153456789012345_123456789_n.jpg",
    "received_1551447005123.jpeg",
    "9781551447005.jpg",
    "\udce9.jpg",
]


@pytest.mark.parametrize("name", WITH_TIME)
def test_a_name_gives_its_time(name):
    assert date_in_name(name).when == datetime(2019, 3, 1, 13, 30, 5)


@pytest.mark.parametrize("name", DAY_ONLY)
def test_a_name_gives_its_day(name):
    assert date_in_name(name) == (datetime(2019, 3, 1), False, False)


@pytest.mark.parametrize("name", NO_DATE)
def test_what_only_looks_like_a_date_is_none(name):
    assert date_in_name(name) is None


@pytest.mark.parametrize(
    ("name", "seconds", "local"),
    [
        ("VID_20190301_233000.mp4", 0, datetime(2019, 3, 1, 23, 30, 9)),
        ("VID_20190301_232000.mp4", 600, datetime(2019, 3, 1, 23, 30, 9)),
        ("VID_20190301_231500.mp4", 900, datetime(2019, 3, 1, 23, 30, 9)),
        ("VID-20190301-WA0001.mp4", 0, datetime(2019, 3, 1, 23, 59, 59)),
        ("VID_20190301_232200.mp4", 0, None),
        ("VID_20190201_233000.mp4", 0, None),
        ("PXL_20190302_043000000.mp4", 0, None),
    ],
)
def test_a_local_time_in_the_name_tells_the_zone(name, seconds, local):
    assert local_by_name(datetime(2019, 3, 2, 4, 30, 9), name, seconds) == local
