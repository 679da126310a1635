import pytest
from imaging.filmed import ffmpeg, filmed, needs_ffmpeg
from support import BLUE, RED, picture

from sorter.sorting.worker_task import Job, MaybeUnfinishedError, analyse

pytestmark = needs_ffmpeg


def test_a_video_gets_the_label_of_most_of_its_frames(site, tmp_path):
    paths = []
    for name, usual, middle in (("red", RED, BLUE), ("blue", BLUE, RED)):
        for second, colour in enumerate([usual, usual, middle, usual, usual]):
            picture(colour, second).save(tmp_path / f"{second}.bmp")
        stills = ("-framerate", "1", "-i", tmp_path / "%d.bmp", "-r", "10", "-g", "5")
        paths.append(ffmpeg(*stills, "-pix_fmt", "yuv420p", tmp_path / f"{name}.mp4"))
    assert [it["label"] for it in site.json("classify", *paths)] == ["flowers", "noflowers"]


def test_a_video_that_may_still_grow_is_not_judged(tmp_path):
    with pytest.raises(MaybeUnfinishedError):
        analyse(None, Job(filmed(tmp_path / "a.mts"), 0.2, is_finished=False))
