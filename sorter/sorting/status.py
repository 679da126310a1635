"""Is it running, what did it do, and why is this file still here?"""

import os
from collections import Counter
from typing import Any

from sorter.config import Config
from sorter.intake.incoming import Incoming
from sorter.journal.journal import Journal
from sorter.journal.records import IN_PLACE, FiledShot, Note, Reason
from sorter.naming.names import kind_of, parse
from sorter.naming.rules import Kind
from sorter.sorting.places import Places
from sorter.sorting.reasons import note_in_force
from sorter.system.locks import running
from sorter.system.paths import real_place
from sorter.system.signature import signature_of

STATES = ("failed", "waiting", "undone", "orphan", "copied", "tagged", "judged", "other")
MAX_EXPLAINED = 1000
_MAX_PAUSES = 20
"""Part way through a large folder, the scanner pauses every 500 entries."""


def explain(path: str, journal: Journal, places: Places, idle: str) -> tuple[str, str]:
    """A file's state and the reason for it. `idle` says why nothing moves, if nothing does."""
    if not os.path.lexists(path):
        for shot in journal.shots.namesakes(path):
            for file in (file for file in shot.files if file.origin == path):
                return "filed", f"it went to {file.path}"
        return "other", "no such file"
    signature = signature_of(path)
    note = signature and note_in_force(journal, places, path, signature)
    for shot in journal.shots.holding(path):
        if not shot.is_in_place:
            return "filed", _story_of(path, shot, journal)
        if note and note.reason is Reason.TAG and any(file.rewrite for file in shot.files):
            return "tagged", f"it was tagged {shot.label}, with deviation {shot.deviation}"
        if note and note.is_of_original:
            why = "gets no keyword" if note.reason is Reason.TAG else "is not among `only`"
            return "judged", f"it is {shot.label}, with deviation {shot.deviation}, which {why}"
    if note and not note.is_of_original and not places.incoming.root_of(path):
        return _by_note(path, note, places)  # `sorter sort DIR` has been at it.
    if why := why_never_sorted(path, places.incoming):
        return "other", why
    if note:
        return _by_note(path, note, places)
    if not parse(os.path.basename(path)).can_lead or _is_half_a_photo(path):
        return "orphan", why_orphan(path)
    return "waiting", idle or "it is settling, or waiting its turn"


def _by_note(path: str, note: Note, places: Places) -> tuple[str, str]:
    if note.reason is Reason.UNDONE:
        return "undone", "`sorter undo` put it back; `sorter sort`, or touching it, sorts it again"
    if note.reason in IN_PLACE:
        return "judged", "it has been judged, and stays where it is"
    if note.is_of_original:
        if keeper := places.actions.keeper_of(os.path.dirname(path)):
            return "copied", f"it is filed as a copy, because {keeper}"
        return "copied", f"it is filed, and `action: {note.reason}` leaves the original"
    again = "; it will be tried again" if note.reason is Reason.RETRYING else ""
    return "failed", note.detail + again


def _is_half_a_photo(path: str) -> bool:
    if kind_of(os.path.basename(path)) is not Kind.VIDEO:
        return False
    from sorter.imaging import waits_for_photo  # Here, since `status` has to start at once.

    return waits_for_photo(path)


def why_orphan(path: str) -> str:
    is_video = kind_of(os.path.basename(path)) is Kind.VIDEO
    return f"it is {'the video of a photo' if is_video else 'a companion'}, and waits for its photo"


def _story_of(path: str, shot: FiledShot, journal: Journal) -> str:
    origin = next((file.origin for file in shot.files if file.path == path and file.origin), None)
    story = f"it came from {origin}" if origin else f"it belongs to {shot.photo.path}"
    story += f", with deviation {shot.deviation}"
    if (analysis := journal.analyses.get(shot.id)) and analysis.taken_at:
        story += f"; taken {analysis.taken_at:%Y-%m-%d %H:%M}"
    return story


def why_never_sorted(path: str, incoming: Incoming) -> str:
    """Empty if it may be."""
    if not incoming.root_of(path):
        return "it is not in an incoming folder"
    if incoming.holds_filed(os.path.dirname(path)):
        return "it is where photos are, or once were, filed"
    if why := incoming.why_excluded(path, is_folder=os.path.isdir(path)):
        return why
    if os.path.basename(path).startswith("."):
        return "hidden files are left alone"
    if not kind_of(os.path.basename(path)) and not os.path.isdir(path):
        return "its name is not that of a photo, a video or a companion"
    return "" if signature_of(path) else "it is not a regular file"


def _first_files(incoming: Incoming) -> tuple[list[str], bool]:
    """Enough of incoming to answer at once, and whether that is all of it."""
    paths: list[str] = []
    pauses = 0
    for step, listing in enumerate(incoming.walk_all()):
        pauses += not listing.complete
        enough = max(step, len(paths) + len(listing.files)) > MAX_EXPLAINED or pauses > _MAX_PAUSES
        if listing.complete or enough:
            paths += (os.path.join(listing.folder, name) for name in listing.files)
        if enough:
            return paths[:MAX_EXPLAINED], False
    return paths, True


def _in_all(by_destination: dict[str, dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, by_destination.values()), Counter()))


def status(config: Config, paths: list[str]) -> dict[str, Any]:
    """Explains `paths`, or else the first files found in incoming and all that failed."""
    journal = Journal(config.state, writable=False)
    instance = running(config.state)
    places = Places(config, (), journal)
    idle = "sorter is not running" if instance is None else instance.get("paused") or ""
    complete = True
    if paths:
        paths = [real_place(path) for path in paths]
    else:
        paths, complete = _first_files(places.incoming)
        failed = filter(places.incoming.root_of, journal.notes.failures(MAX_EXPLAINED))
        paths = sorted({*paths, *failed})
    files = []
    for path in paths:
        try:
            state, why = explain(path, journal, places, idle)
        except OSError as error:
            state, why = "failed", str(error.strerror)
        files.append({"path": path, "state": state, "why": why})
    counts = Counter(file["state"] for file in files)
    in_place = journal.shots.counts(in_place=True)
    filed = {
        destination: dict(with_entries)
        for destination, labels in places.counts.items()
        if (with_entries := Counter(labels) - Counter(in_place.get(destination, {})))
    }
    destinations = [places.destination] if places.uses_destination else []
    away = journal.disks().away([*places.incoming.roots, *destinations])
    last = journal.batches.last()
    batch = journal.batches.summaries(last)[-1] if last else None
    return {
        "running": instance is not None,
        **(instance or {}),
        "incoming": places.incoming.roots,
        "destination": places.destination,
        "disks_away": list(dict.fromkeys(away.values())),
        "filed": _in_all(filed),
        "filed_by_destination": filed,
        "in_place": _in_all(in_place),
        "last_batch": {"files": batch.files, "at": batch.ended_at} if batch else None,
        "unfinished_moves": [
            {"path": move.lead.source, "to": move.lead.target}
            for move in journal.moves.unfinished()
        ],
        **{state: counts[state] for state in STATES},
        "counts_complete": complete,
        "files": files,
    }
