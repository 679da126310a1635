"""Keeps a correction with its picture where a symlink cannot.

A symlink shows whatever has its original's name, so its shot stays with the name. When originals
exchange names, the user's label has to pass from one shot to another.
"""

from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot
from sorter.journal.values import identity
from sorter.system.signature import Signature


def remember(journal: Journal, record: FiledShot) -> None:
    """Call it before a shot passes to the file that has taken its original's name."""
    if original := journal.originals.of(record.id).get(record.photo.origin):
        journal.facts.set(_fact(original.signature), _correction(record))


def correction_of(journal: Journal, photo: Signature) -> str:
    """The label that the user gave this very file under any name, or nothing."""
    for number, _, original in journal.originals.photos_like(photo):
        if original.is_very_file(photo) and (record := journal.shots.get(number)):
            return _correction(record)
    return journal.facts.get(_fact(photo))


def _correction(record: FiledShot) -> str:
    return record.label if record.is_corrected else ""


def _fact(photo: Signature) -> str:
    return f"correction of {identity(photo)}"
