"""What differs inside sorter's own container image: only its volumes last, or show the host."""

import os

from sorter.system.mounts import Mounts

_SCRATCH = ("/tmp", "/var/tmp", "/run", "/dev", "/dev/shm")
"""Where an engine mounts memory that ends with the container."""


def in_container() -> bool:
    """The image says so. Other containers, such as a toolbox, may well keep their root."""
    return bool(os.environ.get("SORTER_CONTAINER"))


def is_outside_volumes(real_path: str, mounts: Mounts | None = None) -> bool:
    """Whether a path belongs to the container itself, and so is deleted with it."""
    if not in_container():
        return False
    mount = (mounts or Mounts()).holding(real_path)
    return mount.point == "/" or (mount.kind == "tmpfs" and mount.point in _SCRATCH)


def no_volume_at(folder: object) -> str:
    return (
        f"{folder} is not on a volume, so whatever is put there would be deleted with the"
        " container. Mount a folder of the host there, or name one that is mounted"
    )
