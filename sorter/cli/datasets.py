"""Folders of photos named on the command line."""

import os
from collections.abc import Mapping
from pathlib import Path

from sorter.cli.common import cause_of, warn


def labelled_photos(folder: str) -> dict[str, list[str]]:
    """The photos under each subfolder that has any."""
    from sorter.intake.exclusions import why_name
    from sorter.intake.scanner import photos_in

    found: dict[str, list[str]] = {}
    for label in sorted(os.listdir(folder)):
        if os.path.isdir(top := os.path.join(folder, label)) and not why_name(label):
            for photo in photos_in(top):
                if isinstance(photo, OSError):
                    skipping(photo.filename, photo)
                else:
                    found.setdefault(label, []).append(photo)
    return found


def label_by_place(path: str, folder: str, spelt: Mapping[str, str]) -> str:
    """The deepest label that a photo lies in, such as `flowers/roses`. `spelt` is by casefold."""
    places = (str(parent).casefold() for parent in Path(os.path.relpath(path, folder)).parents)
    return next(spelt[place] for place in places if place in spelt)


def skipping(path: object, error: Exception) -> None:
    warn(f"Skipping {path}: {cause_of(error)}")
