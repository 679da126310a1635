"""Paths as people type and paste them: understood, or refused with the cause.

Linux allows nearly any name, so `smb://nas` would quietly become a folder named `smb:`. Only the
part of a path that does not exist is judged. A folder that is there may be called anything.
"""

import contextlib
import os
import pwd
import re
from pathlib import Path
from urllib.parse import unquote

# Inside a name, only capitals make a variable: `photos-$USER` has one, and `Ke$ha` has none.
_VARIABLE = re.compile(
    r"\$\{([A-Za-z_]\w*)\}|(?<![^/])\$([A-Za-z_]\w*)|\$([A-Z_][A-Z0-9_]+)(?![a-z])", re.ASCII
)
_FILE_URL = re.compile(r"file:(//(localhost)?)?(?=/[^/])(?!/[A-Z]:)", re.IGNORECASE)

_QUOTE = "[\"'\u2018-\u201f\u00ab\u00bb\u2039\u203a\u300c\u300d\uff02\u00b4]"
_INVISIBLE = "[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_MOUNT_IT = "mount the share, and give the folder where it is mounted"

_WRONG_STARTS = {
    r"[A-Za-z]:(?! )": "names a Windows drive; give the folder where that disk is mounted",
    r"[A-Za-z][\w+.-]*://": f"is an address, not a folder; {_MOUNT_IT}",
    r"\\\\|//": f"names a network share; {_MOUNT_IT}",
    r"(?!\d+:)([\w.@-]+|[^/]*\[[\w:]+\]):(?! )": f"names another machine; {_MOUNT_IT}",
    rf"{_QUOTE}([/~$.]|.*{_QUOTE}$)": "has quotes that count as part of the name; remove them",
    rf"\s+[/~]|{_INVISIBLE}": "starts with a space or an invisible character; remove it",
    r"~": "starts with the home of an account that does not exist; your own is ~/",
    r"[\u02dc\u223c\u301c\uff5e]/": "starts with a look-alike of ~; type a plain one",
}
_WRONG_PARTS = {
    r"%[A-Za-z_][\w()]+%|(^|/)%[A-Za-z](/|$)": (
        "holds a variable of Windows or systemd; write ~/ for your home, or $NAME"
    ),
    r"\$[({]|`.*`": "holds a shell expression; only $NAME and ${NAME} are filled in",
    r"\\[ ()'&!\[\]]": "has a shell's backslash escapes; write the name without them",
    r"\\": "has a backslash; folders are separated by /",
    rf"(^|/){_QUOTE}[^/]*{_QUOTE}(/|$)|^[^\"\u201c\u201e]*[\"\u201d]$": (
        "has quotes that count as part of the name; remove them"
    ),
    r"[,;:] *~?/| ~/": "looks like several paths; where several are allowed, write [one, two]",
    r"\*|\{[\w,]+\}|<\w+>": "holds a wildcard or a placeholder; name the folder itself",
}


def understood(text: str, base: Path, used: dict[str, str] | None = None) -> str:
    """`text` with `~`, variables and file:// resolved. Raises ValueError if it names no place.

    A relative path stays so, and is looked for in `base`. The variables met are added to `used`.
    """
    path = os.path.expanduser(text)
    if os.path.lexists(base / path):
        return path
    if (url := _FILE_URL.match(path)) and "%00" not in path:
        path = unquote(path[url.end() :], errors="surrogateescape")
    there, missing = _split(path, base)
    missing = _VARIABLE.sub(lambda found: _fill(found, {} if used is None else used), missing)
    path = os.path.expanduser(there + missing)
    if cause := _mistake(*_split(path, base)):
        raise ValueError(f"{text} {cause} (or, if that is really its name, create it first)")
    return path


def _split(path: str, base: Path) -> tuple[str, str]:
    """The longest start of a path that exists, and the rest."""
    if os.path.lexists(base / path):
        return path, ""
    # `//nas` and `smb://nas` have no start of their own, though `/` and `smb:` may exist.
    ends = [slash.end() for slash in re.finditer(r"(?<!/)/(?!/)", path)]
    end = max((end for end in ends if os.path.lexists(base / path[:end])), default=0)
    return path[:end], path[end:]


def _mistake(there: str, missing: str) -> str | None:
    if not there:
        for pattern, cause in _WRONG_STARTS.items():
            if re.match(pattern, missing):
                return cause
    return next((cause for part, cause in _WRONG_PARTS.items() if re.search(part, missing)), None)


def _fill(found: re.Match[str], used: dict[str, str]) -> str:
    name = found[1] or found[2] or found[3]
    value = os.environ.get(name) or _known_to_any_shell().get(name)
    if not value:
        cause = f"the variable ${name} is not set; write the path out, or export {name}"
        if "SUDO_USER" in os.environ:
            cause += f" and pass it on with `sudo --preserve-env={name}`"
        elif "INVOCATION_ID" in os.environ:
            cause += " (a service has it only after `sorter service install` is run again)"
        raise ValueError(cause)
    used[name] = value
    return value


def _known_to_any_shell() -> dict[str, str]:
    """Variables that a shell fills in even where they are not exported, as under cron."""
    known = {"UID": str(os.getuid()), "HOSTNAME": os.uname().nodename}
    with contextlib.suppress(KeyError):
        known |= account_variables(pwd.getpwuid(os.getuid()))
    return known


def account_variables(account: pwd.struct_passwd) -> dict[str, str]:
    name, uid = account.pw_name, str(account.pw_uid)
    return {"HOME": account.pw_dir, "USER": name, "LOGNAME": name, "USERNAME": name, "UID": uid}


def real_place(path: str) -> str:
    """Absolute, with the links among its folders followed. A link to a file stays what it is."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)
