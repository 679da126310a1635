"""From a file to YAML nodes. Where that fails, names the slip in the terms of whoever typed it."""

import re
from pathlib import Path

import yaml
from yaml.reader import Reader

from sorter.config.settings import error_at

LAYOUT_NEEDS_QUOTES = 'put quotes around it, as in `layout: "{label}/{year}"`'
_SIGN_NEEDS_QUOTES = 'put quotes around a value that starts with {}, as in ["*.gif", "!keep/"]'
_BACKSLASH = "a path needs no backslashes, as / separates its folders; to keep one, use ' for \""
_MAX_BYTES = 1 << 20

# Text that is pasted from a web page has no-break spaces, which YAML takes for letters.
_SPACE = "[ \u00a0\u2000-\u200a\u202f\u205f\u3000]"
_SPACING = re.compile(
    rf"^{_SPACE}*(-{_SPACE}+)?(\w[^:\n]*:{_SPACE}+)?"  # The indent, a list's dash and the key.
    rf"|(?<=examples:){_SPACE}"
    rf"|{_SPACE}#{_SPACE}",  # The start of a comment.
    re.MULTILINE,
)

_QUOTED = re.compile(r"""(?<![^\s\[{,])("[^"]*"|'[^']*')""")
_COMMENT = re.compile(r"(^|\s)#.*")
_SLIPS = {
    r"\t": "YAML does not allow a tab here; use spaces",
    r"^\s*```": "remove the lines of ``` around the config",
    r"^\s*[*•] ": "start each item of a list with `- `",
    r"(?i)^\s*layout: +\{": LAYOUT_NEEDS_QUOTES,
    r"%\w+%": "for a variable such as %USERPROFILE%, write ~/ or $NAME",
    r"\[.*\$\{": "inside [ ], put quotes around a path with ${NAME}",
    r"(^\s*- |: |[\[,])\s*(?P<sign>[*!@%#`])": _SIGN_NEEDS_QUOTES.format(r"\g<sign>"),
    r"\[.*[\w.](?P<sign>[\[{?])": r"inside [ ], put quotes around a value that holds \g<sign>",
    r'""\s+""': "put a comma between the items of a list",
    r'^[^\[]*"" *,': 'put [ ] around a list, as in ["one", "two"]',
    r"^[^\[{]*: .*: ": "a second colon needs a line of its own, or quotes around the value",
    r"^\s*\w[^:\[{]*([=\uff1a]|:\S)(?!.*: )": "write a plain colon and a space after the key",
}
"""What to say, by what a line holds once its comment is cut off and its quoted text emptied."""


def compose(file: Path) -> yaml.Node | None:
    """Nodes, not values: they keep line numbers, and a folder named 2024 or `no` stays text."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise error_at(file, None, "", "past the limit of 1 MiB for a config")
        text = Reader(data).prefix(len(data)).strip("\ufeff\0")
        text = _SPACING.sub(lambda spacing: re.sub(_SPACE, " ", spacing[0]), text)
        node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except OSError as error:
        raise error_at(file, None, "", f"cannot read it: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        index, cause = _explain(error, text.splitlines())
        raise error_at(file, index + 1, "", cause) from None
    except (yaml.YAMLError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise error_at(file, None, "", f"not YAML text in UTF-8 ({cause})") from None
    return node


def scalar_text(node: yaml.ScalarNode) -> str:
    """Raises ValueError where YAML has read something other than what was surely meant."""
    if node.tag.startswith("!"):
        raise ValueError(_SIGN_NEEDS_QUOTES.format("!"))
    start = node.start_mark
    text, offset = start.buffer or "", start.pointer or 0
    starts_its_line = text[offset - start.column : offset].isspace()
    if not node.style and starts_its_line and node.end_mark.line > start.line:
        cause = "list them as in [one, two], or start each line with a dash and a space"
        raise ValueError(f"these lines are read as one, {node.value!r}; {cause}")
    return "" if node.tag.endswith(":null") else str(node.value)


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    """The index of the line at fault, and the cause."""
    problem, context = error.problem or "", error.context or ""
    suspects = _suspects(error, lines)
    if "escape" in problem or "hexdecimal" in problem:
        return suspects[0], _BACKSLASH
    for index in suspects:
        for pattern, advice in _SLIPS.items():
            if slip := re.search(pattern, _bare(lines[index])[:1000]):
                return index, slip.expand(advice)
    if "another document" in problem:
        cause = "a line of --- starts a second document; remove it"
    elif "quoted" in context:
        cause = "a quote is opened here, and never closed"
    elif "flow" in context:
        cause = "a [ or { is not closed, or a comma is missing between its items"
    elif "simple key" in context or "mapping values" in problem:
        cause = "a name on this line needs a colon after it, or the next line is indented too far"
    elif "block end" in problem:
        cause = "this line is not indented like its neighbours, or has text after its value"
    else:
        cause = f"not valid YAML: {problem}"
    return next(iter(suspects), 0), cause


def _suspects(error: yaml.MarkedYAMLError, lines: list[str]) -> list[int]:
    """The lines that may hold the slip, since YAML often stumbles only on a later one."""
    last = error.problem_mark.line if error.problem_mark else 0
    filled = [index for index, line in enumerate(lines[: last + 1]) if _bare(line).strip()]
    if "mapping values" in (error.problem or ""):
        return filled[-2:]
    if error.context_mark and re.search("flow|quoted|simple key", error.context or ""):
        return [index for index in filled if index >= error.context_mark.line] or filled[-1:]
    return [min(last, len(lines) - 1)]


def _bare(line: str) -> str:
    return _COMMENT.sub("", _QUOTED.sub('""', line))
