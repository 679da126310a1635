import os
import subprocess
import time

import pytest
from support import DATA, flower, needs_data, other, tree, wait_for, write


def test_photos_are_filed_with_subfolders_bytes_and_times(site):
    site.drop({"trip/a.JPG": flower(), "b.jpeg": other(), "notes.txt": b"x"})
    os.utime(site.incoming / "b.jpeg", ns=(1, 123456789))
    summary = site.run("sort").stdout
    site.expect({"flowers/trip/a.JPG": flower(), "noflowers/b.jpeg": other()}, {"notes.txt": b"x"})
    assert (site.sorted / "noflowers/b.jpeg").stat().st_mtime_ns == 123456789
    assert "Filed 2 photos" in summary and "1 other file" in summary
    assert (site.incoming / "trip").is_dir()


def test_a_dry_run_prints_the_very_plan_and_changes_nothing(site):
    write(site.home, {"one/a.jpg": flower(1), "two/a.jpg": flower(2)})
    arguments = ("sort", site.home / "one", site.home / "two", "--to", site.home / "to")
    before = tree(site.home)
    plan = site.run(*arguments, "--dry-run").stdout
    assert tree(site.home) == before and not (site.home / "to").exists()
    site.run(*arguments)
    assert len(tree(site.home / "to")) == 2
    assert all(f"to/{name} " in plan for name in tree(site.home / "to"))


def test_an_unreadable_file_stays_and_is_named(site):
    site.drop(bad := {"junk.jpg": b"junk", "empty.png": b"", "cut.jpg": flower()[:-300]})
    site.drop({"a.jpg": flower()})
    errors = site.run("sort", status=1).stderr
    site.expect({"flowers/a.jpg": flower()}, bad)
    assert all(errors.count(name) == 1 for name in bad)
    assert "incomplete" in site.run("status", site.incoming / "cut.jpg").stdout


def test_odd_names_all_survive(site):
    names = ["-dash.jpg", "100%s.jpg", "new\nline.jpg", os.fsdecode(b"caf\xe9.jpg"), "\x1b[2J.jpg"]
    names += ["caf\u00e9.jpg", "cafe\u0301.jpg", "a.jpg", "a.JPG", "'; DROP TABLE files;--.jpg"]
    files = {name: flower(seed) for seed, name in enumerate(names)}
    site.drop(files)
    verdicts = site.json("classify", site.incoming)
    assert {os.path.basename(line["path"]) for line in verdicts} == set(names)
    log = site.run("sort", "--verbose").stderr
    assert len(log.splitlines()) == len(names) and "\x1b" not in log
    site.expect({f"flowers/{name}": data for name, data in files.items()})
    site.run("undo")
    site.expect({}, files)


@pytest.mark.parametrize("name", ["IMG_0001.JPG", "x" * 251 + ".jpg"])
def test_clashing_names_all_arrive_and_identical_bytes_only_once(site, name):
    photos = [flower() + bytes([tail]) for tail in (1, 2, 3, 2, 1)]  # All of one size.
    folders = [site.home / str(number) for number in range(len(photos))]
    for folder, data in zip(folders, photos, strict=True):
        write(folder, {name: data})
    site.run("sort", *folders[:4])
    site.run("sort", folders[4])
    assert sorted(tree(site.sorted).values()) == photos[:3]
    assert not any(map(tree, folders))


def test_a_deleted_photo_is_sorted_again(site):
    for _ in range(2):
        site.drop({"a.jpg": flower()})
        site.run("sort")
        site.expect({"flowers/a.jpg": flower()})
        (site.sorted / "flowers/a.jpg").unlink()


@pytest.mark.parametrize("destination", ["in/sorted", "link", "in"])
def test_a_destination_inside_incoming_is_not_scanned(site, destination):
    (site.incoming / "sorted").mkdir()
    (site.home / "link").symlink_to(site.incoming / "sorted")
    site.configure(destination=destination)
    site.drop({"a.jpg": flower()})
    site.run("sort")
    assert "Filed 0 photos" in site.run("sort").stdout
    assert tree(site.home / destination) == {"flowers/a.jpg": flower()}


