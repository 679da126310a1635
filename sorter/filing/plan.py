"""Chooses the names that a shot's files will have. Changes nothing: a dry run stops here.

It is given *drafts*: steps whose target is only the name that the file would like to have.
"""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from itertools import count

from sorter.filing.cache import FolderCache
from sorter.filing.shot import name_of, same_moment
from sorter.filing.symlinks import pointee
from sorter.journal.journal import Journal
from sorter.journal.plans import Step
from sorter.journal.records import FiledFile
from sorter.naming.index import NameIndex
from sorter.naming.names import Name, closeness, kind_of
from sorter.naming.renaming import renamed, second_name, suffixed
from sorter.naming.rules import Kind
from sorter.system.signature import same_bytes

_HASHED_BYTES = 64 << 20


def _index_of(folder: str) -> NameIndex:
    index = NameIndex()
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return index
    for name in filter(kind_of, names):
        index.add("", name)
    return index


class Planner:
    """Sees the folders as they will be once the steps that it has promised are made."""

    def __init__(self, journal: Journal, are_same: Callable[[str, str], bool] = same_bytes) -> None:
        self._journal, self._are_same = journal, are_same
        self._promised: dict[str, str | None] = {}
        """For a path, where its future content stands now. None if it will be free."""
        self._folders = FolderCache(_index_of)

    def start_afresh(self) -> None:
        """Call it when what was promised has been carried out, or has failed."""
        self._promised.clear()
        self._folders.expire()

    def occupant(self, path: str) -> str | None:
        """Where to find now what will stand at `path`."""
        if path in self._promised:
            return self._promised[path]
        return path if os.access(path, os.F_OK, follow_symlinks=False) else None

    def is_promised(self, path: str) -> bool:
        return path in self._promised

    def relatives(self, path: str) -> list[str]:
        """The files beside `path` that might be of one shot with it."""
        folder, _, name = path.rpartition("/")
        names = self._folders.get(folder or "/").relatives("", name)
        return [it for other in names if other != name and self.occupant(it := f"{folder}/{other}")]

    def step(self, draft: Step, target: str) -> Step | None:
        """None if a different file has the name."""
        action, source, signature = draft.action, draft.source, draft.signature
        if action == "move" and target == source:
            return Step("stay", source, source, signature)
        occupant = self.occupant(target)
        if not occupant:
            duplicate = False
        elif action == "symlink":
            duplicate = pointee(occupant) == source
            if not duplicate and target != draft.old_link:
                return None
        elif not (duplicate := self._are_same(source, occupant)) and target != draft.old_link:
            return None
        return Step(action, source, target, signature, duplicate, old_link=draft.old_link)

    def promise(self, steps: list[Step]) -> list[Step]:
        for step in steps:
            if step.action == "move":
                self._promised[step.source] = None
            if step.old_link and step.old_link != step.target:
                self._promised[step.old_link] = None
            if not step.duplicate:
                self._promised[step.target] = step.source
            folder, _, name = step.target.rpartition("/")
            if folder in self._folders:
                self._folders.get(folder).add("", name)
        return steps

    def reserve(self, steps: list[Step]) -> None:
        """Keep the targets of steps that are under way for them. No file counts as the same."""
        for step in steps:
            self._promised[step.target] = os.path.dirname(step.target)

    def to_folder(
        self, drafts: list[Step], folder: str, *, own: Collection[str] = (), seed: str = ""
    ) -> list[Step]:
        """The steps for a whole shot, with a suffix if its names are not free of strangers.

        Files among `own` are no strangers. With a `seed` for the suffix, no photo is read for one.
        """
        photo, *companions = drafts
        names = [draft.target for draft in drafts]
        own = {*own, *(draft.start for draft in drafts)}
        for suffix in _suffixes(photo.source, seed):
            targets = [f"{folder}/{name}" for name in suffixed(names, suffix)]
            if not (first := self.step(photo, targets[0])):
                continue
            if first.duplicate and first.target not in own:
                return self.promise([first]) + self.to_photo(companions, first.target, names[0])
            steps = [first]
            for draft, target in zip(companions, targets[1:], strict=True):
                # Two names can come to one, as a.json and a.jpg.json can.
                is_taken = any(target == earlier.target for earlier in steps)
                target = self._second_name(target, first.target, steps) if is_taken else target
                if step := self.step(draft, target):
                    steps.append(step)
            if len(steps) < len(names):
                continue
            if first.target in own or not self.meets_strangers(steps, own):
                break
        return self.promise(steps)

    def to_photo(self, drafts: list[Step], photo: str, named_after: str) -> list[Step]:
        """The steps for companions whose photo is in its place, and once was `named_after`."""
        steps: list[Step] = []
        for draft in drafts:
            places = _with_second_names(place_beside(photo, draft.target, named_after), photo)
            options = (self.step(draft, place) for place in places)
            steps += self.promise([next(filter(None, options))])
        return steps

    def set_aside(self, copy: FiledFile, photo: str) -> Step:
        """The step by which an outdated copy makes way for a new one."""
        spare = self._second_name(copy.path, photo, [])
        return self.promise([Step("move", copy.path, spare, copy.signature, is_outdated=True)])[0]

    def _second_name(self, path: str, photo: str, steps: list[Step]) -> str:
        taken = {path, *(step.target for step in steps)}
        places = _with_second_names(path, photo)
        return next(it for it in places if it not in taken and not self.occupant(it))

    def meets_strangers(self, steps: list[Step], own: Collection[str] = ()) -> bool:
        """Whether the shot's new names would pair with files that are not of it."""
        targets = [step.target for step in steps]
        # Long names may share the start to which Takeout cuts them. No suffix would help there.
        standing = {
            path
            for target in targets
            for path in self.relatives(target)
            if path not in targets and path not in own
            if name_of(target).key in _keys_of(name_of(path))
        }
        if not standing:
            return False
        ours = [name_of(target) for target in targets]
        photos = [path for path in standing if name_of(path).is_photo]
        if not photos:
            standing = {path for path in standing if self._is_left_by_another(path, steps[0])}
        moments = {it: same_moment(steps[0].source, self.occupant(it) or it) for it in photos}
        shares_a_picture = any(step.duplicate and name_of(step.target).is_photo for step in steps)
        if shares_a_picture or any(moments.values()):
            return False
        theirs = [name_of(path) for path in photos]
        return (
            any(_fits_another_shot(name_of(path), theirs, [ours]) for path in standing)
            or any(_fits_another_shot(name, ours, [[photo] for photo in theirs]) for name in ours)
            # Other programs stack a JPEG with a HEIF of its name.
            or any(
                same is False and {name_of(path).kind, ours[0].kind} == {Kind.JPEG, Kind.HEIF}
                for path, same in moments.items()
            )
        )

    def _is_left_by_another(self, companion: str, photo: Step) -> bool:
        """A companion without its photo may be this very photo's, which has come back."""
        if same_moment(photo.source, companion) is False:
            return True
        holders = self._journal.shots.holding(companion)
        return any(it.photo.signature.size != photo.signature.size for it in holders)


