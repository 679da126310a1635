"""A library that lives on behind a view, with crashes. `--stories 3000` tries more seeds.

A photo's bytes are its picture, a |, and its metadata.
"""

import contextlib
import os
import random
import shutil
from collections import Counter
from itertools import count

import pytest
from bench import LABELS, Bench, picture_in
from faulty_disk import Crash, Disk
from support import SIDECAR, tree, write

LAYOUTS = ["{label}/{folder}", "{label}", "{label}/{year}", "{source}/{folder}/{label}"]


class Story:
    def __init__(self, home, seed):
        self.bench, self.rng = Bench(home), random.Random(seed)
        self.action = self.rng.choice(["copy", "link", "symlink", "tag"])
        self.only = self.rng.choice([(), ("flowers",)])
        self.bench.configure(action=self.action, only=self.only, layout=self.rng.choice(LAYOUTS))
        self.disk = self.rng.choice(["plain", "across", "no-noreplace"])
        self.serials, self.told = count(), []
        self.labels = {}
        """What each picture should be filed under."""
        self.lasting = set()
        """Pictures whose original is gone, and whose copy is the last."""

    def originals(self):
        return {it: it.read_bytes() for it in sorted(self.bench.incoming.rglob("*.jpg"))}

    def any_original(self):
        return self.rng.choice(list(self.originals()) or [None])

    def save(self, path, data):
        """Each at a time of its own, which a fast disk's clock might not give."""
        write(path.parent, {".saving": data})
        os.utime(path.parent / ".saving", (seconds := 1e9 + next(self.serials), seconds))
        (path.parent / ".saving").rename(path)

    def new_picture(self):
        picture = b"%s %d" % (self.rng.choice([b"photo", b"other"]), next(self.serials))
        self.labels[picture] = LABELS[b"other" in picture]
        return picture + b"|"

    def keep_copy_of(self, path):
        picture = picture_in(path.read_bytes())
        if self.action in ("copy", "link") and self.is_filed(picture):
            self.lasting.add(picture)

    def is_filed(self, picture):
        return self.action != "tag" and self.labels[picture] in (self.only or LABELS)

    def add(self):
        path = self.bench.incoming / self.rng.choice("abc") / f"IMG_{self.rng.randrange(3)}.jpg"
        if not path.exists():
            self.save(path, self.new_picture())
            if self.rng.random() < 0.5:
                self.save(path.with_suffix(".xmp"), SIDECAR)

    def rewrite_metadata(self):
        if path := self.any_original():
            self.save(path, path.read_bytes() + b"+")

    def overwrite(self):
        if path := self.any_original():
            self.keep_copy_of(path)
            self.save(path, self.new_picture())

    def rename(self):
        if path := self.any_original():
            new = f"P{next(self.serials)}"
            for file in list(path.parent.glob(f"{path.stem}.*")):
                file.rename(file.with_name(file.name.replace(path.stem, new)))

    def swap(self):
        """Two shots in one folder take each other's names."""
        if not (first := self.any_original()):
            return
        second = self.rng.choice(sorted(first.parent.glob("*.jpg")))
        for old, new in ((first.stem, "spare"), (second.stem, first.stem), ("spare", second.stem)):
            for file in list(first.parent.glob(f"{old}.*")):
                file.rename(file.with_name(file.name.replace(old, new)))

    def rename_folder(self):
        if path := self.any_original():
            path.parent.rename(self.bench.incoming / f"folder {next(self.serials)}")

    def delete(self):
        if path := self.any_original():
            self.keep_copy_of(path)
            for file in list(path.parent.glob(f"{path.stem}.*")):
                file.unlink()

    def correct(self):
        if path := self.any_original():
            picture, label = picture_in(path.read_bytes()), self.rng.choice(LABELS)
            entry = next(iter(self.entries_of(picture)), path)
            self.perhaps_crashing(lambda: self.bench.correct(entry, label))
            self.bench.correct(next(iter(self.entries_of(picture)), path), label)
            self.labels[picture] = label

    def drag(self):
        path = self.any_original()
        picture = path and picture_in(path.read_bytes())
        if picture and not self.only and (entries := self.entries_of(picture)):
            label, entry = self.rng.choice(LABELS), entries[0]
            parts = entry.split("/")[:-1]
            above = parts[: parts.index(self.labels[picture])]
            album = "/".join([*above, label, f"album {next(self.serials)}"])
            self.bench.drag(entry, f"{album}/{os.path.basename(entry)}")
            self.labels[picture] = label
            self.perhaps_crashing(self.bench.notice_drags)
            self.bench.notice_drags()

    def resort(self):
        self.bench.configure(layout=self.rng.choice(LAYOUTS))
        self.perhaps_crashing(self.bench.resort)
        assert not self.bench.resort()

    def rebuild(self):
        if not self.lasting:
            shutil.rmtree(self.bench.sorted, ignore_errors=True)
        self.perhaps_crashing(lambda: self.bench.sort(again=True))
        self.bench.sort(again=True)

    def entries_of(self, picture):
        return [name for name, data in self.bench.view().items() if picture_in(data) == picture]

    def perhaps_crashing(self, work):
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Crash):
            disk = Disk(patch, self.disk, self.bench.home)
            if self.rng.random() < 0.4:
                disk.fail_at, disk.error = self.rng.randrange(1, 150), Crash
            work()
        self.bench.restart()
        self.bench.undo(since=1e18)  # Like any command, it finishes what was half done.

    def check(self, originals):
        view, library = self.bench.view(), tree(self.bench.incoming)
        assert self.originals() == originals, "an original was touched"
        assert None not in view.values(), "a symlink is dead"
        assert not [it for it in (*view, *library) if "/." in f"/{it}"], "hidden files were left"
        shown = Counter(picture_in(data) for name, data in view.items() if name.endswith(".jpg"))
        wanted = {picture_in(data) for data in originals.values()}
        assert shown == Counter({*filter(self.is_filed, wanted), *self.lasting})
        for path, data in originals.items():
            label, sidecars = self.labels[picture_in(data)], path.parent.glob(f"{path.stem}*.xmp")
            if self.action == "tag":
                keywords = sum(it.read_bytes().count(b">flowers<") for it in sidecars)
                assert keywords == 3 * (label == "flowers"), path
            for entry in self.entries_of(picture_in(data)):
                assert view[entry] == data and label in entry.split("/"), entry
                assert not path.with_suffix(".xmp").exists() or entry[:-3] + "xmp" in view, entry

    def tell(self, length):
        acts = [self.add] * 4 + [self.rewrite_metadata, self.correct] * 2
        acts += [self.overwrite, self.swap, self.rename, self.rename_folder, self.delete, self.drag]
        for act in self.rng.choices([*acts, self.resort, self.rebuild], k=length):
            self.told.append(act.__name__)
            act()
            originals = self.originals()
            self.perhaps_crashing(self.bench.sort)
            self.bench.sort()
            self.check(originals)


def test_no_story_leaves_a_view_or_a_keyword_untrue(second_device, request):
    for seed in range(request.config.getoption("--stories")):
        story = Story(second_device / str(seed), seed)
        try:
            story.tell(20)
        except AssertionError as error:
            files = [*tree(story.bench.incoming).items(), *story.bench.view().items()]
            lines = [f"{name}: {data and data[:20]}" for name, data in files]
            about = f"seed {seed}, {story.action}, {story.only}, {story.disk}: {story.told}"
            error.add_note("\n".join([about, *lines]))
            raise
        story.bench.journal.close()
        shutil.rmtree(story.bench.home)
