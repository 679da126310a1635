"""Which XMP sidecars programs read for a shot, and reading one safely."""

import os
import re
import stat
from collections.abc import Sequence

from sorter.filing.keywords.errors import SidecarError
from sorter.naming import rules
from sorter.naming.names import composed, kind_of, parse
from sorter.naming.renaming import is_short_enough
from sorter.naming.rules import Kind

MAX_SIDECAR_BYTES = 16 << 20
TOO_LARGE = f"it is larger than {MAX_SIDECAR_BYTES >> 20} MB"
_VERSION = re.compile(rf"{rules.VERSION}(?=\.[^.]+\.xmp\Z)")


def sidecars_for(files: Sequence[str]) -> list[str]:
    """The sidecars that should get a shot's keyword. `files` starts with the one that was judged.

    They are those that exist, and a new one for each picture that has none. Raises SidecarError
    if the judged file's name leaves no room for one.
    """
    xmps = [path for path in files if path.lower().endswith(".xmp")]
    sidecars = [path for path in xmps if described_by(path, files)]
    # Programs show a RAW and an edit as photos of their own, but not a Live Photo's video.
    for path in [files[0], *(it for it in files[1:] if parse(os.path.basename(it)).is_photo)]:
        if any(_folded(sidecar) in _main_sidecars(path) for sidecar in sidecars):
            continue
        if new := _new_sidecar(path, files):
            sidecars.append(new)
        elif path == files[0]:
            raise SidecarError("its name is too long to have a sidecar")
    return sidecars


def described_by(sidecar: str, files: Sequence[str]) -> list[str]:
    """The photos and videos among `files` for which some program reads this sidecar."""
    name = _folded(sidecar)
    media = media_among(files)
    return [path for path in media if name in _main_sidecars(path)] or [
        path for path in media if _VERSION.sub("", name) == f"{_folded(path)}.xmp"
    ]


def media_among(files: Sequence[str]) -> list[str]:
    return [path for path in files if kind_of(os.path.basename(path)) is not Kind.SIDECAR]


def short_sidecar(path: str) -> str:
    """a.xmp, which every photo called a.* shares."""
    return f"{os.path.splitext(path)[0]}.xmp"


def _main_sidecars(path: str) -> tuple[str, str]:
    return _folded(f"{path}.xmp"), _folded(short_sidecar(path))


def _folded(path: str) -> str:
    return composed(path).lower()


def _new_sidecar(path: str, files: Sequence[str]) -> str | None:
    if is_short_enough(f"{path}.xmp"):
        return f"{path}.xmp"
    short, folder = short_sidecar(path), os.path.dirname(path)
    neighbours = (os.path.join(folder, name) for name in os.listdir(folder) if kind_of(name))
    is_shared = bool(described_by(short, [it for it in neighbours if it not in files]))
    return short if is_short_enough(short) and not is_shared else None


def read_sidecar(path: str) -> bytes | None:
    """None if there is none. Raises SidecarError for a link, a special file or a huge one."""
    try:
        mode = os.lstat(path).st_mode
        if not stat.S_ISREG(mode):
            what = "a symbolic link" if stat.S_ISLNK(mode) else "not a regular file"
            raise SidecarError(f"it is {what}")
        with open(path, "rb", opener=_carefully) as file:
            if os.fstat(file.fileno()).st_size > MAX_SIDECAR_BYTES:
                raise SidecarError(TOO_LARGE)
            return file.read()
    except FileNotFoundError:
        return None


def _carefully(path: str, flags: int) -> int:
    """A link or a FIFO may have taken the name since it was checked."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