@pytest.mark.parametrize("old", ["in/sorted", "in"])
def test_an_old_destination_inside_incoming_stays(site, old):
    site.configure(destination=old)
    site.drop({"a.jpg": flower()})
    site.run("sort")
    site.configure(destination="out")
    site.drop({"b.jpg": other()})
    assert "are left alone" in site.run("check").stdout
    site.run("sort")
    assert tree(site.sorted) == {"noflowers/b.jpg": other()}
    site.run("sort", site.home / old / "flowers")  # Unless it is asked for by name.
    assert len(tree(site.sorted)) == 2


def test_a_file_that_never_stops_changing_is_named_and_left(site):
    site.configure(settle_seconds=1)
    site.drop({"a.jpg": flower(), "recording.mp4": b"."})
    batch, began = site.spawn("sort", stderr=subprocess.PIPE), time.monotonic()
    while batch.poll() is None:
        assert time.monotonic() < began + 60
        with (site.incoming / "recording.mp4").open("ab") as file:
            file.write(b".")
        time.sleep(0.05)
    assert batch.returncode == 1 and b"recording.mp4" in batch.stderr.read()
    assert tree(site.sorted) == {"flowers/a.jpg": flower()}


@pytest.mark.parametrize("depth", [1100, 2100])
def test_a_very_deep_photo_is_filed_or_refused_and_holds_up_nothing(site, depth):
    folder = os.open(site.incoming, os.O_RDONLY)
    for _ in range(depth):
        os.mkdir("d", dir_fd=folder)
        folder, outer = os.open("d", os.O_RDONLY, dir_fd=folder), folder
        os.close(outer)
    with open(os.open("deep.jpg", os.O_WRONLY | os.O_CREAT, dir_fd=folder), "wb") as file:
        file.write(flower())
    os.close(folder)
    try:
        site.start()
        site.drop({"a.jpg": other()})
        wait_for(lambda: len(site.events("filed") + site.events("cannot read folder")) == 2)
        site.stop()
        assert (site.sorted / "noflowers/a.jpg").exists() and not site.events("a thread crashed")
        site.run("learn")
        site.run("status")
        assert f"Put back {2 if depth == 1100 else 1} file" in site.run("undo", "--since=1h").stdout
    finally:  # Too deep for pytest to clear away.
        subprocess.run(["rm", "-rf", site.incoming, site.sorted], check=True)


def test_two_daemons_on_one_incoming_folder_double_nothing(site, second_device):
    for side in "ab":
        site.config = site.home / f"{side}.yaml"
        site.configure(destination=second_device / side, state=f"state-{side}")
        site.start()
    site.drop(files := {f"{n % 3}/{n}.jpg": flower() + b"%d" % n for n in range(400)})
    wait_for(lambda: not tree(site.incoming), 100)
    assert sorted(tree(second_device).values()) == sorted(files.values())


def test_sorting_a_label_folder_into_itself_is_refused(site):
    write(site.sorted, {"flowers/a.jpg": flower()})
    assert "where photos are filed" in site.run("sort", site.sorted / "flowers", status=78).stderr
    site.expect({"flowers/a.jpg": flower()})


def test_only_regular_files_in_ordinary_folders_are_touched(site):
    left = ["@eaDir/a.jpg", ".stversions/a.jpg", "#recycle/a.jpg", "._a.jpg", ".stignore"]
    left += ["b.jpg.part", ".b.jpg.Xy12Ab", "My.photoslibrary/originals/a.jpg"]
    site.drop(untouched := dict.fromkeys(left, flower()))
    site.drop({"x.jpg/inner.jpg": other()})
    os.mkfifo(site.incoming / "fifo.jpg")
    for name, target in (("dangling.jpg", "nowhere"), ("loop.jpg", "loop.jpg"), ("up", ".")):
        (site.incoming / name).symlink_to(target)
    site.run("sort")
    site.expect({"noflowers/x.jpg/inner.jpg": other()}, untouched)
    [line] = site.json("classify", site.incoming / "fifo.jpg", status=1)
    assert line["error"] == "not a regular file"


