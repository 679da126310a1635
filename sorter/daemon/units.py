"""Fits a shipped systemd unit to this install and config."""

import os
import pwd
import sys
from pathlib import Path

from sorter.config import Config, ConfigError, cache_folder
from sorter.shipped import SHIPPED
from sorter.system.mounts import Mounts, is_within, mount_point
from sorter.system.paths import account_variables

SYSTEM_UNIT = Path("/etc/systemd/system/sorter.service")
MOUNT_TABLE = Path("/proc/self/mounts")
_SYSTEM_DISKS = ("/", "/home")
_XDG = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def _quoted(text: object) -> str:
    word = str(text)
    if any(char < " " or char == "\x7f" or "\ud800" <= char <= "\udfff" for char in word):
        raise ConfigError(f"a unit file cannot name {word!r}: link to it by a plainer name")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _argument(text: object) -> str:
    return _quoted(text).replace("$", "$$")


def _command(config: Config) -> str:
    arguments = ["-P", "-m", "sorter", "run"]
    if config.file:
        arguments += ["-c", _argument(config.file)]
    return " ".join([_quoted(sys.executable), *arguments])


def _fitted(kind: str, settings: dict[str, list[str]]) -> str:
    """The shipped unit with these settings in place of its own, and without its comments."""
    lines = ["# Written by `sorter service install`. Change it with `systemctl edit sorter`."]
    for line in (SHIPPED / "systemd" / kind / "sorter.service").read_text().splitlines():
        key = line.partition("=")[0]
        if key in settings:
            lines += [f"{key}={value}" for value in settings[key]]
        elif not line.startswith("#"):
            lines.append(line)
    return "\n".join(lines) + "\n"


def _environment(variables: dict[str, str]) -> list[str]:
    """A service does not have the shell's environment, so the unit carries what it needs of it."""
    return [_quoted(f"{name}={value}") for name, value in variables.items()]


def user_unit(config: Config) -> str:
    xdg = {name: os.environ[name] for name in _XDG if os.environ.get(name)}
    environment = _environment(xdg | config.variables)
    return _fitted("user", {"ExecStart": [_command(config)], "Environment": environment})


def act_as(account: pwd.struct_passwd) -> None:
    """Make `~`, `$USER` and the default folders mean what they will mean to the service."""
    for name in (*_XDG, "STATE_DIRECTORY", "CACHE_DIRECTORY"):
        os.environ.pop(name, None)
    os.environ.update(account_variables(account), XDG_RUNTIME_DIR=f"/run/user/{account.pw_uid}")


def writable_folders(config: Config) -> list[str]:
    folders = [*config.incoming, config.destination, config.state, cache_folder()]
    return [os.path.realpath(folder) for folder in folders]


def _opening_for_disk(point: str) -> str:
    """Opening an automount sets it off, which fails the start if its disk is away."""
    escaped = point.replace("\\", r"\134").replace(" ", r"\040")
    is_automount = os.fsencode(f" {escaped} autofs ") in MOUNT_TABLE.read_bytes()
    return os.path.dirname(point) if is_automount else point


def _openings(config: Config, photos: list[str], own: list[str]) -> list[str]:
    """What the sandbox must open so that the folders of `photos` can be written.

    Each opening is a mount of its own. One inside a disk would hold on to that disk when it is
    unmounted, and hide it when it is back. So a disk that can go away is opened as a whole.
    """
    always_there = {*_SYSTEM_DISKS, *map(mount_point, own)}
    disks = [Mounts().missing(folder) or mount_point(folder) for folder in photos]
    if config.action == "link" and len(set(disks)) == 1:  # A hard link cannot cross mounts.
        photos = [os.path.commonpath(photos)] * len(photos)
    pairs = zip(photos, disks, strict=True)
    paths = [it if disk in always_there else _opening_for_disk(disk) for it, disk in pairs]
    return list(dict.fromkeys(paths))


def _on_system_disks(folders: list[str]) -> list[str]:
    mounts = Mounts()
    return [it for it in folders if (mounts.missing(it) or mounts.point_of(it)) in _SYSTEM_DISKS]


def _make_command(folders: list[str], account: pwd.struct_passwd) -> str:
    """`+` runs it outside the sandbox, but also as root, so it first becomes the account."""
    become = f"setpriv --reuid={account.pw_uid} --regid={account.pw_gid} --init-groups"
    return " ".join([f"-+{become} mkdir -p", *map(_argument, folders)])


def system_unit(config: Config, account: pwd.struct_passwd) -> str:
    """State and cache stay in the account's home, where its `sorter status` looks for them."""
    *photos, state, cache = folders = writable_folders(config)
    openings = _openings(config, photos, [state, cache])
    # The sandbox can open only what exists, so deleted folders are made again before each start.
    # On any other disk, that could write into a bare mount point.
    remade = _on_system_disks(folders)
    # With a leading dash, a path that is missing does not keep the service from starting.
    writable = [f"-{path}" for path in openings]
    writable += [f"-{path}" if path in remade else path for path in (state, cache)]
    needed = [*folders, str(config.file), str(config.weights), str(config.pretrained), sys.prefix]
    needed += [str(category.examples) for category in config.categories]
    uses_tmp = any(is_within(path, tmp) for path in needed for tmp in ("/tmp", "/var/tmp"))
    return _fitted(
        "system",
        {
            "ExecStartPre": [_make_command(remade, account)] if remade else [],
            "ExecStart": [_command(config)],
            "User": [account.pw_name],
            "Environment": _environment({"HF_HOME": f"{cache}/huggingface"} | config.variables),
            "StateDirectory": [],
            "CacheDirectory": [],
            "ReadWritePaths": [_quoted(path) for path in writable],
            # These two would overrule an opening of the very folder that they protect.
            "ProtectSystem": ["full" if "/" in openings else "strict"],
            "ProtectHome": ["no" if {"/", "/home"} & set(openings) else "read-only"],
            "PrivateTmp": ["no" if uses_tmp else "yes"],
        },
    )
