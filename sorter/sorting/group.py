"""The group stage: makes shots of related files that have settled, and says why others stay."""

from dataclasses import dataclass, field

from sorter.filing.drags import Drags
from sorter.filing.late import Match, came_with, filed_photo_of
from sorter.filing.shot import Shot, name_of, split
from sorter.imaging import capture_of, waits_for_photo
from sorter.intake.backlog import Clock, Entry, State
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot, Note, Reason
from sorter.naming.rules import Kind
from sorter.sorting.places import Places
from sorter.sorting.reasons import note_in_force
from sorter.sorting.recognise import Recogniser
from sorter.sorting.retry import OWN_PHOTO_SECONDS, Policy
from sorter.system.signature import Signature

_Files = dict[str, Signature]
_FILED = (State.FILED, State.FILED_BEFORE)
_STATES = {Reason.FAILED: State.FAILED, Reason.UNJUDGED: State.UNJUDGED, Reason.UNDONE: State.LEFT}
_LONGEST_MOTION_SECONDS = 6
"""A longer video is no part of a photo."""


@dataclass
class Groups:
    shots: list[Shot] = field(default_factory=list)
    staying: dict[str, State] = field(default_factory=dict)
    """The files that are in no shot."""
    retry_seconds: float = 0
    """For those that are RETRYING."""
    renewed_notes: dict[str, Note] = field(default_factory=dict)
    """Of originals that were touched, yet are the same. Storing these spares reading them again."""

    def leave(self, files: _Files, state: State) -> None:
        for path in files:
            self.staying.setdefault(path, state)


