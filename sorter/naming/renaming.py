"""New names for the files of a shot, such that they still pair."""

import os
import unicodedata

from sorter.naming.names import closeness, composed, parse, without_apple_edit
from sorter.naming.rules import Kind

_MAX_BYTES = 255


def renamed(companion: str, old_photo: str, new_photo: str) -> str:
    """What a companion is called once its photo is no longer `old_photo`, but `new_photo`."""
    if old_photo == new_photo:
        return companion
    name, old, new = parse(companion), parse(old_photo), parse(new_photo)
    if name.extension.lower() == "json" and name.second_key == old.second_key != "":
        return f"{new_photo}.{name.extension}"  # Takeout had cut it. Whole, it pairs with any name.
    plain = without_apple_edit(composed(companion))
    if plain.lower().startswith(old.base.lower()):
        swapped = _spelt_like(new_photo, new.base + plain[len(old.base) :])
        if plain != composed(companion):
            swapped = swapped[:4] + companion[4] + swapped[4:]
        if new.key in (parse(swapped).key, parse(swapped).second_key):
            return swapped
    # The old form does not fit the new name. This one always does.
    stem = new_photo.rpartition(".")[0]
    if name.kind is Kind.SIDECAR and (name.owner or name.extension.lower() == "json"):
        stem += f".{name.owner or new.extension}"
    elif name.is_variant and name.can_lead and name.is_photo == new.is_photo:
        stem += "-edited"
    return f"{stem}.{name.extension}"


def _spelt_like(photo: str, text: str) -> str:
    """`text` with its accents stored as they are in the photo's name, so that the bytes pair."""
    return text if photo == composed(photo) else unicodedata.normalize("NFD", text)


def with_ending(text: str, ending: str, cut: int = 0) -> str:
    """A name with `ending` in place of the last `cut` characters of its base."""
    whole = composed(text)
    length = len(parse(text).base) + (without_apple_edit(whole) != whole)
    return _spelt_like(text, whole[: max(1, length - cut)] + ending + whole[length:])


def suffixed(shot: list[str], suffix: str) -> list[str]:
    """A shot's names, photo first, with a suffix. They are shortened alike to fit 255 bytes."""
    if not suffix:
        return shot
    photo, *companions = shot
    for cut in range(len(photo)):
        new = with_ending(photo, suffix, cut)
        names = [new, *(renamed(companion, photo, new) for companion in companions)]
        if all(map(is_short_enough, names)):
            break
    return names


def second_name(companion: str, photo: str, number: int) -> str:
    """A name for a companion whose own is taken by another file of the same photo."""
    mark = f".kept-{number}"
    second = with_ending(companion, mark)
    name = parse(companion)
    if not closeness(parse(second), [parse(photo), name]):
        companion = f"{photo.rpartition('.')[0]}.{name.extension}"
    # If it has to be shortened, only the journal knows whose it is. It is kept all the same.
    shortened = (with_ending(companion, mark, cut) for cut in range(len(companion)))
    return next(filter(is_short_enough, shortened), second)


def is_short_enough(path: str) -> bool:
    """Whether a file system takes its name."""
    return len(os.fsencode(os.path.basename(path))) <= _MAX_BYTES
