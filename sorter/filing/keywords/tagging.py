"""Adds a label to a sidecar's keyword lists, and removes it again."""

from collections.abc import Sequence

from sorter.filing.keywords.document import storable
from sorter.filing.keywords.errors import SidecarError
from sorter.filing.keywords.lists import FLAT, LISTS, KeywordList, Keywords, paths_in
from sorter.filing.keywords.packet import (
    EMPTY,
    Packet,
    Property,
    nested,
    text_element,
    usual_prefixes,
    value_of,
)
from sorter.filing.keywords.sidecars import described_by, media_among
from sorter.naming.names import composed

_HAD_IT = " the photo had this keyword already "
"""A comment on an entry that looks like ours and is not. Undo finds it in what was written."""


def with_keyword(sidecar: bytes | None, label: str, files: Sequence[str], path: str = "") -> bytes:
    """A sidecar's bytes with the label in all three lists. `sidecar` is None for a new one.

    `files` are the shot's. With the sidecar's `path`, only those that it describes are consulted.
    Raises SidecarError, or OSError if a photo cannot be read.
    """
    label = _keyword(label)
    packet = _parsed(sidecar)
    lacking = [kind for kind in LISTS if kind.spelling(label)[-1] not in kind.entries(packet)]
    if sidecar and not lacking:
        return sidecar
    known = Keywords()
    if not all(kind.entries(packet) for kind in lacking):
        # Imported here, since it brings in the picture decoders.
        from sorter.filing.keywords.inherit import inherit

        known.gather(packet)
        photos = described_by(path, files) or media_among(files)
        inherit(photos, known, packet if _is_blank(sidecar) else None)
    _add(packet, lacking, label, known)
    return packet.edited()


def _add(packet: Packet, kinds: list[KeywordList], label: str, known: Keywords) -> None:
    new_lists: dict[str, list[str]] = {}
    replaced: list[Property] = []
    for kind in kinds:
        properties, entries = kind.properties(packet), kind.entries(packet)
        if not all(it.container or it.is_plain for it in properties):
            raise SidecarError(f"its {kind.tag} is not a list of keywords")
        # A list hides the photo's own, and the lists that a program likes less.
        inherited = [] if entries else known.entries(kind)
        ours = [entry for entry in kind.spelling(label) if entry not in entries]
        containers = [it.container for it in properties if it.container]
        for container in containers:
            packet.append(container, _items(container.prefix, inherited, ours))
        if not containers:
            replaced += properties
            items = _items("rdf:", entries + inherited, ours)
            new_lists[kind.tag] = nested(kind.tag, nested(kind.container, items))
    packet.drop(replaced)
    if new_lists:
        lines = [line for lines in new_lists.values() for line in lines]
        packet.describe(lines, usual_prefixes(new_lists))


def _items(prefix: str, theirs: list[str], ours: list[str]) -> list[str]:
    return [
        text_element(f"{prefix}li", entry)
        + (f"<!--{_HAD_IT}-->" if entry in ours and entry in theirs else "")
        for entry in dict.fromkeys(theirs + ours)
    ]


def reverted(current: bytes, before: bytes | None, written: bytes, label: str) -> bytes | None:
    """Undo the change from `before` to `written`, and keep any edit since. None: delete it."""
    if current == written:
        return before
    packet, old, new = _parsed(current), _parsed(before), _parsed(written)
    added = {kind: _added(kind, _keyword(label), old, new) for kind in LISTS}
    # Programs repeat each level in the flat list, where flowers/tulips may now need `flowers`.
    since = set(paths_in(packet)) - set(paths_in(new))
    added[FLAT] -= Keywords(list(since)).levels()

    emptied = []
    for kind, entries in added.items():
        for found in kind.properties(packet):
            values = set(map(composed, found.values))
            if values and values <= entries and not (found.container and kind.properties(old)):
                emptied.append(found)
                continue
            for item in found.items:
                if composed(value_of(item)) in entries:
                    packet.remove(item)
    packet.drop(emptied)
    return current if _is_blank(current) else packet.edited()


def _added(kind: KeywordList, label: str, before: Packet, written: Packet) -> set[str]:
    items = [item for found in kind.properties(written) for item in found.items]
    new = {value_of(item) for item in items if item.comment != _HAD_IT} - set(kind.entries(before))
    return new & set(kind.spelling(label))


def _keyword(label: str) -> str:
    return composed(storable(label)).strip()


def _is_blank(sidecar: bytes | None) -> bool:
    return not (sidecar or b"").removeprefix("\ufeff".encode()).strip()


def _parsed(sidecar: bytes | None) -> Packet:
    return Packet(EMPTY if sidecar is None or _is_blank(sidecar) else sidecar)