class Grouper:
    def __init__(self, journal: Journal, places: Places, policy: Policy, clock: Clock) -> None:
        self._journal, self._places, self._policy, self._clock = journal, places, policy, clock
        self._drags = Drags(journal, places.labels)
        self._recogniser = Recogniser(journal, places, self._drags)

    def group(self, relatives: list[Entry]) -> Groups:
        groups = Groups()
        entries = {entry.path: entry for entry in relatives}
        for path, entry in entries.items():
            if state := self._reason_to_stay(entry, groups):
                groups.staying[path] = state
        failed = [path for path, state in groups.staying.items() if state is State.FAILED]
        usable = {path: it.signature for path, it in entries.items() if path not in failed}
        shots, orphans = split(usable)
        videos = [files for files in orphans if _is_plain_video(next(iter(files)))]
        rest = {path: it[path] for it in orphans if it not in videos for path in it}
        if rest and videos and all(self._is_lone_video(next(iter(it))) for it in videos):
            videos, orphans = split(rest, videos)
        else:
            orphans = [files for files in orphans if files not in videos]

        newcomers = []
        for files in (*shots, *videos):
            if groups.staying.get(next(iter(files))) is State.LEFT:
                groups.leave(files, State.LEFT)
            elif groups.staying.get(next(iter(files))) is State.UNJUDGED:
                groups.leave(files, State.ORPHAN)
            elif not self._follow_original(files, entries, groups):
                newcomers.append(files)
        for files in orphans:
            if fresh := {path: it for path, it in files.items() if path not in groups.staying}:
                newcomers.append(fresh)
        # If a photo of this name is stuck here, a companion is more likely its than a filed one's.
        may_be_late = not any(name_of(path).is_photo for path in failed)
        self._place(newcomers, entries, groups, may_be_late)

        for path in (path for shot in groups.shots for path in shot.files):
            groups.staying.pop(path, None)  # A photo that goes takes all of its companions.
        return groups

    def _is_lone_video(self, path: str) -> bool:
        """Whether there is no filed photo that the sidecars of its name could be meant for."""
        return not any(name_of(it.photo.path).is_photo for it in self._recogniser.namesakes(path))

    def is_held_back(self, shot: Shot) -> bool:
        """Whether another command has undone or filed a new shot since it was grouped."""
        moves_all = self._places.actions.out_of(shot.folder) == "move" and not self._places.only
        if moves_all and not self._policy.leaves:
            return False
        note = note_in_force(self._journal, self._places, shot.photo, shot.files[shot.photo])
        return note is not None and self._holds(note)

    def _holds(self, note: Note) -> bool:
        if note.is_of_original:
            return not self._policy.files_again
        return note.reason in self._policy.leaves

    def _reason_to_stay(self, entry: Entry, groups: Groups) -> State | None:
        if entry.state is not State.TAKEN:
            return entry.state
        note = note_in_force(self._journal, self._places, entry.path, entry.signature)
        if not note and self._policy.leaves:
            # A folder that is renamed has touched none of its photos.
            undone = self._journal.notes.undone_as(entry.signature)
            if undone and undone.signature == entry.signature:
                note = groups.renewed_notes[entry.path] = undone
        if not note or not self._holds(note):
            return None
        if note.is_of_original and not note.signature.untouched(entry.signature):
            groups.renewed_notes[entry.path] = note._replace(signature=entry.signature)
        return _STATES.get(note.reason, State.FILED_BEFORE)

    def _follow_original(self, files: _Files, entries: dict[str, Entry], groups: Groups) -> bool:
        """If the shot's photo is filed and unchanged, send only what is new or changed after it."""
        filed = [path for path in files if groups.staying.get(path) in _FILED]
        fresh = {path: signature for path, signature in files.items() if path not in filed}
        if not filed or not fresh:
            return not fresh
        for record in self._recogniser.namesakes(filed[0]):
            if record.photo.origin in filed and (entry := self._drags.find(record)):
                is_ready = self._is_surely_of(record, fresh, entries)
                if is_ready or not self._hold_back(fresh, entries, groups):
                    groups.shots.append(self._recogniser.late(fresh, entry))
                return True
        if next(iter(files)) in filed:  # Its entry has been deleted, and must not come back.
            groups.leave(fresh, State.LEFT)
            return True
        return False

    def _is_surely_of(self, record: FiledShot, files: _Files, entries: dict[str, Entry]) -> bool:
        """A phone that reuses the name may be overwriting the whole shot, photo last."""
        if record.is_in_place or record.route.action == "symlink" or self._policy.files_again:
            return True
        photo = entries[record.photo.origin]
        return all(
            came_with(record, signature)
            or (photo.state is State.FILED and entries[path].changed_at <= photo.changed_at)
            for path, signature in files.items()
        )

    def _place(
        self, newcomers: list[_Files], entries: dict[str, Entry], groups: Groups, may_be_late: bool
    ) -> None:
        """Each is a new shot, or follows a filed photo, or waits."""
        leads = [next(iter(files)) for files in newcomers]
        namesakes = [self._recogniser.namesakes(lead) for lead in leads]
        known = [
            self._recogniser.recognised(files, records) if name_of(lead).can_lead else None
            for files, lead, records in zip(newcomers, leads, namesakes, strict=True)
        ]
        if not may_be_late:
            namesakes = [[] for _ in leads]
        matches = [
            Match(shot, is_sure=True) if shot else filed_photo_of(files, records, self._drags)
            for files, records, shot in zip(newcomers, namesakes, known, strict=True)
        ]
        # A video or an edit that cannot be the filed photo's tells of a new shot on its way.
        new_shot_times = [
            entries[lead].changed_at
            for lead, records, match in zip(leads, namesakes, matches, strict=True)
            if records and not match and _is_video_or_edit(lead)
        ]
        for files, lead, records, match in zip(newcomers, leads, namesakes, matches, strict=True):
            changed_at, name = entries[lead].changed_at, name_of(lead)
            came_with_new_shot = any(
                abs(changed_at - it) <= OWN_PHOTO_SECONDS for it in new_shot_times
            )
            if match and not match.is_sure and came_with_new_shot:
                match = None
            is_doubtful = not match.is_sure if match else name.is_photo and name.is_variant
            if records and is_doubtful and self._hold_back(files, entries, groups):
                continue
            if match:
                groups.shots.append(match.shot)
            elif name.is_photo:
                groups.shots.append(Shot(lead, files))
            elif not name.can_lead or not may_be_late or waits_for_photo(lead):
                groups.leave(files, State.ORPHAN)
            elif not (self._may_get_photo(lead) and self._hold_back(files, entries, groups)):
                groups.shots.append(Shot(lead, files))

    def _may_get_photo(self, video: str) -> bool:
        if not self._policy.expects_more:
            return False
        return (capture_of(video).seconds or 0) <= _LONGEST_MOTION_SECONDS

    def _hold_back(self, files: _Files, entries: dict[str, Entry], groups: Groups) -> bool:
        """Have these wait for a photo of their own, unless they have waited long enough."""
        changed_at = max(entries[path].changed_at for path in files)
        if (seconds := changed_at + OWN_PHOTO_SECONDS - self._clock()) <= 0:
            return False
        groups.leave(files, State.RETRYING)
        groups.retry_seconds = max(groups.retry_seconds, seconds)
        return True


def _is_plain_video(path: str) -> bool:
    name = name_of(path)
    return name.kind is Kind.VIDEO and not name.is_variant


def _is_video_or_edit(path: str) -> bool:
    name = name_of(path)
    return name.kind is not Kind.SIDECAR and not name.is_original
