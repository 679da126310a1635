"""The pipeline on its own, a step at a time."""

import errno
import os
from itertools import pairwise

import pytest
from support import tree

from sorter.filing import transfer
from sorter.filing.applier import Preview
from sorter.intake.backlog import State
from sorter.sorting.retry import NEVER_GIVE_UP


def fail(monkeypatch, name, code, ending, attempts=None):
    """Make a function of `transfer` fail for files of one ending. Returns the times it did."""
    real, failures = getattr(transfer, name), []

    def failing(step, *rest):
        if step.source.endswith(ending):
            failures.append(attempts and attempts())
            raise OSError(code, os.strerror(code))
        return real(step, *rest)

    monkeypatch.setattr(transfer, name, failing)
    return failures


def test_nothing_is_judged_before_it_has_settled(bench):
    bench.drop({"a.jpg": b"a"})
    bench.start(settle_seconds=60)
    bench.run(seconds=55)
    assert not bench.judge.judged
    bench.run(seconds=6)
    assert bench.trees() == ({}, {"flowers/a.jpg": b"a"})


def test_a_photo_that_changes_while_it_is_judged_is_judged_again(bench):
    bench.drop({"a.jpg": b"a"})
    bench.start()
    judge = bench.judge.result

    def judge_and_change(job):
        result = judge(job)
        if len(bench.judge.judged) == 1:
            bench.drop({"a.jpg": b"now some other photo"})
        return result

    bench.judge.result = judge_and_change
    bench.run()
    assert bench.trees() == ({}, {"noflowers/a.jpg": b"now some other photo"})
    assert not bench.report.failures


def test_retries_come_at_growing_gaps_and_do_not_judge_again(bench, monkeypatch):
    times = fail(monkeypatch, "publish", errno.ENOSPC, "a.jpg", bench.clock)
    bench.drop({"a.jpg": b"a", "b.jpg": b"b"})
    bench.start(NEVER_GIVE_UP)
    bench.run(seconds=1500)
    gaps = [round(later - earlier) for earlier, later in pairwise(times[1:])]
    assert gaps == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300]
    assert len(bench.judge.judged) == 2 and set(tree(bench.sorted)) == {"flowers/b.jpg"}


@pytest.mark.parametrize(("name", "ending"), [("publish", ".xmp"), ("retire", ".jpg")])
def test_a_move_that_cannot_finish_waits_alone_and_is_entered_once(bench, name, ending):
    bench.sorted.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        if name == "retire":  # A duplicate's source is retired, even on one device.
            (bench.sorted / "flowers").mkdir()
            (bench.sorted / "flowers/a.jpg").write_bytes(b"a")
        failures = fail(patch, name, errno.EIO, f"a{ending}")
        bench.drop({"a.jpg": b"a", "a.xmp": b"x"})
        bench.start(NEVER_GIVE_UP)
        bench.run(seconds=100)
        bench.drop({"b.jpg": b"other"})
        bench.run(seconds=100)
        assert 5 < len(failures) < 15 and (bench.sorted / "noflowers/b.jpg").exists()
        assert bench.journal.value("SELECT count(*) FROM moves") == 2
    bench.run()
    filed = {"flowers/a.jpg": b"a", "flowers/a.xmp": b"x", "noflowers/b.jpg": b"other"}
    assert bench.trees() == ({}, filed) and not bench.journal.moves.unfinished()


def test_a_shot_does_not_leave_while_a_companion_is_open_for_writing(bench):
    bench.drop(files := {"a.jpg": b"a", "a.mov": b"v"})
    bench.start(NEVER_GIVE_UP)
    with (bench.incoming / "a.mov").open("ab"):
        bench.run(seconds=60)
        assert bench.trees() == (files, {})
    bench.run()
    assert not tree(bench.incoming)


def test_an_unreadable_companion_stays_and_follows_once_it_is_mended(bench):
    bench.drop({"a.jpg": b"a", "a.mov": b"junk"})
    bench.start(NEVER_GIVE_UP)
    bench.run()
    assert bench.pipeline.backlog.counts[State.FAILED] == bench.report.failures == 1
    bench.drop({"a.mov": b"whole"})
    bench.run()
    assert bench.trees() == ({}, {"flowers/a.jpg": b"a", "flowers/a.mov": b"whole"})


def test_a_preview_reports_the_same_and_changes_nothing(bench):
    bench.drop(files := {"a.jpg": b"a", "a.xmp": b"x", "b.jpg": b"junk"})
    bench.start(applier=Preview(bench.journal))
    bench.run()
    foretold = bench.report
    assert bench.trees() == (files, {}) and not bench.journal.notes.failures(1)
    bench.sort()
    assert (foretold.photos, foretold.actions) == (bench.report.photos, bench.report.actions)
    assert foretold.failures == bench.report.failures == 1


@pytest.mark.parametrize("is_late", [False, True])
def test_a_gopros_small_copy_follows_its_video(bench, is_late):
    videos = {"GX010001.MP4": b"flower", "GH010002.MP4": b"other"}
    if is_late:
        bench.sort(videos)
    bench.sort({"GL010001.LRV": b"1", "GL010002.LRV": b"2"} | ({} if is_late else videos))
    bench.correct("flowers/GX010001.MP4", "noflowers")
    names = (*videos, "GL010001.LRV", "GL010002.LRV")
    assert set(bench.view()) == {f"noflowers/{name}" for name in names}
