"""Plans the steps by which a filed shot goes back to paths that it once had."""

from collections.abc import Mapping

from sorter.filing.plan import Planner, place_beside
from sorter.filing.shot import Filed
from sorter.filing.symlinks import pointee
from sorter.journal.journal import Journal
from sorter.journal.plans import Step
from sorter.journal.records import Route


class SkipError(Exception):
    """A shot stays where it is. The message says why."""


def draft_for(shot: Filed, path: str, route: Route) -> Step:
    """The draft by which one of a filed shot's files gets another place in the destination."""
    record, signature = shot.record, shot.files[path]
    if record.is_in_place:
        return Step(route.action, path, "", signature)
    if record.route.action == "symlink" and (original := pointee(path)):
        origins = (file.origin for file in record.files if file.path == path and file.origin)
        return Step("symlink", next(origins, original), "", signature, old_link=path)
    return Step("move", path, "", signature)


def to_origin(journal: Journal, planner: Planner, shot: Filed) -> list[Step]:
    record = shot.record
    origins = {file.path: file.origin for file in record.files if file.origin}
    shared = {
        path
        for path in shot.files
        for other in journal.shots.holding(path)
        if other.id != record.id and planner.occupant(other.photo.path)
    }
    return to_old_paths(planner, shot, record.photo.origin, origins, shared)


def to_old_paths(
    planner: Planner,
    shot: Filed,
    photo_target: str,
    old_paths: Mapping[str, str],
    shared: set[str],
) -> list[Step]:
    """Send each file to its old path, or beside the photo.

    One that is `shared` with another shot, or stood there before this one came, sends a copy.
    """
    record = shot.record
    own = {file.path for file in record.files}
    staying = shared | {file.path for file in record.files if file.was_there}
    steps: list[Step] = []
    for path in shot.files:
        if shot.photo in staying and path not in own:
            continue  # It has a photo to stay with.
        target = old_paths.get(path) or place_beside(photo_target, path, shot.photo)
        target = photo_target if path == shot.photo else target
        draft = draft_for(shot, path, record.route)
        if draft.action == "symlink" and photo_target == record.photo.origin:
            steps.append(Step("stay", draft.source, draft.source, draft.signature, old_link=path))
            continue
        # Moving a copy back onto its original only removes the copy.
        if draft.action == "move" and path in staying and (shot.photo in staying or path in own):
            draft.action = "copy"
        step = planner.step(draft, target)
        if not step or any(target == earlier.target for earlier in steps):
            raise SkipError(f"another file now has the name {target}")
        steps.append(step)
    return steps