@pytest.mark.parametrize("action", ["copy", "link"])
def test_copy_and_link_leave_originals_and_do_not_redo_them(site, action):
    site.configure(action=action)
    site.drop(files := {"a.jpg": flower(), "b.jpg": other()})
    site.run("sort")
    site.expect({"flowers/a.jpg": flower(), "noflowers/b.jpg": other()}, files)
    assert (site.sorted / "flowers/a.jpg").samefile(site.incoming / "a.jpg") == (action == "link")
    (site.sorted / "flowers/a.jpg").unlink()
    assert "Filed 0 photos" in site.run("sort").stdout
    site.configure(action="move")
    site.run("sort")
    site.expect({"flowers/a.jpg": flower(), "noflowers/b.jpg": other()})


@pytest.mark.parametrize("action", ["move", "link"])
def test_filing_crosses_devices(site, second_device, action):
    site.sorted = second_device
    site.configure(destination=second_device, action=action)
    site.drop({"a.jpg": flower()})
    os.utime(site.incoming / "a.jpg", ns=(1, 123456789))
    site.run("sort")
    site.expect({"flowers/a.jpg": flower()}, {"a.jpg": flower()} if action == "link" else {})
    assert (second_device / "flowers/a.jpg").stat().st_mtime_ns == 123456789


def test_many_names_of_one_file_are_all_filed(site):
    write(site.home, {"original": flower()})
    for number in range(40):
        os.link(site.home / "original", site.incoming / f"{number}.jpg")
    site.run("sort")
    site.expect({f"flowers/{number}.jpg": flower() for number in range(40)})


def test_two_instances_with_their_own_state_lose_nothing(site):
    running, photos = [], []
    for side in (0, 1):
        write(site.home / f"in{side}", {f"{n}.jpg": flower(2 * n + side) for n in range(150)})
        photos += tree(site.home / f"in{side}").values()
    site.configure(state=None)
    for side in (0, 1):
        site.env["XDG_STATE_HOME"] = str(site.home / f"state{side}")
        running.append(site.spawn("sort", site.home / f"in{side}"))
    assert [process.wait() for process in running] == [0, 0]
    assert sorted(tree(site.sorted).values()) == sorted(photos)


def test_check_finds_folders_permissions_and_weights(unprivileged):
    site = unprivileged
    assert "All is in order" in site.run("check").stdout
    site.sorted.mkdir(0o555)
    site.configure(incoming="typo", weights="missing")
    problems = site.run("check", status=78).stderr
    assert "typo does not exist" in problems and "no permission to write" in problems
    assert "weights: cannot read" in problems


@needs_data
def test_every_sample_format_gets_a_verdict(site):
    site.configure(weights="default")
    verdicts = site.json("classify", DATA / "formats", status=1)
    companions = (".xmp", "IMG_7943_HEVC.MOV")
    photos = [name for name in tree(DATA / "formats") if not name.endswith(companions)]
    assert len(verdicts) == len(photos)
    assert [os.path.basename(it["path"]) for it in verdicts if "error" in it] == ["gopro.GPR"]
    flowers = {os.path.basename(it["path"]) for it in verdicts if it.get("label") == "flowers"}
    assert flowers == {
        "flower_cyclamen.jpg",
        "flower.webp",
        "alpha_lossless.webp",
        "alpha_lossy.webp",
    }


def test_status_does_not_call_a_tree_empty_that_it_has_not_finished(site):
    for number in range(1100):
        (site.incoming / str(number)).mkdir(parents=True)
    assert "too large to count" in site.run("status").stdout


def test_a_failure_in_another_folder_is_explained_but_not_listed_as_in_incoming(site):
    write(site.home / "card", {"junk.jpg": b"junk"})
    site.run("sort", site.home / "card", status=1)
    assert site.json("status")[0]["files"] == []
    assert site.json("status", site.home / "card/junk.jpg")[0]["files"][0]["state"] == "failed"
