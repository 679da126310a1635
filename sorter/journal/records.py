"""What goes into the journal about shots and notes, and what comes out. See also `plans`."""

from enum import StrEnum
from typing import Literal, NamedTuple

from sorter.system.signature import Signature

Action = Literal["move", "copy", "link", "symlink", "tag"]


class Route(NamedTuple):
    """How a shot is filed: all that it takes to file it anew, under any label."""

    action: Action
    layout: str
    only: tuple[str, ...]
    """The labels that are filed or tagged. Empty for all."""
    source: str
    """The name of the incoming folder."""
    folder: str
    """The shot's subfolder in there."""
    date: str
    """Such as 2019-03-01. Empty if it is undated."""

    def takes(self, label: str) -> bool:
        """Whether `only` lets a label through. A label takes its subcategories along."""
        return not self.only or any(f"{label}/".startswith(f"{it}/") for it in self.only)

    def leaves_in_place(self, label: str) -> bool:
        return self.action == "tag" or not self.takes(label)


class FiledFile(NamedTuple):
    path: str
    origin: str
    """Where it came from. Empty for one that was first seen beside its filed photo."""
    signature: Signature
    was_there: bool
    """The same bytes stood at `path` before it came."""
    rewrite: str = ""
    """For a sidecar that sorter has written to, the token of the last step that did."""


class ShotState(StrEnum):
    PLANNED = "planned"
    FILED = "filed"
    COVERED = "covered"
    """An identical later shot shares its photo's file, and stands for both."""
    DISPLACED = "displaced"
    """Its photo was gone, and another has taken the name."""
    GONE = "gone"
    """Its original has vanished, and so its symlink was removed. Both may come back."""
    UNDONE = "undone"


class FiledShot(NamedTuple):
    id: int
    state: ShotState
    filed_at: float
    destination: str
    label: str
    """What it is filed or tagged as. Differs from the verdict after a correction."""
    verdict: str
    deviation: float
    certainty: float
    is_corrected: bool
    """The label is the user's word, which no model overrules."""
    route: Route
    photo: FiledFile
    companions: tuple[FiledFile, ...]

    @property
    def files(self) -> tuple[FiledFile, ...]:
        return self.photo, *self.companions

    @property
    def is_in_place(self) -> bool:
        """Whether it has no entry in the destination, as with `only` and `action: tag`."""
        return self.photo.path == self.photo.origin

    @property
    def has_symlink(self) -> bool:
        return self.route.action == "symlink" and not self.is_in_place

    @property
    def has_original(self) -> bool:
        """Whether filing left the photo where it came from."""
        return self.is_in_place or self.route.action != "move"


class Reason(StrEnum):
    FAILED = "failed"
    RETRYING = "retrying"
    UNJUDGED = "unjudged"
    """A video that cannot be judged. It can still follow a photo."""
    UNDONE = "undone"
    COPY = "copy"
    LINK = "link"
    SYMLINK = "symlink"
    TAG = "tag"
    STAY = "stay"
    """Its label is not among `only`."""


WITH_AN_ENTRY = (Reason.COPY, Reason.LINK, Reason.SYMLINK)
IN_PLACE = (Reason.TAG, Reason.STAY)


class Original(NamedTuple):
    """A file that filing left in incoming, as it was then."""

    signature: Signature
    checksum: int | None
    """Only if it was copied or linked, and is not long."""

    def is_very_file(self, now: Signature) -> bool:
        """Whether a file is this one, unchanged but perhaps renamed."""
        return now.same_content(self.signature) and now.inode == self.signature.inode


class Note(NamedTuple):
    """Why a file is still in incoming. It holds for as long as the file is unchanged."""

    reason: Reason
    detail: str
    """The cause of a failure, the destination of an entry, or the `only` of a file in place."""
    signature: Signature
    checksum: int | None = None
    """Of an original that was copied or linked."""

    @property
    def is_of_original(self) -> bool:
        """Whether the file has been dealt with, in a way that leaves it where it is."""
        return self.reason in WITH_AN_ENTRY or self.reason in IN_PLACE

    @property
    def original(self) -> Original:
        return Original(self.signature, self.checksum)

    @classmethod
    def in_place(cls, route: Route, signature: Signature) -> "Note":
        reason = Reason.TAG if route.action == "tag" else Reason.STAY
        return cls(reason, ", ".join(route.only), signature)
