"""What a worker learned of a photo. Apart, since every worker imports it."""

from datetime import datetime
from typing import NamedTuple


class Analysis(NamedTuple):
    verdict: str
    """The label that the model gave."""
    deviation: float
    certainty: float
    """Log-odds between the deviation and the threshold."""
    taken_at: datetime | None = None
    """By the clock of the place where it was taken."""
    model: str = ""
    """The identity of the weights and lessons. Like the embedding, format 1 did not keep it."""
    embedding: bytes = b""
    embedding_kind: str = ""
    evidence: str = ""
    """Whatever else the model needs to judge it again without the photo. Only it reads this."""
