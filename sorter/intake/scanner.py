"""The one scanner: which folders are entered, and what stands in them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sorter.intake.exclusions import Exclusions
from sorter.naming.names import kind_of, parse

_BY_DEFAULT = Exclusions()


class Listing(NamedTuple):
    folder: str
    files: dict[str, os.stat_result | None]
    """Every visible entry but folders; None for one that is no photo or companion, or excluded."""
    skipped: dict[str, str]
    """The visible folders that are not entered, and why."""
    error: OSError | None = None
    complete: bool = True
    """False for the listing so far, which a large folder gives now and then."""


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def walk(
    top: str,
    avoid: Iterable[str] = (),
    exclusions: Exclusions = _BY_DEFAULT,
    root: str = "",
    filed_tests: Sequence[Callable[[str], bool]] = (),
) -> Iterator[Listing]:
    """List `top` and the folders below it, following no link.

    It enters none of `avoid`, and none for which one of the `filed_tests` holds. The patterns of
    `exclusions` start at `root`.
    """
    avoided = {os.path.realpath(path) for path in avoid}
    identities = {_identity(path) for path in avoided} - {None}  # A bind mount is an alias too.
    folders, root = [top], root or top
    while folders:
        listing = Listing(folders.pop(), {}, {})
        if listing.folder in avoided or _identity(listing.folder) in identities:
            continue
        if any(is_filed(listing.folder) for is_filed in filed_tests):
            continue
        try:
            with os.scandir(listing.folder) as entries:
                for count, entry in enumerate(entries, 1):
                    if count % 500 == 0:
                        yield listing._replace(complete=False)
                    if entry.name[0] == ".":
                        continue
                    if not entry.is_dir(follow_symlinks=False):
                        _list(entry, listing, bool(exclusions.why_file(root, entry.path)))
                    elif why := exclusions.why_folder(root, entry.path):
                        listing.skipped[entry.name] = why
                    else:
                        folders.append(entry.path)
        except OSError as error:
            listing = listing._replace(error=error)
        yield listing


def _list(entry: os.DirEntry[str], listing: Listing, is_excluded: bool) -> None:
    wanted = not is_excluded and entry.is_file(follow_symlinks=False) and kind_of(entry.name)
    try:
        listing.files[entry.name] = entry.stat(follow_symlinks=False) if wanted else None
    except FileNotFoundError:
        return


def photos_in(top: str, *, videos: bool = False) -> Iterator[str | OSError]:
    """The photos below a folder in order of name, links to files included, and what failed.

    For commands that only read. `videos` adds those that share their name with no photo.
    """
    for listing in sorted((it for it in walk(top) if it.complete), key=lambda it: it.folder):
        if listing.error:
            yield listing.error
        names = {text: parse(text) for text in listing.files}
        photo_keys = {name.key for name in names.values() if name.is_photo}
        for text, status in sorted(listing.files.items()):
            path, name = os.path.join(listing.folder, text), names[text]
            is_lone_video = name.can_lead and name.key not in photo_keys
            if (name.is_photo or (videos and is_lone_video)) and (status or os.path.isfile(path)):
                yield path
