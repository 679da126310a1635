"""Dates as metadata writes them."""

import contextlib
import re
from datetime import datetime, timedelta

UNIX_EPOCH = datetime(1970, 1, 1)
PLAUSIBLE_YEARS = range(1826, 2200)
_IN_NUMBERS = re.compile(
    rb"\s*(\d{4})[-:/. ]?(\d\d)[-:/. ]?(\d\d)(?:\D{1,2}(\d\d)\D?(\d\d)(?:[:.]?(\d\d))?)?"
)
_MONTH_NAME = re.compile(rb"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")


def parsed(text: bytes) -> datetime | None:
    """EXIF's form, ISO 8601, or English. A time zone is dropped, which leaves the wall clock."""
    fields: tuple[int, ...] | None = None
    if match := _IN_NUMBERS.match(text):
        fields = tuple(map(int, match.groups(b"0")))
    elif _MONTH_NAME.search(text):
        from email.utils import parsedate  # Slow to import, and seldom needed.

        fields = parsedate(text.partition(b"\0")[0].decode("latin-1"))
    with contextlib.suppress(ValueError, OverflowError):
        if fields and fields[0] in PLAUSIBLE_YEARS:
            year, month, day, hour, minute, second = fields[:6]
            return datetime(year, month, day, hour, minute, second)
    return None


def counted(seconds: int, epoch: datetime) -> datetime | None:
    """A time given as a count. A recorder with no clock writes its own epoch, or that of Unix."""
    with contextlib.suppress(OverflowError):
        when = epoch + timedelta(seconds=seconds)
        if seconds and when > UNIX_EPOCH and when.year in PLAUSIBLE_YEARS:
            return when
    return None
