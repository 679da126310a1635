"""Checks the text of an `exclude` pattern. `intake/exclusions.py` matches paths by it.

Nearly any text is a gitignore pattern. One that silently matched nothing would have photos moved
that were meant to stay, so the usual slips are refused.
"""

import re

from sorter.naming.names import kind_of

_SEVERAL = 'looks like several patterns; list them as in [a/, "*.gif"]'
_SLIPS = {
    r"\{[^{}]*,[^{}]*\}": 'has a choice in { }, which gitignore lacks; write ["*.gif", "*.png"]',
    r"/[,;\uff0c]|\w/ +\w.*/$|[,;]\s*\*|\*\.\w+[,;\s]\s*\S": _SEVERAL,
    r"\\\w": "has a backslash; folders are separated by /",
    r"[\u201c\u201d]|^[\u2018\u00ab].*[\u2019\u00bb]$": 'has curly quotes; use plain "',
}


def checked_patterns(text: str, *, is_alone: bool) -> str:
    """`text` has a pattern a line. It `is_alone` if neither [ ] nor quotes were put around it.

    Raises ValueError with the cause if it would not match what was meant.
    """
    if is_alone and re.search("[,;]", text):
        raise ValueError(f"`{text}` {_SEVERAL}, or put quotes around it if it is one")
    if re.fullmatch(r"#\S.*", text):
        raise ValueError(f"gitignore takes `{text}` for a comment; write '\\{text}'")
    for line in (line for line in text.splitlines() if not line.startswith("#")):
        if re.fullmatch(r"\.\w+", line) and kind_of(f"name{line}"):
            raise ValueError(f'`{line}` matches only that very name; write "*{line}"')
        for slip, cause in _SLIPS.items():
            if re.search(slip, line):
                raise ValueError(f"`{line}` {cause}")
    return re.sub(r"(?m)^(!?)\$(HOME|\{HOME\})/", r"\1~/", text)
