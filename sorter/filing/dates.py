"""The one date of a shot. It is never a file's mtime, which any copy may have changed."""

import contextlib
import json
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sorter.imaging import capture_of, sidecar_bytes, times, xmp
from sorter.naming.dates import date_in_name, local_by_name
from sorter.naming.names import parse
from sorter.naming.rules import Kind

_DEGREES_AN_HOUR = 15
_WIDEST_GAP_TO_THE_SUN = timedelta(hours=3)
"""How far a country's clocks may be from its solar time, as in a Spanish summer."""
_BAD_JSON = (ValueError, LookupError, TypeError, OverflowError, RecursionError, OSError)


def shot_date(paths: Sequence[str], taken_at: datetime | None) -> datetime | None:
    """Local time where a shot was taken. It never raises for a missing or damaged file.

    The judged file comes first in `paths`, and `taken_at` is what its own metadata said.
    """
    return taken_at or next(filter(None, _best_first(paths)), None)


def _best_first(paths: Sequence[str]) -> Iterator[datetime | None]:
    names = [path.rpartition("/")[2] for path in paths]
    if len(paths) > 1:
        companions = sorted(
            (parse(name).kind, parse(name).is_variant, parse(name).extension.lower(), path)
            for name, path in zip(names[1:], paths[1:], strict=True)
        )
        for kind, _, extension, path in companions:
            if kind is not Kind.SIDECAR or extension == "thm":  # That is a JPEG, with EXIF.
                yield capture_of(path).taken_at
        for _, _, extension, path in companions:
            if extension == "xmp":
                yield from xmp.dates(sidecar_bytes(path))
        for _, _, extension, path in companions:
            if extension == "json":
                yield _of_takeout(path, names[0])
    for name in names:
        if named := date_in_name(name):
            yield _local(named.when) if named.is_utc else named.when


def _of_takeout(path: str, photo_name: str) -> datetime | None:
    """Its `creationTime` is that of the upload, and so of no use."""
    with contextlib.suppress(*_BAD_JSON):
        facts = json.loads(sidecar_bytes(path))
        if seconds := int(facts["photoTakenTime"]["timestamp"]):
            utc = datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
            if utc.year in times.PLAUSIBLE_YEARS:
                return local_by_name(utc, photo_name) or _local(utc, _longitude(facts))
    return None


def _longitude(facts: Any) -> float | None:
    for key in ("geoData", "geoDataExif"):
        with contextlib.suppress(*_BAD_JSON):
            if 0 < abs(longitude := float(facts[key]["longitude"])) <= 180:  # 0 is for unknown.
                return longitude
    return None


def _local(utc: datetime, longitude: float | None = None) -> datetime:
    """In this machine's time zone, unless the longitude shows that it was taken far away."""
    here = time.localtime(utc.replace(tzinfo=UTC).timestamp())
    zone = timedelta(seconds=here.tm_gmtoff)
    if longitude is not None:
        solar = timedelta(hours=round(longitude / _DEGREES_AN_HOUR))
        # A server that is set to UTC tells nothing of where its owner lives.
        if here.tm_zone == "UTC" or abs(zone - solar) >= _WIDEST_GAP_TO_THE_SUN:
            zone = solar
    return utc + zone
