"""The three lists in which programs look for keywords, and how each spells a nested one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sorter.filing.keywords.packet import Packet, Property, name_of
from sorter.naming.names import composed

# Each list has the other's separator where a keyword holds its own, as Immich converts them.
_SWAP_SEPARATORS = str.maketrans("/|", "|/")


class KeywordList(NamedTuple):
    tag: str
    container: str
    separator: str
    """Between the levels of a nested keyword. Empty for the flat list."""

    def properties(self, packet: Packet) -> list[Property]:
        return packet.named(name_of(self.tag))

    def entries(self, packet: Packet) -> list[str]:
        return [composed(value) for it in self.properties(packet) for value in it.values]

    def spelling(self, path: str) -> list[str]:
        """The entries that stand for a path such as flowers/roses. The last is the keyword."""
        if self.separator:
            return [path.translate(_SWAP_SEPARATORS) if self.separator == "|" else path]
        *above, keyword = (level.strip() for level in path.split("/"))
        return [*dict.fromkeys(level for level in above if level != keyword), keyword]


FLAT = KeywordList("dc:subject", "rdf:Bag", "")
LIGHTROOM = KeywordList("lr:hierarchicalSubject", "rdf:Bag", "|")
DIGIKAM = KeywordList("digiKam:TagsList", "rdf:Seq", "/")
LISTS = (FLAT, LIGHTROOM, DIGIKAM)


def paths_in(packet: Packet) -> list[str]:
    """The keywords of both nested lists, with a slash between levels."""
    from_lightroom = [entry.translate(_SWAP_SEPARATORS) for entry in LIGHTROOM.entries(packet)]
    return DIGIKAM.entries(packet) + from_lightroom


@dataclass
class Keywords:
    """Keywords gathered from several places."""

    paths: list[str] = field(default_factory=list)
    """From nested lists."""
    words: list[str] = field(default_factory=list)
    """From flat lists."""

    def gather(self, packet: Packet) -> None:
        self.paths += paths_in(packet)
        self.words += FLAT.entries(packet)

    def levels(self) -> set[str]:
        """The words by which a flat list may repeat the paths."""
        levels = {level for path in self.paths for level in (path, *FLAT.spelling(path))}
        return levels | {level.translate(_SWAP_SEPARATORS) for level in levels}

    def entries(self, kind: KeywordList) -> list[str]:
        """All of them, once each, as one list spells them."""
        words = [composed(word) for word in self.words]
        spelt = [kind.spelling(path)[-1] for path in self.paths]
        if kind is FLAT:
            known = {*words, *(word.translate(_SWAP_SEPARATORS) for word in words)}
            entries = words + [word for word in spelt if word not in known]
        else:
            levels = self.levels()
            entries = spelt + [word for word in words if word not in levels]
        return [entry for entry in dict.fromkeys(entries) if entry]
