"""A worker's task: whether a changed original still shows the picture of its copy."""

from typing import NamedTuple

from sorter import imaging


class Comparison(NamedTuple):
    path: str
    """The copy."""
    original: str


def compare(_classifier: object, job: Comparison) -> bool:
    """A copy is kept if it would be the last to hold the date, as when metadata is stripped."""
    if imaging.capture_of(job.path).taken_at and not imaging.capture_of(job.original).taken_at:
        return False
    return imaging.same_picture(job.path, job.original)
