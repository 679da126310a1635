"""What the model said of each shot."""

from datetime import datetime

from sorter.journal.analysis import Analysis
from sorter.journal.database import Database
from sorter.journal.values import Text, text

# A displaced photo has lost its name to another, but may only have been dragged elsewhere.
_FINDABLE = "+state IN ('filed', 'displaced')"


def _analysis(
    verdict: Text,
    deviation: float,
    certainty: float,
    taken_at: str | None,
    model: str | None,
    embedding: bytes | None,
    embedding_kind: str | None,
    evidence: Text | None,
) -> Analysis:
    time = datetime.fromisoformat(taken_at) if taken_at else None
    return Analysis(
        *(text(verdict), deviation, certainty, time),
        *(model or "", embedding or b"", embedding_kind or "", text(evidence or "")),
    )


class Analyses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, shot: int) -> Analysis | None:
        return self.between(shot, shot).get(shot)

    def between(self, first: int, last: int) -> dict[int, Analysis]:
        """Of the shots with such numbers, by number."""
        return dict(
            self._database.read(
                lambda shot, *rest: (shot, _analysis(*rest)),
                "SELECT id, verdict, deviation, certainty, taken_at, model, embedding,"
                " embedding_kind, evidence FROM shots LEFT JOIN analyses ON shot = id"
                " WHERE id BETWEEN ? AND ?",
                *(first, last),
            )
        )

    def add(self, shot: int, analysis: Analysis) -> None:
        """For a shot whose own row has the verdict already."""
        self._database.run(
            "INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?)",
            *(shot, analysis.taken_at.isoformat() if analysis.taken_at else None),
            *(analysis.model, analysis.evidence, analysis.embedding_kind, analysis.embedding),
        )

    def replace(self, shot: int, analysis: Analysis) -> None:
        """A corrected shot keeps its verdict, which tells what the correction was from."""
        self._database.run(
            "UPDATE shots SET verdict = ?, deviation = ?, certainty = ?"
            " WHERE id = ? AND corrected_at IS NULL",
            *(analysis.verdict, analysis.deviation, analysis.certainty, shot),
        )
        self.renew(shot, analysis)

    def renew(self, shot: int, analysis: Analysis) -> None:
        """Leaves the verdict as it is. Call it within a transaction."""
        # A row that is overwritten by a smaller one keeps its page, half empty, for good.
        self._database.run("DELETE FROM analyses WHERE shot = ?", shot)
        self.add(shot, analysis)

    def any_findable(self) -> bool:
        return bool(self._database.value(f"SELECT 1 FROM shots WHERE {_FINDABLE} LIMIT 1"))

    def embeddings(self, kind: str) -> dict[int, bytes]:
        """All of one kind, by shot. Those of shots that were taken back are left out."""
        return self._database.gather(
            dict,
            "SELECT id, embedding FROM shots CROSS JOIN analyses ON shot = id"
            f" WHERE {_FINDABLE} AND embedding_kind = ?",
            kind,
        )

    def lacking(self, kind: str) -> list[tuple[int, str, str]]:
        """The number, destination and photo of each shot without that kind, latest first."""
        return self._database.read(
            lambda number, destination, path: (number, text(destination), text(path)),
            "SELECT id, destination, (SELECT path FROM files WHERE shot = shots.id AND is_photo)"
            " FROM shots LEFT JOIN analyses ON shot = id"
            f" WHERE {_FINDABLE} AND embedding_kind IS NOT ? ORDER BY id DESC",
            kind,
        )
