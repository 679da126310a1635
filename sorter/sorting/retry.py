"""When to try again, and when to give up. Pure: it looks at no file and no clock."""

import errno
import math
from dataclasses import dataclass

from sorter.journal.records import Reason
from sorter.system.errors import BusyError, DiskAwayError

FINISHED_SECONDS = 15
"""How long unchanged a file must be if it can be read, but ends as if there were more to come."""
OWN_PHOTO_SECONDS = 10
"""How long a companion waits for a photo of its own, before it follows an old one of its name."""

_FIRST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.5, 300
# Closing a file or mounting a disk sends no event, so nothing else would bring these round.
_LONGEST_POLL_SECONDS = 4
_PASSING = {errno.EBUSY, errno.EIO, errno.EAGAIN, errno.EEXIST, errno.ESTALE, errno.ETIMEDOUT}


@dataclass(frozen=True)
class Policy:
    attempts: float
    """For an error that usually passes."""
    attempts_if_lasting: float
    """For one that takes somebody to mend it, such as a permission."""
    longest_change_seconds: float
    """How long to wait for a file that keeps changing."""
    leaves: frozenset[Reason]
    """Files with such a note stay until they are touched."""
    expects_more: bool
    """Whether files may yet come: a short clip's photo, or a vanished original by another name."""
    files_again: bool = False
    """Whether originals that were filed before are filed once more."""

    def seconds_to_retry(self, error: Exception, attempts_made: int) -> float | None:
        """None to give up."""
        if not isinstance(error, OSError | DiskAwayError):
            return None  # The content is at fault, and only a change can mend that.
        is_passing = isinstance(error, OSError) and error.errno in _PASSING
        if attempts_made >= (self.attempts if is_passing else self.attempts_if_lasting):
            return None
        is_polled = isinstance(error, BusyError | DiskAwayError)
        gap = _FIRST_GAP_SECONDS * 2.0 ** min(attempts_made - 1, 20)
        return min(gap, _LONGEST_POLL_SECONDS if is_polled else _LONGEST_GAP_SECONDS)


_HELD_BACK = frozenset({Reason.FAILED, Reason.UNJUDGED, Reason.UNDONE})
NEVER_GIVE_UP = Policy(math.inf, math.inf, math.inf, _HELD_BACK, expects_more=True)
COME_TO_AN_END = Policy(3, 1, 20, frozenset(), expects_more=False)
"""Asking for a batch is asking to try again, so it leaves nothing for having failed before."""
