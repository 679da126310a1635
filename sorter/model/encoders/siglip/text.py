"""The tokenizer, and the text tower on ONNX Runtime."""

import string
from collections.abc import Callable, Sequence

import numpy as np

from sorter.model.encoders.runtime import Session
from sorter.model.storage import Arrays
from sorter.network import Array

TOKENIZER = "spiece.model"
LENGTH = 64
"""The tower was trained on exactly this many tokens, padding included, and reads the last."""
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Tokenizer:
    def __init__(self, converted: Arrays) -> None:
        from sentencepiece import SentencePieceProcessor  # No worker needs it.

        self._pieces = SentencePieceProcessor(model_proto=converted["model"].tobytes())
        self.unknown: int = self._pieces.unk_id()

    def tokens(self, text: str) -> list[int]:
        """Of the text as the network was trained on it: in lower case, without punctuation."""
        words = text.lower().translate(_NO_PUNCTUATION).split()
        return list(self._pieces.encode(" ".join(words).encode(errors="replace")))

    def padded(self, text: str) -> list[int]:
        """Cut or filled to LENGTH. The end mark is the filling too."""
        tokens = self.tokens(text)[: LENGTH - 1]
        return tokens + [self._pieces.eos_id()] * (LENGTH - len(tokens))


class TextTower:
    def __init__(
        self,
        converted: Arrays,
        rows: Callable[[Sequence[int]], Array],
        *,
        runs_briefly: bool = False,
    ) -> None:
        """`rows` reads from the token table."""
        self._session, self._rows = Session.of_parts(converted, runs_briefly=runs_briefly), rows

    def __call__(self, tokens: Sequence[int]) -> Array:
        return self._session.run(tokens=self._rows(tokens)[None].astype(np.float32)).flatten()
