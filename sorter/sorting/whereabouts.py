"""Where filed photos are at this moment. Nothing is moved, and nothing is put on record."""

import os

from sorter.config import Config
from sorter.journal.journal import Journal
from sorter.journal.records import FiledShot, ShotState


def destinations_away(journal: Journal) -> dict[str, str]:
    """For each destination whose disk is away, a sentence that says so."""
    return journal.disks().away(journal.shots.layouts())


class Whereabouts:
    """Good for one search: a destination is walked once at most, and only if a photo is missing."""

    def __init__(self, config: Config, journal: Journal) -> None:
        self._config, self._journal = config, journal
        self._dragged: dict[str, dict[int, FiledShot]] = {}

    def of(self, number: int) -> FiledShot | None:
        """A shot with its photo's present path and label. None if the photo is not there."""
        record = self._journal.shots.get(number)
        if not record:
            return None
        if record.state is ShotState.FILED and os.path.isfile(record.photo.path):
            return record
        if record.destination not in self._dragged:
            self._dragged[record.destination] = self._dragged_in(record.destination)
        dragged = self._dragged[record.destination].get(record.id)
        return dragged if dragged and os.path.isfile(dragged.photo.path) else None

    def _dragged_in(self, destination: str) -> dict[int, FiledShot]:
        if destination in destinations_away(self._journal):
            return {}
        # Imported late, since most searches miss no photo, and these are slow to load.
        from sorter.filing.corrections import as_dragged
        from sorter.filing.drags import Drags
        from sorter.model.loading import load_labels

        drags = Drags(self._journal, load_labels(self._config)).all_in(destination)
        return {drag.record.id: as_dragged(drag) for drag in drags}
