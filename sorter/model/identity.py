"""Names a model by what decides its verdicts."""

from typing import NamedTuple, Self


class Identity(NamedTuple):
    """Three digests, written `WEIGHTS+LESSONS:WORDS`. Those that are empty are left out."""

    weights: str
    lessons: str = ""
    """Of the weights and their corrections together. Earlier releases wrote this alone."""
    words: str = ""
    """Of the categories, with their examples and corrections."""

    def __str__(self) -> str:
        marked = (("", self.weights), ("+", self.lessons), (":", self.words))
        return "".join(mark + digest for mark, digest in marked if digest)

    @classmethod
    def parse(cls, text: str) -> Self:
        trained, _, words = text.partition(":")
        weights, _, lessons = trained.partition("+")
        return cls(weights, lessons, words)
