"""Which stored analyses still serve, so that `resort` need not open their photos."""

from collections.abc import Sequence

from sorter.journal.analysis import Analysis
from sorter.model.classifier import Model
from sorter.model.labels import log_odds

_ROUNDING = 1e-6


def revised(model: Model, threshold: float, stored: Sequence[Analysis]) -> list[Analysis | None]:
    """Each analysis as today's model would make it. None where only the photo can tell.

    One that needs no change is given back as the same object.
    """
    return [analysis if _still_holds(analysis, model, threshold) else None for analysis in stored]


def _still_holds(analysis: Analysis, model: Model, threshold: float) -> bool:
    margin = log_odds(threshold) - log_odds(analysis.deviation)
    is_same_threshold = abs(abs(margin) - analysis.certainty) < _ROUNDING
    is_same_side = (margin >= 0) == (analysis.verdict != model.labels[-1])
    return analysis.model == model.identity and is_same_threshold and is_same_side
