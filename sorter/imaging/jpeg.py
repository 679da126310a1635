"""JPEG: decoding at reduced size, and finding a preview that the top of the picture confirms."""

import functools
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from sorter.imaging import chunks, jpeg_restarts, jpeg_scan
from sorter.imaging.content import Content, Extent
from sorter.imaging.jpeg_header import Header
from sorter.imaging.jpeg_scan import END, Fit
from sorter.imaging.jpeg_wholeness import checked
from sorter.imaging.limits import INCOMPLETE, UnreadableError
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels, ends_blank, resized, upright
from sorter.imaging.previews import Preview, PreviewSource

_FILLER_GREY = 128
# OpenCV names only grey and BGR reductions, but a grey one combines with its flag for RGB.
_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    1: 0,
}
# A smaller picture costs no more to decode than a preview does to check.
_LEAST_SIDE_FOR_PREVIEWS = 672
# How much of the coded picture to check a preview against; more if that proves nothing.
# A share of the bytes reaches further down where the top is blank, which is when it must.
_STRIP_SHARES = (1 / 28, 1 / 6)
# Rows are decoded up to 16 at a time, so a small picture needs a larger share.
_LEAST_STRIP_ROWS = 56
# How far a strip's share of the rows may stray from its share of the bytes.
_STRIP_LEEWAY = 2.5


class Jpeg(Photo):
    def __init__(
        self, content: Content, orientation: int = 1, more_previews: Sequence[PreviewSource] = ()
    ) -> None:
        """A RAW gives its largest preview its orientation, and its other previews by size."""
        self._header = header = Header(content, orientation)
        self._content, self.maybe_unfinished = checked(content, header.scan_start)
        own = sorted(header.previews, key=lambda extent: extent[1] - extent[0])
        sources = [*(preview_source(content, extent) for extent in own), *more_previews]
        self._previews = [Preview(source, header) for source in sources]
        self._decoded: dict[int, Pixels] = {}
        self._strips: dict[float, Pixels] = {}

    def picture(self, side: int) -> Pixels:
        return upright(self.stored_picture(side), self._header.orientation)

    def stored_picture(self, side: int) -> Pixels:
        """The picture before it is turned upright."""
        shorter = min(self._header.width, self._header.height)
        enough = [factor for factor in _REDUCTIONS if shorter >= factor * side] or [1]
        reduction = next((factor for factor in enough if factor in self._decoded), enough[0])
        if reduction not in self._decoded:
            self._decoded[reduction] = self._reduced(reduction)
        return self._decoded[reduction]

    def _reduced(self, reduction: int) -> Pixels:
        first_scan_is_enough = reduction == 8 and self._starts_with_an_eighth()
        data = self._first_scan() if first_scan_is_enough else self._content.whole()
        if (picture := _decode(data, reduction)) is None:
            raise UnreadableError("the JPEG data is damaged")
        if ends_blank(picture) and jpeg_scan.fit(self._content.whole()) is Fit.BROKEN:
            raise UnreadableError(INCOMPLETE)
        return picture

    def _starts_with_an_eighth(self) -> bool:
        """A progressive file's first scan is the picture at 1/8, if it has every component."""
        return self._header.is_progressive and self._header.first_scan_has_all_colours

    def _first_scan(self) -> bytes:
        second = self._content.find(chunks.JPEG_SCAN, self._header.scan_start)
        return self._content.whole() if second < 0 else self._content[:second] + END

    def thumbnail(self, side: int) -> Pixels | None:
        stored = self._stored_thumbnail(side)
        return None if stored is None else upright(stored, self._header.orientation)

    def _stored_thumbnail(self, side: int) -> Pixels | None:
        shorter = min(self._header.width, self._header.height)
        if shorter < _LEAST_SIDE_FOR_PREVIEWS:
            return None
        if self._header.is_progressive:
            is_cheap = self._starts_with_an_eighth() and shorter >= 8 * side
            return self.stored_picture(side) if is_cheap else None
        for preview in self._previews:
            if (confirmed := preview.confirmed(side, self._top_strips())) is not None:
                return confirmed
        step = jpeg_restarts.skimming_step(self._header)
        return self._skimmed if step and shorter // (8 * step) >= side else None

    @functools.cached_property
    def _skimmed(self) -> Pixels | None:
        step = jpeg_restarts.skimming_step(self._header) or 1
        data = jpeg_restarts.skimmed(self._content, self._header, step)
        if not data or (rows := _decode(data, 8)) is None:
            return None
        return resized(rows, self._header.width // (8 * step), self._header.height // (8 * step))

    def _top_strips(self) -> Iterator[Pixels]:
        """The top of the picture at 1/8, and then more of it."""
        least = _LEAST_STRIP_ROWS / self._header.height
        for share in (max(least, share) for share in _STRIP_SHARES):
            if share not in self._strips:
                self._strips[share] = self._top_strip(share)
            # So few rows for the bytes may mean that most of the picture is gone.
            if 8 * len(self._strips[share]) >= self._header.height * share / _STRIP_LEEWAY:
                yield self._strips[share]

    def _top_strip(self, share: float) -> Pixels:
        """The whole rows in a share of the bytes. The decoder fills in the others with grey."""
        start = self._header.scan_start
        coded = self._content[start : start + int((len(self._content) - start) * share)]
        most_rows = int(self._header.height * share * _STRIP_LEEWAY)
        if (strip := _decode(self._header.with_height(most_rows) + coded + END, 8)) is None:
            return np.empty((0, 0, 3), np.uint8)
        real_rows = np.flatnonzero((strip[:, -1] != _FILLER_GREY).any(axis=1))
        # The last of them may have borrowed colour from the filler.
        return strip[: real_rows[-1] if len(real_rows) else 0]


def preview_source(content: Content, extent: Extent) -> PreviewSource:
    """For a JPEG inside another file. None of it is read until it is wanted."""

    def decode(side: int) -> Pixels:
        start, end = extent
        # An editor may have dropped the preview, or moved it, and kept the table that lists it.
        if end > len(content) or content[start : start + 3] != chunks.JPEG_START:
            raise UnreadableError("the preview is gone")
        return Jpeg(Content.of(content[start:end])).stored_picture(side)

    return decode


def _decode(data: bytes, reduction: int) -> Pixels | None:
    flags = _REDUCTIONS[reduction] | cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return None if picture is None else np.asarray(picture)
