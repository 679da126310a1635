"""`sorter learn`: from corrected photos to the files that lessons are made from."""

import contextlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sorter.config import Config
from sorter.model.corrections import MAX_CORRECTIONS, all_paths, corrections_path
from sorter.model.errors import ModelError
from sorter.model.ledger import Entry, Ledger, load_ledger, save_ledger
from sorter.model.loading import load_weights
from sorter.model.weights import Weights
from sorter.model.words.tree import Tree, trained_label
from sorter.text import counted
from sorter.training import lessons


class Correction(NamedTuple):
    key: str
    """Names the photo for good: it is stored, and outlasts the photo itself."""
    label: str
    path: str
    verdict: str = ""


class Learned(NamedTuple):
    new: list[Correction]
    withdrawn: int
    total: int
    unreadable: dict[str, str]
    """The cause, by path."""

    def __str__(self) -> str:
        changes = []
        if self.new:
            changes.append(f"learned {counted(len(self.new), 'new correction')}")
        if self.withdrawn:
            changes.append(f"withdrew {self.withdrawn:,}")
        if changes:
            return f"{' and '.join(changes).capitalize()}; {self.total:,} now in use."
        if self.total:
            return f"Nothing new to learn; {counted(self.total, 'correction')} in use."
        return "No corrections yet. Move a misfiled photo to the right label's folder."


def learn(
    config: Config, corrections: Sequence[Correction], is_withdrawn: Callable[[str], bool]
) -> Learned:
    """Add `corrections`, which come oldest first, to those that are stored.

    A stored one stays until `is_withdrawn` says otherwise of its key, so a deleted photo still
    teaches. One that was stored without a shortcut's embedding gets it, if its photo is there.
    """
    weights = load_weights(config)
    tree = Tree(weights.labels.names, config)
    stored = load_ledger(config.state, corrections_path(config.state, weights))
    paths = {it.key: it.path for it in corrections}
    known = {key: it for key, it in stored.items() if key in paths or not is_withdrawn(key)}
    withdrawn = len(stored) - len(known)
    wanted = [it for it in corrections[-MAX_CORRECTIONS:] if it.label in tree.labels]
    new = {it.key: it for it in wanted if it.key not in known or known[it.key].label != it.label}
    # Corrected again, a photo becomes the newest.
    ledger = {key: entry for key, entry in known.items() if key not in new}
    ledger = _latest(ledger | {key: _entry(it, tree) for key, it in new.items()})

    files = _updated_files(config, weights, ledger, paths)
    in_use = {key for file in files for key in file.photos}
    ledger = {key: entry for key, entry in ledger.items() if key in in_use or key not in new}
    if ledger != stored:
        save_ledger(config.state, ledger)
    unreadable = {paths[key]: str(it) for file in files for key, it in file.failures.items()}
    learned = [correction for key, correction in new.items() if key in in_use]
    return Learned(learned, withdrawn, len(in_use), unreadable)


def _updated_files(
    config: Config, weights: Weights, ledger: Ledger, paths: dict[str, str]
) -> list[lessons.CorrectionsFile]:
    def updated(
        file: lessons.CorrectionsFile, labels: dict[str, str], also: Sequence[str] = ()
    ) -> lessons.CorrectionsFile:
        with contextlib.suppress(ModelError):  # Damaged: the photos can supply it again.
            file.read()
        file.update(labels, lambda keys: {key: paths[key] for key in keys if key in paths}, also)
        file.save()
        return file

    labels = lessons.labels_for_weights(ledger, weights)
    sights = [look.sight.name for look in weights.taught_looks]
    files = [updated(lessons.file_for_weights(config, weights), labels, sights)]
    if config.categories:
        labels = lessons.labels_for_categories(ledger)
        files.append(updated(lessons.file_for_categories(config), labels))
    return files


def _latest(ledger: Ledger) -> Ledger:
    return dict(list(ledger.items())[-MAX_CORRECTIONS:])


def _entry(correction: Correction, tree: Tree) -> Entry:
    label, verdict = correction.label, correction.verdict
    trained_verdict = verdict and trained_label(verdict, tree.trained)
    declined = [tree.labels[number] for number in tree.children(label)]
    return Entry(label, trained_label(label, tree.trained), verdict, trained_verdict, declined)


def forget(config: Config) -> bool:
    """Go back to the weights as they are, whichever. Returns whether anything had been learned."""
    paths = all_paths(config.state)
    if not paths and not load_ledger(config.state):
        return False
    # An empty ledger, and not none: a daemon may be carrying corrections over at this moment.
    save_ledger(config.state, {})
    for path in paths:
        path.unlink(missing_ok=True)
    return True
