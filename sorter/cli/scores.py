"""Scores as a table."""

from collections.abc import Sequence
from typing import Any

from sorter.cli.common import say

_WORST = 10


def show_scores(scores: dict[str, Any], mistakes: Sequence[dict[str, Any]] = ()) -> None:
    say()
    for key in ("recall", "false_positive_rate", "precision", "balanced_accuracy"):
        figure = "-" if scores[key] is None else f"{scores[key]:.2%}"
        say(f"  {key.replace('_', ' '):20}{figure:>8}")
    confusion = scores["confusion"]
    width = max(14, *map(len, confusion))
    say()
    say(f"  {'is / judged as':{width}}" + "".join(f"  {label:>6}" for label in confusion))
    for truth, row in confusion.items():
        cells = (f"  {number:>{max(6, len(label))},}" for label, number in row.items())
        say(f"  {truth:{width}}{''.join(cells)}")
    if mistakes:
        say()
        say(f"Worst mistakes ({min(_WORST, len(mistakes))} of {len(mistakes):,}):")
    for row in mistakes[:_WORST]:
        say(f"  {row['deviation']:.4f}  judged {row['label']}: {row['path']}")
