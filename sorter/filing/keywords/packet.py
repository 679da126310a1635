"""XMP's structure: descriptions that hold properties, of which some are lists."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sorter.filing.keywords.document import Document, Element, Name, escaped
from sorter.filing.keywords.errors import SidecarError
from sorter.filing.keywords.sidecars import MAX_SIDECAR_BYTES, TOO_LARGE

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
}

EMPTY = f"""\
<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="sorter">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
""".encode()


def name_of(usual: str) -> Name:
    """The name that is usually written so, such as dc:subject. A file may use any prefix."""
    prefix, local = usual.split(":")
    return Name(NAMESPACES[prefix], local)


_RDF, _VALUE = name_of("rdf:RDF"), name_of("rdf:value")
_LISTS = (name_of("rdf:Bag"), name_of("rdf:Seq"))


class Property(NamedTuple):
    name: Name
    prefix: str
    description: Element
    element: Element | None
    """None if it is written as an attribute of the description."""
    text: str

    @property
    def container(self) -> Element | None:
        """Its rdf:Bag or rdf:Seq."""
        children = self.element.children if self.element else []
        return children[0] if len(children) == 1 and children[0].name in _LISTS else None

    @property
    def is_plain(self) -> bool:
        """Whether it is text and nothing more."""
        return not self.element or not (self.element.children or self.element.raw_attributes)

    @property
    def items(self) -> list[Element]:
        children = self.element.children if self.element else []
        return [item for container in children for item in container.children]

    @property
    def values(self) -> list[str]:
        return [value for value in (self.text.strip(), *map(value_of, self.items)) if value]


def value_of(item: Element) -> str:
    """The text of a list's item. One with qualifiers has it a level or two down."""
    for child in item.children:
        if child.name == _VALUE or child.children:
            return value_of(child)
    return item.text.strip()


class Packet(Document):
    """Raises SidecarError for what is not XMP."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_SIDECAR_BYTES:
            raise SidecarError(TOO_LARGE)
        super().__init__(data)
        is_wrapper = self.root.name.local in ("xmpmeta", "xapmeta")
        tops = self.root.children if is_wrapper else [self.root]
        if not (rdfs := [element for element in tops if element.name == _RDF]):
            raise SidecarError("it is not XMP")
        self._rdf = rdfs[0]
        self.properties: list[Property] = []
        for description in (child for rdf in rdfs for child in rdf.children):
            for name, prefix, value in description.attributes():
                if name.namespace not in ("", _RDF.namespace):
                    self.properties.append(Property(name, prefix, description, None, value))
            for it in description.children:
                self.properties.append(Property(it.name, it.prefix, description, it, it.text))

    def named(self, name: Name) -> list[Property]:
        return [it for it in self.properties if it.name == name]

    def drop(self, properties: list[Property]) -> None:
        """Remove properties, and any description that holds nothing else."""
        in_use = {it.description for it in self.properties if it not in properties}
        for description in {it.description for it in properties} - in_use:
            self.remove(description)
        for it in properties:
            if it.description in in_use and it.element:
                self.remove(it.element)
            elif it.description in in_use:
                self.remove_attribute(it.description, it.prefix + it.name.local)

    def describe(self, lines: list[str], prefixes: Mapping[str, str]) -> None:
        """Add properties in a description of their own, where no prefix can clash."""
        # Adobe's parser refuses descriptions that differ in what they are about.
        abouts = (
            value
            for description in self._rdf.children
            for name, _, value in description.attributes()
            if name.local == "about"
        )
        declarations = [
            f'  xmlns{":" if prefix else ""}{prefix}="{escaped(namespace)}"'
            for prefix, namespace in {**prefixes, "rdf": _RDF.namespace}.items()
            if self._rdf.prefixes.get(prefix) != namespace
        ]
        head = [f'<rdf:Description rdf:about="{escaped(next(abouts, ""))}"', *declarations]
        head[-1] += ">"
        self.append(self._rdf, [*head, *indented(lines), "</rdf:Description>"])


def usual_prefixes(names: Iterable[str]) -> dict[str, str]:
    return {prefix: NAMESPACES[prefix] for prefix in (name.split(":")[0] for name in names)}


def indented(lines: list[str]) -> list[str]:
    return [f" {line}" for line in lines]


def nested(tag: str, lines: list[str]) -> list[str]:
    return [f"<{tag}>", *indented(lines), f"</{tag}>"]


def text_element(tag: str, text: str) -> str:
    return f"<{tag}>{escaped(text)}</{tag}>"
