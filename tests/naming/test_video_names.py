import pytest

from sorter.naming.names import closeness, kind_of, parse
from sorter.naming.renaming import renamed, second_name, suffixed

UUID = "0B9A1C2D-3E4F-4A5B-8C6D-7E8F9A0B1C2D"


def pair(names):
    first, *companions = map(parse, names)
    return all(closeness(companion, [first]) for companion in companions)


@pytest.mark.parametrize(
    "names",
    [
        "IMG_1.MOV IMG_E1.MOV IMG_1.AAE IMG_1.MOV.xmp",
        "a.mp4 a-edited.mp4 a.mp4.supplemental-metadata.json a.xmp",
        "DJI_1.MP4 DJI_1.SRT DJI_1.LRF DJI_1.LRV DJI_1.THM",
        "GX010001.MP4 GL010001.LRV GX010001.THM",
        "GH020001.MP4 GL020001.LRV",
    ],
)
def test_a_videos_companions_follow_it_under_any_name(names):
    video, *companions = shot = names.split()
    assert pair(shot) and pair(suffixed(shot, "_3f9c01d2"))
    holiday = f"holiday.{parse(video).extension}"
    assert pair([holiday, *(renamed(name, video, holiday) for name in companions)])
    assert pair([video, *(second_name(name, video, 2) for name in companions)])


@pytest.mark.parametrize(
    "names",
    [
        "a.mp4 a.mov",
        "a.mov a.jpg",
        "a.mov a-edited.jpg",
        "a.mov a.jpg.xmp",
        "a.jpg a.avi",
        "a.jpg a.srt",
        "GX010001.MP4 GL020001.LRV",
        "GX010001.MP4 GL010001.xmp",
    ],
)
def test_names_that_only_look_alike_do_not_pair(names):
    assert not pair(names.split())


def test_stills_and_videos_can_lead_but_not_half_of_a_moving_photo():
    assert all(parse(it).can_lead for it in ("a.jpg", "a.cr2", "a.MOV", "a.mkv", "IMG_E1.MOV"))
    halves = ("a.MP", "a(1).MP~2", "a.MP.mp4", "a_HEVC.MOV", f"{UUID}_3.mov", "MVIMG_1.mp4")
    assert not any(parse(it).can_lead for it in (*halves, "a.xmp", "a.txt"))
    assert not parse("a.mov").is_photo and not kind_of("a.ts")
