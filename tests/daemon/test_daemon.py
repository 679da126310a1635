import os
import shutil
import signal
import time

import psutil
from support import DATA, flower, needs_data, other, tree, wait_for, write


def test_it_files_the_backlog_and_new_drops_from_several_folders(site):
    site.configure(incoming=["in", "phone"])
    site.drop({"old.jpg": flower()})
    daemon = site.start()
    write(site.home / "phone", {"2027/new.jpg": other()})
    site.expect({"flowers/old.jpg": flower(), "noflowers/2027/new.jpg": other()})
    wait_for(lambda: len(site.events("filed")) == 2)
    [status] = site.json("status")
    assert status["running"] and status["pid"] == daemon.pid
    assert status["filed"] == {"flowers": 1, "noflowers": 1}
    assert "already running" in site.run("sort", status=1).stderr
    children = psutil.Process(daemon.pid).children()
    site.stop()
    wait_for(lambda: not any(it.is_running() and it.status() != "zombie" for it in children))
    assert not site.json("status")[0]["running"]


@needs_data
def test_real_photos_are_all_filed_byte_for_byte(site):
    site.configure(weights="default", workers=2)
    site.start()
    wanted = dict(sorted(tree(DATA / "photos/val").items())[::6]) | tree(DATA / "camera")
    site.drop(wanted)
    wait_for(lambda: len(site.events("filed")) == len(wanted), 150)
    assert tree(site.sorted / "flowers") | tree(site.sorted / "noflowers") == wanted
    assert not tree(site.incoming)


def test_a_writer_that_closes_and_pauses_is_filed_once_and_whole(site):
    site.start()
    data = flower(size=(640, 480))
    for part in (b"", data[:900], data[900:-2], data[-2:]):
        assert not tree(site.sorted)
        with (site.incoming / "a.jpg").open("ab") as file:
            file.write(part)
        time.sleep(0.7)
    site.expect({"flowers/a.jpg": data})


def test_preallocated_and_broken_uploads_wait_until_whole(site):
    data = flower(size=(640, 480))
    site.drop({"a.jpg": data[:4000].ljust(len(data), b"\0"), "b.jpg": data[: len(data) * 6 // 10]})
    site.start()
    wait_for(lambda: len(site.events("not filed")) == 2)
    before = (site.incoming / "a.jpg").stat()
    with (site.incoming / "a.jpg").open("r+b") as file:
        file.write(data)
    os.utime(site.incoming / "a.jpg", ns=(before.st_atime_ns, before.st_mtime_ns))
    site.drop({"b.jpg": data})
    site.expect({"flowers/a.jpg": data, "flowers/b.jpg": data})


def test_a_file_still_open_for_writing_is_not_moved(site, second_device):
    site.sorted = second_device
    site.configure(destination=second_device)
    site.start()
    with (site.incoming / "a.jpg").open("wb", 0) as file:
        file.write(flower())
        assert "open for writing" in wait_for(lambda: site.events("not filed yet"))[0]["cause"]
        file.write(b"trailer")
    site.expect({"flowers/a.jpg": flower() + b"trailer"})


def test_an_old_jpeg_without_its_end_marker_is_filed(site):
    site.drop({"a.jpg": flower()[:-2]})
    os.utime(site.incoming / "a.jpg", (1e9, 1e9))
    site.start()
    site.expect({"flowers/a.jpg": flower()[:-2]})


def test_a_temporary_name_is_left_until_renamed(site):
    site.start()
    site.drop({"a.jpg.part": flower(), "b.jpg": other()})
    site.expect({"noflowers/b.jpg": other()}, {"a.jpg.part": flower()})
    (site.incoming / "a.jpg.part").rename(site.incoming / "a.jpg")
    site.expect({"noflowers/b.jpg": other(), "flowers/a.jpg": flower()})


def test_a_corrupt_photo_is_reported_once_across_reloads_and_restarts(site):
    site.drop({"bad.jpg": b"junk"})
    daemon = site.start()
    wait_for(lambda: site.events("not filed"))
    daemon.send_signal(signal.SIGHUP)
    wait_for(lambda: site.events("reloaded"))
    site.stop()
    site.start()
    site.drop({"a.jpg": flower()})
    site.expect({"flowers/a.jpg": flower()}, {"bad.jpg": b"junk"})
    assert len(site.events("not filed")) == 1


def test_a_change_that_sends_no_event_is_found_by_a_rescan(site):
    write(site.home, {"elsewhere": b""})
    os.link(site.home / "elsewhere", site.incoming / "a.jpg")
    site.start()
    wait_for(lambda: site.events("not filed"))
    time.sleep(0.5)
    (site.home / "elsewhere").write_bytes(flower())  # inotify tells only that name's folder.
    site.expect({"flowers/a.jpg": flower()})


def test_incoming_may_be_renamed_recreated_or_a_link(site):
    site.start()
    site.incoming.rename(site.home / "away")
    write(site.home / "real", {"a.jpg": flower()})
    site.incoming.symlink_to(site.home / "real")
    site.expect({"flowers/a.jpg": flower()})
    shutil.rmtree(site.home / "real")
    write(site.home / "real", {"b.jpg": other()})
    site.expect({"flowers/a.jpg": flower(), "noflowers/b.jpg": other()})


def test_a_deleted_journal_costs_no_photo(site):
    site.start()
    for path in site.state.glob("journal*"):
        path.unlink()
    site.drop({"a.jpg": flower()})
    site.expect({"flowers/a.jpg": flower()})
    wait_for(lambda: site.json("status")[0]["filed"] == {"flowers": 1})


def test_killed_workers_are_replaced(site):
    daemon = site.start()
    for number in range(2):
        for child in psutil.Process(daemon.pid).children():
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
        site.drop({f"{number}.jpg": flower()})
        wait_for(lambda: not tree(site.incoming))
    assert len(tree(site.sorted)) == 2


def test_what_cannot_be_removed_or_read_is_told_once_and_recovers(unprivileged, second_device):
    site = unprivileged
    site.sorted = second_device
    site.configure(destination=second_device)
    site.drop({"fixed/a.jpg": flower(), "closed/b.jpg": other()})
    (site.incoming / "fixed").chmod(0o555)
    (site.incoming / "closed").chmod(0)
    site.start()
    wait_for(lambda: site.events("not filed yet"))
    time.sleep(3.5)
    assert len(site.events("not filed")) == len(site.events("cannot read folder")) == 1
    assert not tree(site.sorted)
    for name in ("fixed", "closed"):
        (site.incoming / name).chmod(0o755)
    site.expect({"flowers/fixed/a.jpg": flower(), "noflowers/closed/b.jpg": other()})
