import time

import pytest

from sorter.imaging import check_undecoded, disk, open_photo


@pytest.fixture
def at_rest(monkeypatch):
    """Moves the clock on, so that every file has long been unchanged."""
    monkeypatch.setattr(disk, "time", lambda: time.time() + disk.AT_REST_SECONDS + 1)


@pytest.fixture(params=["new", "at rest"])
def any_age(request):
    if request.param == "at rest":
        request.getfixturevalue("at_rest")


@pytest.fixture
def read(tmp_path):
    def read(data, what="picture", side=168, name="photo.jpg"):
        (tmp_path / name).write_bytes(data)
        with open_photo(str(tmp_path / name)) as photo:
            return (
                photo.maybe_unfinished if what == "maybe_unfinished" else getattr(photo, what)(side)
            )

    return read


@pytest.fixture
def check(tmp_path):
    """Checks a companion, and returns whether it may be unfinished."""

    def check(data):
        (tmp_path / "companion").write_bytes(data)
        return check_undecoded(str(tmp_path / "companion"))

    return check
