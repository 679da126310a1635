"""The dates that cameras, messengers and screenshot tools put in a file's name."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from sorter.naming.rules import UUID

_ZONE_STEP, _HOUR = timedelta(minutes=15), timedelta(hours=1)
_WESTMOST, _EASTMOST = timedelta(hours=-12), timedelta(hours=14)
_CLOCK_SLACK = timedelta(minutes=2)
_FIRST_YEAR_OF_BARE_DIGITS = 1990
"""Eight digits with an earlier year are more likely a counter."""

_MAY_HOLD_DATE = re.compile(r"(?:19|20)\d\d|1\d{12}", re.ASCII)
_FLAGS = re.ASCII | re.IGNORECASE
_IDENTIFIER = re.compile(rf"{UUID}|(?<![0-9a-z])(?=\d*[a-f])[0-9a-f]{{9,}}(?![0-9a-z])", _FLAGS)
_LONG_NUMBER = re.compile(r"\d{9}", re.ASCII)

_YEAR, _MONTH, _DAY = r"(?P<year>(?:19|20)\d\d)", r"(?P<month>[01]\d)", r"(?P<day>[0-3]\d)"
# Between date and time may stand a word or two: "at", "um", "a las".
_TIME = (
    r"(?:\D{1,12}(?P<hour>\d\d?)[-_.:h ](?P<minute>\d\d)[-_.:m ](?P<second>\d\d)"
    r"(?:\W?(?P<half>[ap])\.?\W?m(?![a-z]))?"
    r"|[-_ T]?(?P<clock>\d{6})(?:\d{3})?(?!\d))"
)
_WITH_DASHES = re.compile(
    rf"(?<!\d){_YEAR}(?P<dash>[-_. ]){_MONTH}(?P=dash){_DAY}(?:{_TIME}|(?!\d))", _FLAGS
)
_TELEGRAM_EXPORT = re.compile(rf"@{_DAY}-{_MONTH}-{_YEAR}{_TIME}", _FLAGS)
_DIGITS_WITH_TIME = re.compile(rf"(?<!\d){_YEAR}{_MONTH}{_DAY}{_TIME}", _FLAGS)
_BARE_DIGITS = re.compile(rf"(?<![0-9a-z]){_YEAR}{_MONTH}{_DAY}(?![0-9a-z])", _FLAGS)
# From 2008 to 2039. After any other word, such a number may be an identifier.
_MILLISECONDS = re.compile(
    r"(?:(?:fb_img|fb_vid|img|vid|image|video|photo|screenshot|mmexport|wx_camera)[-_]?)?"
    r"((?:1[2-9]|2[01])\d{11})(?![0-9a-z])",
    _FLAGS,
)


class NamedDate(NamedTuple):
    when: datetime
    has_time: bool = True
    is_utc: bool = False


def date_in_name(name: str) -> NamedDate | None:
    """None unless it surely is one: a counter, a hash or a UUID can look like a date."""
    if not _MAY_HOLD_DATE.search(name):  # One search rules out nearly every other name.
        return None
    plain, identifiers = _IDENTIFIER.subn("/", name)
    for pattern in (_WITH_DASHES, _TELEGRAM_EXPORT, _DIGITS_WITH_TIME):
        for found in pattern.finditer(plain):
            if (day := _day(found)) and (clock := _clock(found)) is not None:
                is_from_a_pixel = name.upper().startswith("PXL_")
                return NamedDate(datetime.combine(day, clock), is_utc=is_from_a_pixel)
            if day and pattern is _WITH_DASHES:
                return NamedDate(datetime.combine(day, time()), has_time=False)
    if count := _MILLISECONDS.match(plain):
        when = datetime.fromtimestamp(int(count[1]) // 1000, UTC).replace(tzinfo=None)
        return NamedDate(when, is_utc=True) if _has_come(when.year) else None
    # Flickr and Facebook name a photo by several numbers, of which one may have eight digits.
    if not identifiers and not _LONG_NUMBER.search(plain):
        for found in _BARE_DIGITS.finditer(plain):
            if (day := _day(found)) and day.year >= _FIRST_YEAR_OF_BARE_DIGITS:
                return NamedDate(datetime.combine(day, time()), has_time=False)
    return None


def local_by_name(utc: datetime, name: str, seconds: float = 0) -> datetime | None:
    """A UTC time as local time, if a date in the name tells the zone.

    A video is named as it begins, but may be stamped as it ends, `seconds` later.
    """
    named = date_in_name(name)
    if not named or named.is_utc:
        return None
    if not named.has_time:
        nearest = min(max(utc, named.when), datetime.combine(named.when, time(23, 59, 59)))
        return nearest if _WESTMOST <= nearest - utc <= _EASTMOST else None
    zones = [zone_between(named.when + timedelta(seconds=it), utc) for it in (0, seconds)]
    fitting = [zone for zone in zones if zone is not None]
    # If both fit, a zone of whole hours is the likelier.
    return utc + min(fitting, key=lambda zone: zone % _HOUR) if fitting else None


def zone_between(local: datetime, utc: datetime) -> timedelta | None:
    """The time zone in which these are one moment, if there is one."""
    zone = round((local - utc) / _ZONE_STEP) * _ZONE_STEP
    fits = abs(local - utc - zone) <= _CLOCK_SLACK and _WESTMOST <= zone <= _EASTMOST
    return zone if fits else None


def _day(found: re.Match[str]) -> date | None:
    try:
        day = date(int(found["year"]), int(found["month"]), int(found["day"]))
    except ValueError:
        return None
    return day if _has_come(day.year) else None


def _has_come(year: int) -> bool:
    """With room for a clock that is wrong, be it the camera's or ours."""
    return year <= max(date.today().year, 2026) + 1


def _clock(found: re.Match[str]) -> time | None:
    if digits := found["clock"]:
        hour, minute, second = int(digits[:2]), int(digits[2:4]), int(digits[4:])
    elif found["hour"]:
        hour, minute, second = map(int, found.group("hour", "minute", "second"))
    else:
        return None
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None
