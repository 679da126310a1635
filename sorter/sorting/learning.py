"""`sorter learn`: finds the corrections in the destination and the journal, and has them taught."""

from collections import Counter

from sorter.config import Config
from sorter.filing.corrections import notice_drags
from sorter.filing.filer import Filer
from sorter.journal.journal import Journal
from sorter.model.loading import load_labels
from sorter.training.learning import Correction, Learned, learn


def parse_key(key: str) -> tuple[int, float]:
    """The number of a corrected shot, and when it was filed."""
    number, _, filed_at = key.partition("@")
    return int(number), float(filed_at)


def learn_corrections(config: Config, journal: Journal) -> tuple[Learned, Counter[tuple[str, str]]]:
    """What was learned, and how many of the new corrections go from each verdict to each label."""
    journal.disks().require(str(config.destination))
    notice_drags(Filer(journal), load_labels(config))
    # The time is part of the key, since a new journal numbers its shots from 1 again.
    shots = {f"{shot.id}@{shot.filed_at}": shot for shot in journal.shots.corrected()}
    corrections = [
        Correction(key, it.label, it.photo.path, it.verdict) for key, it in shots.items()
    ]
    learned = learn(
        config, corrections, lambda key: journal.shots.is_correction_withdrawn(*parse_key(key))
    )
    return learned, Counter((shots[new.key].verdict, new.label) for new in learned.new)
