"""Times the migration of a large journal: `python -m benchmarks.journal DATA`."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

from benchmarks.rig import Rig, Rows, measurements

FORMAT_1 = Path(__file__).parents[1] / "tests/released/format-1/state/journal.sqlite"
PHOTOS = 100_000


def write_format_1(rig: Rig, photos: int) -> None:
    """A journal in which every photo has a sidecar."""
    (rig.home / "state").mkdir()
    path = shutil.copyfile(FORMAT_1, rig.home / "state/journal.sqlite")
    with contextlib.closing(sqlite3.connect(path)) as journal, journal:
        journal.executescript("DELETE FROM files; DELETE FROM moves; DELETE FROM notes")
        for number in range(1, 2 * photos + 1):
            photo = number - 1 + number % 2
            stem = f"{photo // 200}/IMG_{photo}"
            name = stem + (".JPG" if number == photo else ".xmp")
            origin, filed = f"{rig.incoming}/{name}", f"{rig.sorted}/flowers/{name}"
            signature = f"2700000 1700000000000000000 1700000000000000000 {number}"
            journal.execute(
                "INSERT INTO files VALUES"
                " (?, ?, 'filed', 0, ?, ?, ?, ?, '', ?, 'flowers', 'flowers', 0.01, ?, NULL)",
                (number, photo, origin, stem, str(rig.sorted), filed, signature, photo % 977),
            )
            journal.execute(
                "INSERT INTO moves VALUES"
                " (?, ?, 'done', 'sort', 1, 0, 'move', ?, ?, ?, 0, ?, 'flowers', NULL)",
                (number, number, origin, filed, signature, f"{number:016x}"),
            )


def migration(rig: Rig, _data: Path) -> Rows:
    rig.reset(weights="hue")
    write_format_1(rig, PHOTOS)
    yield "sort, migrating 100,000 photos and sidecars", f"{rig.seconds('sort'):.1f} s"
    yield "sort, the next time", f"{rig.seconds('sort'):.1f} s"
    assert rig.json("status")[0]["filed"] == {"flowers": PHOTOS}


if __name__ == "__main__":
    measurements([migration], __doc__)()