def _keys_of(name: Name) -> tuple[str, ...]:
    return (name.key, name.second_key) if name.kind is Kind.SIDECAR else (name.key,)


def _fits_another_shot(name: Name, own_files: list[Name], others: list[list[Name]]) -> bool:
    """Whether a name fits one of the `others` at least as well as it fits its own photo."""
    at_home = [closeness(name, [it]) for it in own_files if it.is_photo and it != name]
    return any(closeness(name, shot) >= max([1, *at_home]) for shot in others)


def place_beside(photo: str, companion: str, named_after: str) -> str:
    """Where a companion belongs, now that the photo that it is `named_after` stands at `photo`."""
    folder, name = os.path.split(photo)
    return f"{folder}/{renamed(os.path.basename(companion), os.path.basename(named_after), name)}"


def _with_second_names(path: str, photo: str) -> Iterator[str]:
    folder, name = os.path.split(path)
    yield path
    for number in count(2):
        yield f"{folder}/{second_name(name, os.path.basename(photo), number)}"


def _suffixes(photo: str, seed: str) -> Iterator[str]:
    """From the content, not a counter: a free name takes one try however many have clashed,
    and the same photo dropped twice finds its own copy.
    """
    yield ""
    if seed:
        content = os.fsencode(seed)
    else:
        with open(photo, "rb") as file:
            content = file.read(_HASHED_BYTES)
    suffix = f"_{hashlib.sha256(content).hexdigest()[:8]}"
    yield suffix
    for number in count(2):
        yield f"{suffix}_{number}"
