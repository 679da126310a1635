"""Skims a JPEG that has restart markers: a decoder can begin at each, so rows can be left out."""

import math

import numpy as np
from numpy.typing import NDArray

from sorter.imaging.content import Content
from sorter.imaging.jpeg_header import Header
from sorter.imaging.jpeg_scan import END

_FIRST_RESTART = 0xD0
# A skimmed picture is as large as a camera's thumbnail, once it is decoded at 1/8.
_SKIMMED_SIDE = 8 * 120
# With taller bands, the gaps between them would show as steps.
_TALLEST_BAND = 16


def skimming_step(header: Header) -> int | None:
    """One band of rows in this many is enough. None if the picture cannot be skimmed."""
    if not (header.restart_interval and header.is_sequential and header.first_scan_has_all_colours):
        return None
    step = min(header.width, header.height) // _SKIMMED_SIDE
    return step if step > 1 and _band(header)[0] <= _TALLEST_BAND else None


def skimmed(content: Content, header: Header, step: int) -> bytes | None:
    """A JPEG of the middle band of every `step`. None if markers are missing."""
    band_height, intervals_a_band = _band(header)
    coded = np.frombuffer(content.whole(), np.uint8)[header.scan_start :]
    ends = _interval_ends(coded)
    across, down = _mcu_counts(header)
    if len(ends) != math.ceil(across * down / header.restart_interval):
        return None
    starts = np.r_[0, ends[:-1]]
    pieces = []
    for count, band in enumerate(range(step // 2, header.height // band_height, step)):
        first, last = band * intervals_a_band, (band + 1) * intervals_a_band
        piece = coded[starts[first] : ends[last - 1]].copy()
        # Markers count from 0 to 7 and round again, and the decoder checks that they do.
        numbers = count * intervals_a_band + np.arange(intervals_a_band)
        piece[ends[first:last] - starts[first] - 1] = _FIRST_RESTART + numbers % 8
        pieces.append(piece.data)
    pieces[-1] = pieces[-1][:-2]
    return b"".join([header.with_height(len(pieces) * band_height), *pieces, END])


def _mcu_counts(header: Header) -> tuple[int, int]:
    width, height = header.mcu_size
    return math.ceil(header.width / width), math.ceil(header.height / height)


def _band(header: Header) -> tuple[int, int]:
    """The fewest rows that begin and end at a marker, and the number of intervals in them."""
    across, _ = _mcu_counts(header)
    mcus = math.lcm(across, header.restart_interval)
    return mcus // across * header.mcu_size[1], mcus // header.restart_interval


def _interval_ends(coded: NDArray[np.uint8]) -> NDArray[np.intp]:
    """The position after each restart marker, and after the marker that ends the scan."""
    after_ff = np.flatnonzero(coded[:-1] == 0xFF) + 1
    markers = after_ff[(coded[after_ff] != 0) & (coded[after_ff] != 0xFF)]
    others = np.flatnonzero(coded[markers] & 0xF8 != _FIRST_RESTART)
    count = int(others[0]) + 1 if len(others) else 0
    return np.asarray(markers[:count] + 1)
