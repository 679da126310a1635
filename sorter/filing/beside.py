"""A filed shot as it stands now: its companions are those beside it, edited or new."""

from sorter.filing.plan import Planner
from sorter.filing.shot import Filed, split
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot, ShotState
from sorter.system.signature import Signature, entry_at, signature_of


def standing(journal: Journal, planner: Planner, record: FiledShot) -> Filed | None:
    """None if the photo is no longer where the journal has it."""
    photo = record.photo.path
    if record.state is ShotState.DISPLACED or not (found := _existing(record, [photo])):
        return None
    return Filed(record, found | companions_now(journal, planner, record))


def _existing(record: FiledShot, paths: list[str]) -> dict[str, Signature]:
    look = entry_at if record.has_symlink else signature_of
    return {path: signature for path in paths if (signature := look(path))}


def companions_now(journal: Journal, planner: Planner, record: FiledShot) -> dict[str, Signature]:
    """Those on record that still exist, and whatever else beside the photo's place is its own."""
    photo = record.photo.path
    if not (relatives := planner.relatives(photo)) and not record.companions:
        return {}
    own = {photo: record.photo.signature} | _existing(record, [it.path for it in record.companions])
    neighbours: dict[int, dict[str, Signature]] = {}
    unknown = {}
    for path, signature in _existing(record, [it for it in relatives if it not in own]).items():
        holders = journal.shots.holding(path)
        if not holders:
            unknown[path] = signature
        elif _is_twin(holders[0], record):
            own[path] = signature
        else:
            neighbours[holders[0].id] = {file.path: file.signature for file in holders[0].files}
    files = split(unknown, [own, *neighbours.values()])[0][0]
    return {path: signature for path, signature in files.items() if path != photo}


def _is_twin(other: FiledShot, record: FiledShot) -> bool:
    """Whether both were the same photo, dropped twice and stored once."""
    return other.photo.path == record.photo.path and record.state is not ShotState.DISPLACED
