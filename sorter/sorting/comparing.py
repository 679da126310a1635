"""A worker's task: whether a changed original still shows the picture of its copy."""

from typing import NamedTuple

from sorter import imaging


class Comparison(NamedTuple):
    path: str
    """The copy."""
    original: str


def compare(_classifier: object, job: Comparison) -> bool:
    return imaging.same_picture(job.path, job.original)
