"""Reads a file's name by the rules, and tells how well it fits a shot."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from sorter.naming import rules
from sorter.naming.rules import KINDS, Kind

_MARKS = [(re.compile(rf"(?is){mark.pattern}\Z"), mark.is_variant) for mark in rules.MARKS]
_ANY_MARK = re.compile(rf"(?is)(?:{'|'.join(mark.pattern for mark in rules.MARKS)})\Z")
_APPLE_EDIT = re.compile(rules.APPLE_EDIT, re.IGNORECASE)
_MOTION_HALF = re.compile(rules.MOTION_HALF, re.IGNORECASE)
_GOPRO = re.compile(rules.GOPRO, re.IGNORECASE)
_COUNTER = re.compile(rf"(?s)(.+)({rules.COUNTER})")
_VERSION = re.compile(rf"(?s)(.+){rules.VERSION}")


class Name(NamedTuple):
    text: str
    kind: Kind
    base: str
    """The start of the name without marks, counter or extensions, as it is spelt."""
    key: str
    """The same for the files of one shot."""
    second_key: str = ""
    """For a long name, what Takeout cuts it to. For a sidecar, the key that it may mean instead.

    A GoPro video and its small copy share one too.
    """
    owner: str = ""
    """The extension of the file that a sidecar names, as in a.CR2.xmp."""
    is_variant: bool = False

    @property
    def is_photo(self) -> bool:
        return self.kind <= Kind.RAW

    @property
    def is_motion_half(self) -> bool:
        """Whether the name alone shows it to be the video of a Live Photo or motion photo."""
        return self.kind is Kind.VIDEO and bool(_MOTION_HALF.search(self.text))

    @property
    def can_lead(self) -> bool:
        """Whether it can be the file of a shot that is judged."""
        return self.kind is not Kind.SIDECAR and not self.is_motion_half

    @property
    def is_original(self) -> bool:
        return self.is_photo and not self.is_variant

    @property
    def is_rewritten_by_editors(self) -> bool:
        return self.kind is Kind.SIDECAR and self.extension.lower() not in rules.RECORDINGS

    @property
    def extension(self) -> str:
        return self.text.rpartition(".")[2]


def kind_of(text: str) -> Kind | None:
    """None for a file that is neither a photo nor a possible companion."""
    stem, _, extension = text.rpartition(".")
    return KINDS.get(extension.lower()) if stem and stem[0] != "." else None


def composed(text: str) -> str:
    """Macs write an accent as a character of its own."""
    return unicodedata.normalize("NFC", text)


@functools.lru_cache(4096)
def parse(text: str) -> Name:
    """Read a name that has a `kind_of`. Any other is taken for a sidecar of nothing."""
    if not (kind := kind_of(text)):
        return Name(text, Kind.SIDECAR, text, text)
    whole, _, extension = composed(text).rpartition(".")
    stem, counter = _without_counter(whole)
    owner = second_key = ""
    if kind >= Kind.VIDEO and (gopro := _GOPRO.fullmatch(text)):
        second_key = f"gl{gopro[1]}"
    elif kind is not Kind.SIDECAR:
        if len(uncut := f"{stem}.{extension}") > rules.TAKEOUT_JSON_LENGTH:
            second_key = (uncut[: rules.TAKEOUT_JSON_LENGTH] + counter).lower()
    elif extension.lower() == "json":
        if len(stem) == rules.TAKEOUT_JSON_LENGTH:
            second_key = whole.lower()
        stem, owner = _without_owner(_without_takeout_words(stem))
    else:
        stem, owner = _without_owner(stem.removesuffix(rules.EXPORT_MARK))
        if owner and (version := _VERSION.fullmatch(stem)):
            second_key = parse(f"{version[1]}.{owner}").key
    if not counter:
        stem, counter = _without_counter(stem)
    base, is_variant = _without_marks(stem)
    is_variant |= bool(_APPLE_EDIT.match(base, 4))
    base = without_apple_edit(base)
    return Name(text, kind, base, (base + counter).lower(), second_key, owner, is_variant)


def without_apple_edit(text: str) -> str:
    return text[:4] + text[5:] if _APPLE_EDIT.match(text, 4) else text


def _without_counter(stem: str) -> tuple[str, str]:
    found = _COUNTER.fullmatch(stem) if stem.endswith(")") else None
    return (found[1], found[2]) if found else (stem, "")


def _without_takeout_words(stem: str) -> str:
    start, dot, end = stem.rpartition(".")
    return start if start and rules.TAKEOUT_JSON_WORDS.startswith(dot + end) else stem


def _without_owner(stem: str) -> tuple[str, str]:
    kind = kind_of(stem)
    if not kind or kind is Kind.SIDECAR or _ANY_MARK.search(stem):
        return stem, ""
    start, _, owner = stem.rpartition(".")
    return start, owner


def _without_marks(stem: str) -> tuple[str, bool]:
    if _ANY_MARK.search(stem):  # One search rules out nearly every name.
        for pattern, is_variant in _MARKS:
            if (found := pattern.search(stem)) and found.start(1):
                base, was_variant = _without_marks(stem[: found.start(1)])
                return base, is_variant or was_variant
    return stem, False


def closeness(name: Name, shot: Sequence[Name]) -> int:
    """How surely `name` belongs with a shot, whose judged file comes first. 0 if not."""
    photo = shot[0]
    if name.key == photo.key:
        by_key = 5
    elif name.kind is Kind.SIDECAR and name.second_key in _keys(shot):
        by_key = 1
    else:
        return 0
    if not _has_place(name, shot):
        return 0
    same_owner = any(member.extension == name.owner for member in shot)
    return by_key + 2 * (name.base == photo.base) + same_owner


def _keys(shot: Sequence[Name]) -> set[str]:
    media = [member for member in shot if member.kind is not Kind.SIDECAR]
    return {key for member in media for key in (member.key, member.second_key) if key}


def _has_place(name: Name, shot: Sequence[Name]) -> bool:
    if name.owner:
        return any(is_owner(member, name) for member in shot)
    if name.extension.lower() in rules.VIDEO_SIDECARS:
        return any(member.kind is Kind.VIDEO for member in shot)
    if shot[0].kind is Kind.VIDEO:
        return _follows_video(name, shot)
    if name.kind is Kind.VIDEO:
        return shot[0].kind <= Kind.HEIF and name.extension.lower() in rules.MOTION_VIDEOS
    if not name.is_original:
        return True
    # A RAW pairs with one JPEG or HEIF, in either order. a.jpg and a.png are two photos.
    originals = [member.kind for member in shot if member.is_original]
    return sorted([name.kind, *originals]) in (
        [name.kind],
        [Kind.JPEG, Kind.RAW],
        [Kind.HEIF, Kind.RAW],
    )


def _follows_video(name: Name, shot: Sequence[Name]) -> bool:
    """A still never does. a.mp4 and a.mov are two videos, but an edit goes with its original."""
    if name.kind is not Kind.VIDEO:
        return name.kind is Kind.SIDECAR
    has_original = any(it.kind is Kind.VIDEO and not it.is_variant for it in shot)
    return name.can_lead and (name.is_variant or not has_original)


def is_owner(file: Name, sidecar: Name) -> bool:
    """Whether a file is of the type that a sidecar describes."""
    if file.kind is not Kind.SIDECAR and file.second_key == sidecar.second_key != "":
        return True  # Takeout's cut can leave .jpe of .jpeg, which reads as another type.
    if sidecar.owner:
        return file.extension.lower() == sidecar.owner.lower()
    return file.can_lead
