"""Videos in the pipeline: when they wait for a photo, and long copies."""

import errno
import os
import threading

import pytest
from support import DATA, filmed, flower, needs_data, taken, tree, wait_for

from sorter.filing import transfer
from sorter.filing.filer import Filer
from sorter.journal.journal import Journal
from sorter.sorting.retry import NEVER_GIVE_UP, OWN_PHOTO_SECONDS


def test_a_lone_video_is_filed_corrected_and_undone_like_a_photo(bench):
    bench.configure(layout="{label}/{year}")
    bench.sort(files := {"clip.mp4": filmed(2019), "clip.mp4.xmp": b"x", "clip.SRT": b"y"})
    bench.drag("flowers/2019/clip.mp4", "noflowers/clip.mp4")
    assert bench.notice_drags() == 1
    assert bench.trees() == ({}, {f"noflowers/{name}": data for name, data in files.items()})


def test_the_daemon_gives_a_short_clips_photo_time_to_come(bench):
    bench.drop({"a.mp4": filmed(2019), "b.mp4": filmed(2020)})
    bench.start(NEVER_GIVE_UP)
    bench.run(seconds=OWN_PHOTO_SECONDS / 2)
    bench.drop({"a.jpg": taken(2019) + b"other"})
    bench.run()
    assert sorted(bench.view()) == ["flowers/b.mp4", "noflowers/a.jpg", "noflowers/a.mp4"]


def test_a_video_that_cannot_be_judged_still_follows_its_photo(site):
    site.drop(video := {"a.mp4": filmed(2019)})
    site.run("sort", status=1)
    site.start()
    site.drop(photo := {"a.jpg": taken(2019)})
    site.expect({f"flowers/{name}": data for name, data in (photo | video).items()})


@needs_data
def test_a_live_photos_video_waits_and_a_plain_one_does_not(site):
    live = tree(DATA / "formats/live")
    site.drop(half := {name: data for name, data in live.items() if name.endswith(".MOV")})
    site.drop({"plain.mp4": (DATA / "formats/video/plain.mp4").read_bytes()})
    assert "waits for its photo" in site.run("sort").stdout
    assert (tree(site.incoming), len(tree(site.sorted))) == (half, 1)


@pytest.fixture
def slow_copies(bench, monkeypatch):
    """A file of 1,000 bytes is long, and its copy waits until the event is set."""
    gate, real_copy = threading.Event(), transfer._copy

    def copy(step, *rest):
        assert step.signature.size < 1000 or gate.wait(20)
        real_copy(step, *rest)

    monkeypatch.setattr(transfer, "LONG_COPY_BYTES", 1000)
    monkeypatch.setattr(transfer, "_copy", copy)
    bench.action = "copy"
    yield gate
    gate.set()


def step_until(bench, condition):
    def stepped():
        bench.clock.now += 0.2
        bench.pipeline.intake.rescan()
        bench.pipeline.step()
        return condition()

    wait_for(stepped)


def test_a_long_copy_holds_up_no_photo_and_no_other_command(bench, slow_copies):
    bench.drop(videos := {"a.avi": b"a" * 1000, "b.avi": b"b" * 1000})
    bench.start()
    step_until(bench, bench.journal.moves.unfinished)
    bench.drop({"c.jpg": b"photo"})
    step_until(bench, lambda: bench.view() == {"flowers/c.jpg": b"photo"})
    another = Filer(Journal(bench.journal.state))
    assert another.retry_stuck() == [] and len(bench.journal.moves.unfinished()) == 1
    slow_copies.set()
    step_until(bench, lambda: bench.counts() == {"flowers": 3})
    assert {name: bench.view()[f"flowers/{name}"] for name in videos} == videos
    assert bench.report.failures == 0 and not list(bench.journal.state.glob("move-*"))


def test_long_files_that_differ_only_in_the_middle_are_both_kept(bench, slow_copies, monkeypatch):
    monkeypatch.setattr("sorter.filing.background._SAMPLE_BYTES", 10)
    slow_copies.set()
    bench.action = "move"
    for middle in (b"1", b"2", b"2"):
        bench.drop({"a.avi": b"x" * 600 + middle + b"x" * 600})
        bench.start()
        step_until(bench, lambda: not tree(bench.incoming) and not bench.journal.moves.unfinished())
    assert sorted(data[600:601] for data in bench.view().values()) == [b"1", b"2"]


def test_a_long_copy_that_keeps_failing_lets_a_batch_end(bench, slow_copies, monkeypatch):
    def copy(step, *rest):
        if step.signature.size >= 1000:
            raise OSError(errno.ENOSPC, "No space left on device")
        os.link(step.source, step.target)

    monkeypatch.setattr(transfer, "_copy", copy)
    bench.drop(files := {"a.jpg": b"photo", "a.mov": b"v" * 1000, "b.avi": b"v" * 1000})
    bench.start()
    wait_for(lambda: bench.run(seconds=1) or bench.pipeline.is_idle)
    assert bench.report.failures == 2 and tree(bench.incoming) == files


def test_a_stop_breaks_off_a_long_copy_and_the_next_start_finishes_it(site, second_device):
    size = 6 * transfer.LONG_COPY_BYTES
    video = filmed(2019) + (size + 8).to_bytes(4) + b"free"
    site.sorted = second_device
    site.configure(destination=second_device, layout="{label}")
    site.drop({"a.jpg": taken(2019), "a.mov": video})
    os.truncate(site.incoming / "a.mov", len(video) + size)
    site.start()
    wait_for(lambda: [it for it in second_device.glob("flowers/.*") if it.stat().st_size > 1e6])
    site.stop()
    site.drop({"b.jpg": flower()})
    site.start()
    wait_for(lambda: not os.listdir(site.incoming))
    assert sorted(os.listdir(second_device / "flowers")) == ["a.jpg", "a.mov", "b.jpg"]
    assert (second_device / "flowers/a.mov").stat().st_size == len(video) + size
