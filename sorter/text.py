"""Users' text, made safe for one line of a terminal or a log."""

import difflib
import os
import unicodedata
from collections.abc import Iterable


def printable(text: object) -> str:
    """Control characters and bytes that are not UTF-8 become escapes."""
    line = str(text)
    if line.isprintable():
        return line
    line = os.fsencode(line).decode(errors="backslashreplace")
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in line)


def _is_control(char: str) -> bool:
    reverses_text = unicodedata.bidirectional(char) in ("RLO", "LRO")
    return reverses_text or unicodedata.category(char) in ("Cc", "Zl", "Zp")


def folded(name: str) -> str:
    """The same for names that some disks take for one."""
    return unicodedata.normalize("NFC", name).casefold()


def plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {plural(number, noun)}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A hint for a mistyped word. Empty unless one of the choices is close."""
    close = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.72)
    return f"did you mean `{close[0]}`?" if close else ""
