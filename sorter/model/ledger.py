"""Which corrections have been learned, whatever the weights.

The files of `corrections.py` hold their embeddings, one file for each kind of weights. This list
decides what belongs in them, so a change of weights neither drops a correction nor revives one.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sorter.model import corrections, storage
from sorter.model.errors import ModelError, NewerFormatError

CATCH_ALL_NAMES = ("other", "noflowers")
_KIND = "ledger"


class Entry(NamedTuple):
    label: str
    trained_label: str
    """What the weights of the time had to say for that: `flowers` for `flowers/roses`."""
    verdict: str = ""
    """Empty if it is not known."""
    trained_verdict: str = ""
    declined: Sequence[str] = ()
    """The categories below `label` at the time. One that is added later may take the photo."""

    def label_among(self, trained: Sequence[str]) -> str | None:
        """What this teaches weights that have these labels, if anything."""
        is_a_category = self.label != self.trained_label
        if is_a_category and self.label in trained:
            return self.label
        is_confirmation = self.label == self.verdict and not is_a_category
        if self.trained_label == self.trained_verdict and not is_confirmation:
            return None  # The weights were right, and only the categories were wrong.
        if self.trained_label in trained:
            return self.trained_label
        is_catch_all = self.trained_label.lower() in CATCH_ALL_NAMES
        return trained[-1] if is_catch_all and [self.trained_verdict] == [*trained[:-1]] else None


Ledger = dict[str, Entry]
"""By key, oldest first."""


def ledger_path(state: Path) -> Path:
    return state / "learned.safetensors"


def save_ledger(state: Path, ledger: Ledger) -> None:
    storage.save(ledger_path(state), _KIND, {"entries": ledger}, {})


def load_ledger(state: Path, in_use: Path | None = None) -> Ledger:
    """Earlier releases kept none. Their files then stand for it, and the one `in_use` prevails."""
    try:
        entries = storage.load(ledger_path(state), _KIND).about["entries"]
    except NewerFormatError:
        raise
    except ModelError:
        return _from_files(state, in_use)
    return {key: Entry(*fields) for key, fields in entries.items()}


def _from_files(state: Path, in_use: Path | None) -> Ledger:
    ledger: Ledger = {}
    for path in sorted(corrections.all_paths(state), key=lambda path: path == in_use):
        with contextlib.suppress(ModelError):
            for key, label in corrections.labels_in(path).items():
                ledger.pop(key, None)
                ledger[key] = Entry(label, label)
    return ledger
