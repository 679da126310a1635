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
_XDG = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def _quoted(text: object) -> str:
    word = str(text)
    if any(char < " " or char == "\x7f" or "\ud800" <= char <= "\udfff" for char in word):
        raise ConfigError(f"a unit file cannot name {word!r}: link to it by a plainer name")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _command(config: Config) -> str:
    arguments = ["-P", "-m", "sorter", "run"]
    if config.file:
        arguments += ["-c", _quoted(config.file).replace("$", "$$")]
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


def _openings(config: Config, photos: list[str], own: list[str]) -> list[str]:
    """What the sandbox must open so that the folders of `photos` can be written.

    Each opening is a mount of its own. One inside a disk would hold on to that disk when it is
    unmounted, and hide it when it is back. So a disk that can go away is opened as a whole.
    """
    always_there = {"/", "/home", *map(mount_point, own)}
    disks = [Mounts().missing(folder) or mount_point(folder) for folder in photos]
    if config.action == "link" and len(set(disks)) == 1:  # A hard link cannot cross mounts.
        photos = [os.path.commonpath(photos)] * len(photos)
    pairs = zip(photos, disks, strict=True)
    return list(dict.fromkeys(folder if disk in always_there else disk for folder, disk in pairs))


def system_unit(config: Config, account: pwd.struct_passwd) -> str:
    """State and cache stay in the account's home, where its `sorter status` looks for them."""
    *photos, state, cache = folders = writable_folders(config)
    # With a leading dash, a path that is missing does not keep the service from starting.
    optional = [f"-{path}" for path in _openings(config, photos, [state, cache])]
    needed = [*folders, str(config.file), str(config.weights), str(config.pretrained), sys.prefix]
    needed += [str(category.examples) for category in config.categories]
    uses_tmp = any(is_within(path, tmp) for path in needed for tmp in ("/tmp", "/var/tmp"))
    return _fitted(
        "system",
        {
            "ExecStart": [_command(config)],
            "User": [account.pw_name],
            "Environment": _environment({"HF_HOME": f"{cache}/huggingface"} | config.variables),
            "StateDirectory": [],
            "CacheDirectory": [],
            "ReadWritePaths": [_quoted(path) for path in (*optional, state, cache)],
            "PrivateTmp": ["no" if uses_tmp else "yes"],
        },
    )
