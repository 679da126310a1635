"""The chart of `sorter evaluate --plot`: for each label, a histogram of its photos' deviations."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sorter.cli import canvas
from sorter.cli.canvas import Box, Text
from sorter.text import printable

_SIZE = 1040, 585
_LEFT, _TOP, _RIGHT, _BOTTOM = 90, 55, 1010, 515
_BINS = 50
_LOWEST_COUNT = 0.7
"""Where the log scale starts, so that a single photo has a bar."""
_COLOURS = ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#17becf")
_OPACITY = 0.65


def plot_deviations(by_label: Mapping[str, Sequence[float]], threshold: float, path: str) -> None:
    counts = {label: np.histogram(it, _BINS, (0, 1))[0] for label, it in by_label.items()}
    highest = 1.3 * max(10, *(int(bins.max()) for bins in counts.values()))
    shapes: list[Box | Text] = []
    legend: list[Box | Text] = []
    for row, (label, colour) in enumerate(zip(counts, itertools.cycle(_COLOURS))):
        for place in np.flatnonzero(counts[label]).tolist():
            left, right = _x(place / _BINS), _x((place + 1) / _BINS)
            top = _y(counts[label][place], highest)
            shapes.append(Box(left, top, right, _BOTTOM, colour, _OPACITY))
        x, y = _x(0.42), _TOP + 20 + 26 * row
        legend.append(Box(x, y - 14, x + 24, y, colour, _OPACITY))
        legend.append(Text(x + 34, y, f"{printable(label)} ({len(by_label[label]):,})"))
    canvas.save([*shapes, *_axes(highest), *_threshold(threshold), *legend], _SIZE, path)


def _x(deviation: float) -> float:
    return _LEFT + deviation * (_RIGHT - _LEFT)


def _y(count: float, highest: float) -> float:
    share = math.log(count / _LOWEST_COUNT) / math.log(highest / _LOWEST_COUNT)
    return _BOTTOM - share * (_BOTTOM - _TOP)


def _axes(highest: float) -> Iterator[Box | Text]:
    yield Box(_LEFT - 1, _TOP, _LEFT, _BOTTOM)
    yield Box(_LEFT - 1, _BOTTOM, _RIGHT, _BOTTOM + 1)
    yield Text(_x(0.5), _BOTTOM + 56, "deviation", "middle")
    yield Text(10, _TOP - 30, "photos (log scale)")
    for tick in (0, 0.2, 0.4, 0.6, 0.8, 1):
        yield Box(_x(tick) - 1, _BOTTOM, _x(tick), _BOTTOM + 7)
        yield Text(_x(tick), _BOTTOM + 28, f"{tick:g}", "middle")
    for power in range(int(math.log10(highest)) + 1):
        y = _y(10**power, highest)
        yield Box(_LEFT - 7, y, _LEFT, y + 1)
        yield Text(_LEFT - 12, y + 6, f"{10**power:,}", "right")


def _threshold(threshold: float) -> Iterator[Box | Text]:
    x = _x(threshold)
    for top in range(_TOP, _BOTTOM - 8, 14):
        yield Box(x - 1, top, x + 1, top + 8)
    yield Text(min(x, _RIGHT - 50), _TOP - 6, f"threshold {threshold:g}", "middle")
