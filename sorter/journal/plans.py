"""A move and its steps: what is planned, written to the journal, and then made."""

import os
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Literal, NamedTuple

from sorter.journal.analysis import Analysis
from sorter.journal.records import Action, Note, Route
from sorter.system.signature import Signature

StepAction = Action | Literal["stay"]


class Progress(Enum):
    PLANNED = auto()
    PUBLISHED = auto()
    """The file stands under its new name, and its source has yet to go."""
    DONE = auto()
    DROPPED = auto()
    """The file, or its photo, has vanished."""


class Rewrite(NamedTuple):
    """What a `tag` step does to a sidecar. None stands for no file."""

    keyword: str
    """Empty if the sidecar ends with no keyword of ours."""
    previous: bytes | None
    untagged: bytes | None
    """The sidecar without any keyword of ours."""
    content: bytes | None


@dataclass(eq=False, slots=True)
class Step:
    """One file's part in a move. In `stay` and `tag`, the target is the source."""

    action: StepAction
    source: str
    target: str
    signature: Signature
    duplicate: bool = False
    """The same bytes, or the same symlink, already stand at the target."""
    token: str = ""
    """Names this step's hidden files, so that a restart finds them. The journal gives it."""
    old_link: str = ""
    """A symlink of ours to the source, which this step removes."""
    is_outdated: bool = False
    """The file is an old copy that only makes way for a new one, and is then put away."""
    rewrite: Rewrite | None = None
    progress: Progress = Progress.PLANNED

    @property
    def start(self) -> str:
        """Where the file, or its entry, stands before the step."""
        return self.old_link or self.source

    @property
    def is_change(self) -> bool:
        """Whether a user would see any difference, or would want it undone."""
        if self.action == "stay":
            return bool(self.old_link)
        is_same_link = self.duplicate and self.old_link == self.target
        return not (self.is_outdated or is_same_link)

    @property
    def carries_bytes(self) -> bool:
        return self.action in ("move", "copy", "link")

    @property
    def part(self) -> str:
        return f"{os.path.dirname(self.target)}/.sorter-{self.token}.part"

    @property
    def aside(self) -> str:
        return f"{os.path.dirname(self.source)}/.sorter-{self.token}.old"


class Purpose(StrEnum):
    SORT = "sort"
    FOLLOW = "follow"
    """Companions come from incoming to a photo that is already filed."""
    CORRECT = "correct"
    RESORT = "resort"
    CATCH_UP = "catch up"
    """Filed companions go after a photo that was dragged by hand."""
    UPDATE = "update"
    """An original has been renamed or changed, and its entry does likewise."""
    PRUNE = "prune"
    """An original has vanished, and its symlink goes."""
    UNSORT = "unsort"
    UNCORRECT = "uncorrect"
    """Takes back a correction, or a move of `resort`."""

    @property
    def is_from_incoming(self) -> bool:
        return self in (Purpose.SORT, Purpose.FOLLOW)

    @property
    def is_for_companions(self) -> bool:
        """Whether such a move has no step for the photo."""
        return self in (Purpose.FOLLOW, Purpose.CATCH_UP)


@dataclass(eq=False, slots=True)
class Move:
    """The steps that take one shot somewhere. But for outdated copies, the photo's comes first."""

    purpose: Purpose
    steps: list[Step]
    label: str
    shot: int = 0
    """The shot's number. A new shot gets one as the move is entered in the journal."""
    destination: str = ""
    analysis: Analysis | None = None
    """If the photo has just been judged."""
    route: Route | None = None
    """The shot's from now on. None if that does not change."""
    is_corrected: bool = False
    undoes: int | None = None
    """The earliest of the shot's moves that this one takes back."""
    id: int = 0
    error: Exception | None = None
    failed_at: str = ""
    """The file that met the error."""

    # What was found out while planning, to be recorded as the move ends. A crash loses it, and
    # it is then found out again.
    renamed: dict[str, str] = field(default_factory=dict)
    """The new paths of originals, by their old ones."""
    notes: dict[str, Note] = field(default_factory=dict)
    dragged: dict[str, str] = field(default_factory=dict)
    """Where the user has put files of the shot, by their paths on record. The photo is first."""
    displaces: int = 0
    """A shot that was in place where this one's photo now is."""

    @property
    def lead(self) -> Step:
        """The photo's step, or else that of the first companion."""
        return next((step for step in self.steps if not step.is_outdated), self.steps[0])

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.is_change]

    def fail(self, path: str, error: Exception) -> None:
        self.failed_at, self.error = path, error


class Earlier(NamedTuple):
    """How a shot was filed before a correction, or a move of `resort`."""

    label: str
    is_corrected: bool
    was_in_place: bool
    route: Route


class Undoable(NamedTuple):
    """What there is to take back of one shot."""

    shot: int
    first_move: int
    unsorts: bool
    """Whether the shot goes back to where it came from, and not only to an earlier label."""


class Batch(NamedTuple):
    number: int
    ended_at: float
    purpose: Purpose
    photos: int
    files: int
    example: str
    """Where one of its files went."""
    is_skipped: bool
    """Whether `undo` has tried it, and had to leave these photos."""
