"""An XML document that is edited in place, so that every other byte stays as it was.

A library that writes a tree back changes quotes, line ends and the layout of attributes. Expat
tells where each element lies, which lets us replace only that stretch.
"""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat

from sorter.filing.keywords.errors import SidecarError

_SEPARATOR = "\x1f"  # No XML can hold it.
_MAX_DEPTH, _MAX_PREFIXES = 100, 200
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^"'>]|"[^"]*"|'[^']*')*+>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    | {space: f"&#{ord(space)};" for space in "\t\n\r"}
)


class Name(NamedTuple):
    namespace: str
    local: str


@dataclass(slots=True, eq=False)
class Element:
    raw_name: str
    raw_attributes: dict[str, str]
    prefixes: dict[str, str]
    """The namespace of each prefix that is declared here or above."""
    start: int
    content_end: int = 0
    children: list["Element"] = field(default_factory=list)
    text: str = ""
    comment: str = ""
    """The comment that follows the element."""

    @property
    def name(self) -> Name:
        return _split(self.raw_name)[0]

    @property
    def prefix(self) -> str:
        """With its colon, if it has one."""
        return _split(self.raw_name)[1]

    def attributes(self) -> list[tuple[Name, str, str]]:
        """The name, prefix and value of each."""
        return [(*_split(name), value) for name, value in self.raw_attributes.items()]


@functools.lru_cache(4096)
def _split(raw_name: str) -> tuple[Name, str]:
    match raw_name.split(_SEPARATOR):
        case [namespace, local, prefix]:
            return Name(namespace, local), f"{prefix}:"
        case [namespace, local]:
            return Name(namespace, local), ""
    return Name("", raw_name), ""


def storable(text: str) -> str:
    """Without what XML cannot hold, such as control characters and bytes that were not UTF-8."""
    return _NOT_IN_XML.sub("\ufffd", text)


def escaped(text: str) -> str:
    return storable(text).translate(_ESCAPES)


class Document:
    """Edits are collected, and must not overlap. `edited` applies them."""

    def __init__(self, data: bytes) -> None:
        self._encoding = _encoding_of(data)
        try:
            text = data.decode(self._encoding)
            if text.encode(self._encoding) != data:
                raise ValueError
        except (ValueError, LookupError):
            raise SidecarError(f"it is not {self._encoding.upper()} text") from None
        self._utf8 = text.encode()
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._edits: list[tuple[int, int, str]] = []
        self.root = _Parser().parse(self._utf8.rstrip(b"\0 \t\r\n"))  # Some pad with zeros.

    def source(self, element: Element) -> str:
        return self._utf8[element.start : self._end(element)].decode()

    def append(self, parent: Element, lines: list[str]) -> None:
        """Add lines after an element's content, indented as its children are."""
        outer = self._indent(parent)
        inner = self._indent(parent.children[-1]) if parent.children else f"{outer} "
        added = "".join(self._newline + inner + line for line in lines)
        tag = self._start_tag(parent)
        if tag[0].endswith(b"/>"):
            closing = f"{self._newline}{outer}</{tag[1].decode()}>"
            self._edits.append((tag.end() - 2, tag.end(), f">{added}{closing}"))
        else:
            at = self._before_space(parent.content_end)
            self._edits.append((at, at, added))

    def remove(self, element: Element) -> None:
        self._edits.append((self._before_space(element.start), self._end(element), ""))

    def remove_attribute(self, element: Element, written_name: str) -> None:
        for found in _ATTRIBUTE.finditer(self._utf8, *self._start_tag(element).span()):
            if found[1].decode() == written_name:
                self._edits.append((*found.span(), ""))

    def edited(self) -> bytes:
        pieces, at = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self._utf8[at:start].decode(), text]
            at = end
        pieces.append(self._utf8[at:].decode())
        return "".join(pieces).encode(self._encoding, "xmlcharrefreplace")

    def _start_tag(self, element: Element) -> re.Match[bytes]:
        tag = _START_TAG.match(self._utf8, element.start)
        assert tag, "expat has accepted it"
        return tag

    def _end(self, element: Element) -> int:
        tag = self._start_tag(element)
        if tag[0].endswith(b"/>"):
            return tag.end()
        return self._utf8.index(b">", element.content_end) + 1

    def _before_space(self, at: int) -> int:
        while at and self._utf8[at - 1] in b" \t\r\n":
            at -= 1
        return at

    def _indent(self, element: Element) -> str:
        space = self._utf8[self._before_space(element.start) : element.start]
        return space.decode().rpartition("\n")[2]


def _encoding_of(data: bytes) -> str:
    """These codecs keep a byte order mark as a character, so it is written back."""
    for encoding in _WIDE_ENCODINGS if b"\0" in data[:4] else ():
        if data.startswith(("\ufeff".encode(encoding), "<".encode(encoding))):
            return encoding
    declared = _DECLARED_ENCODING.match(data)
    return declared[1].decode() if declared else "utf-8"


class _Parser:
    def __init__(self) -> None:
        self._open = [Element("", {}, {}, 0)]
        self._declared: dict[str, str] = {}
        self._expat = parser = expat.ParserCreate("utf-8", _SEPARATOR)
        parser.namespace_prefixes = parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartNamespaceDeclHandler = self._declare
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.CommentHandler = self._text, self._comment

    def parse(self, utf8: bytes) -> Element:
        try:
            self._expat.Parse(utf8, True)
        except expat.ExpatError as error:
            cause = f"{expat.ErrorString(error.code)} in line {error.lineno}"
            raise SidecarError(f"it is not valid XML ({cause})") from None
        finally:
            del self._expat  # It refers back to us, which would keep the tree in memory.
        return self._open[0].children[0]

    def _doctype(self, *_: object) -> None:
        # Entities can be declared nowhere else, so none is ever expanded or fetched.
        raise SidecarError("it has a DOCTYPE, which XMP does not allow")

    def _declare(self, prefix: str | None, namespace: str | None) -> None:
        self._declared[prefix or ""] = namespace or ""

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        prefixes = parent.prefixes
        if self._declared:
            prefixes, self._declared = prefixes | self._declared, {}
        if len(self._open) > _MAX_DEPTH or len(prefixes) > _MAX_PREFIXES:
            raise SidecarError("it is more deeply nested than any XMP")
        element = Element(name, attributes, prefixes, self._expat.CurrentByteIndex)
        parent.children.append(element)
        self._open.append(element)

    def _end(self, _name: str) -> None:
        self._open.pop().content_end = self._expat.CurrentByteIndex

    def _text(self, text: str) -> None:
        if not (element := self._open[-1]).children:
            element.text += text

    def _comment(self, text: str) -> None:
        if siblings := self._open[-1].children:
            siblings[-1].comment = text
