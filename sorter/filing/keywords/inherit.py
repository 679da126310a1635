"""What a sidecar has to repeat of its photo's metadata, because it would otherwise hide it.

Any list hides the photo's list of that name. And once there is a sidecar, digiKam ignores all XMP
in the photo, and the captions, credits and places in its IPTC and EXIF.
"""

import contextlib
from collections.abc import Sequence

from sorter.filing.keywords.document import Element, Name, escaped, storable
from sorter.filing.keywords.embedded import Embedded, decoded, embedded_in
from sorter.filing.keywords.errors import SidecarError
from sorter.filing.keywords.lists import LISTS, Keywords
from sorter.filing.keywords.packet import (
    NAMESPACES,
    Packet,
    Property,
    name_of,
    nested,
    text_element,
    usual_prefixes,
)
from sorter.filing.keywords.sidecars import read_sidecar, short_sidecar

# What people say about a photo. An editor's settings are left out: an exported JPEG holds those
# that made it, and from a sidecar they would be applied a second time.
_DESCRIPTIVE = {
    *(NAMESPACES[prefix] for prefix in ("dc", "lr", "digiKam", "xmp", "photoshop", "Iptc4xmpCore")),
    "http://ns.adobe.com/xap/1.0/rights/",
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "http://www.metadataworkinggroup.com/schemas/regions/",  # Faces.
    "http://ns.microsoft.com/photo/1.0/",
    "http://ns.microsoft.com/photo/1.0",
    "http://ns.microsoft.com/photo/1.2/",
    "http://ns.acdsee.com/iptc/1.0/",
    "http://ns.iview-multimedia.com/mediapro/1.0/",
    "http://ns.google.com/photos/1.0/panorama/",
}
_FROM_EXIF_NAMESPACE = ("GPSLat", "GPSLong", "GPSAlt", "UserComment", "DateTimeOriginal")
_LEFT_OUT = {
    *(name_of(kind.tag) for kind in LISTS),  # They are merged instead.
    *map(name_of, ("xmp:Thumbnails", "photoshop:DocumentAncestors", "dc:format")),
    *map(name_of, ("xmp:ModifyDate", "xmp:MetadataDate", "xmp:CreatorTool")),
}
# Immich prefers any date in a sidecar to the camera's, with its time zone.
_DATES = set(map(name_of, ("xmp:CreateDate", "photoshop:DateCreated", "exif:DateTimeOriginal")))
_TRANSLATABLE = ("dc:title", "dc:description", "dc:rights", "exif:UserComment")


def inherit(photos: Sequence[str], keywords: Keywords, new_sidecar: Packet | None) -> None:
    """Gather the photos' keywords. Into a new sidecar, copy all else that it would hide."""
    taken = set(_LEFT_OUT)
    for photo in photos:
        embedded = embedded_in(photo)
        if embedded.has_exif_date:
            taken |= _DATES
        for packet in _packets(photo, embedded, new_sidecar is not None):
            keywords.gather(packet)
            if new_sidecar:
                _copy_xmp(packet, new_sidecar, taken)
        keywords.words += embedded.fields.pop("dc:subject", [])
        if new_sidecar:
            _copy_fields(embedded.fields, new_sidecar, taken)


def _packets(photo: str, embedded: Embedded, with_short_sidecar: bool) -> list[Packet]:
    packets = []
    with contextlib.suppress(SidecarError):
        # An a.xmp that went with a.jpg is read for a.png too, until there is an a.png.xmp.
        if with_short_sidecar and (shared := read_sidecar(short_sidecar(photo))):
            packets.append(Packet(shared))
    for data in embedded.packets:
        with contextlib.suppress(SidecarError):
            packets.append(_leniently(data))
    return packets


def _leniently(data: bytes) -> Packet:
    """Programs read past stray bytes in and around a photo's XMP, so its keywords do show."""
    try:
        return Packet(data)
    except SidecarError:
        start, end = data.find(b"<x:x"), data.rfind(b"pmeta>") + len(b"pmeta>")
        return Packet(storable(decoded(data[max(start, 0) : end])).encode())


def _is_descriptive(name: Name) -> bool:
    if name.namespace == NAMESPACES["exif"]:
        return name.local.startswith(_FROM_EXIF_NAMESPACE)
    return name.namespace in _DESCRIPTIVE


def _copy_xmp(source: Packet, sidecar: Packet, taken: set[Name]) -> None:
    chosen: dict[Element, list[Property]] = {}
    for found in source.properties:
        if found.name not in taken and _is_descriptive(found.name):
            taken.add(found.name)
            chosen.setdefault(found.description, []).append(found)
    for description, properties in chosen.items():
        lines = [
            source.source(it.element)
            if it.element
            else text_element(it.prefix + it.name.local, it.text)
            for it in properties
        ]
        text = "".join(lines)
        used = {prefix: it for prefix, it in description.prefixes.items() if f"{prefix}:" in text}
        sidecar.describe(lines, used)


def _copy_fields(fields: dict[str, list[str]], sidecar: Packet, taken: set[Name]) -> None:
    wanted = {tag: values for tag, values in fields.items() if name_of(tag) not in taken}
    taken.update(map(name_of, wanted))
    lines = []
    for tag, values in wanted.items():
        if tag in _TRANSLATABLE:
            item = f'<rdf:li xml:lang="x-default">{escaped(values[0])}</rdf:li>'
            lines += nested(tag, nested("rdf:Alt", [item]))
        elif tag == "dc:creator":
            items = [text_element("rdf:li", value) for value in dict.fromkeys(values)]
            lines += nested(tag, nested("rdf:Seq", items))
        else:
            lines.append(text_element(tag, values[0]))
    if lines:
        sidecar.describe(lines, usual_prefixes(wanted))
