"""When a photo or video was taken, and which Live Photo it is part of.

This runs outside the workers too, so it uses no decoder and reads only headers.
"""

import contextlib
import os
import re
from datetime import datetime
from typing import NamedTuple

from sorter.imaging import boxes, exif, quicktime, quicktime_dates, still_dates, tiff, video_dates
from sorter.imaging.containers import Container, container_of
from sorter.imaging.disk import opened
from sorter.imaging.files import DAMAGE, LimitedFile, Seekable, read_at, unless_damaged
from sorter.naming.names import parse

_MAX_READ_BYTES = 1 << 20
_HEAD_BYTES = 1024

_MAKER_NOTE = 0x927C
_APPLE_NOTE, _APPLE_DIRECTORY_OFFSET, _APPLE_LIVE_ID = b"Apple iOS\0", 14, 0x11
_VIDEO_LIVE_ID = b"com.apple.quicktime.content.identifier"
_LIVE_ID = re.compile(rb"[!-~]{1,128}")
# Apple and Google each add a track that tells at which moment the still was taken.
_STILL_TRACK = re.compile(rb"quicktime\.still-image-time|application/(?:microvideo|motionphoto)")


class Capture(NamedTuple):
    taken_at: datetime | None = None
    """Wall-clock time where it was taken; UTC for a video whose zone nothing tells."""
    live_id: str | None = None
    """Apple's identifier, which the still and the video of a Live Photo share."""
    seconds: float | None = None
    """A video's length, if its header gives it."""


def capture_of(path: str) -> Capture:
    """Empty for a file that is missing, damaged, not regular, or silent on the matter."""
    with contextlib.suppress(OSError, *DAMAGE), opened(path) as file:
        return read_capture(file, os.path.basename(path))
    return Capture()


def waits_for_photo(path: str) -> bool:
    """Whether a video is half of a Live Photo or motion photo. False if it cannot be read."""
    if parse(os.path.basename(path)).is_motion_half:
        return True
    with contextlib.suppress(OSError, *DAMAGE), opened(path) as whole:
        file = LimitedFile(whole, _MAX_READ_BYTES)
        if container_of(whole.head()) is Container.QUICKTIME and (
            movie := boxes.find(file, b"moov")
        ):
            if _video_live_id(file, movie):
                return True
            return any(map(_STILL_TRACK.search, quicktime.sample_descriptions(file, movie)))
    return False


def read_capture(file: Seekable, name: str = "") -> Capture:
    """The file's `name` serves only to tell the time zone of a video that records UTC."""
    file = LimitedFile(file, _MAX_READ_BYTES)
    with contextlib.suppress(*DAMAGE):
        container = container_of(read_at(file, 0, _HEAD_BYTES))
        if container is Container.QUICKTIME and (movie := boxes.find(file, b"moov")):
            return Capture(
                quicktime_dates.taken_at(file, movie, name),
                unless_damaged(_video_live_id, file, movie),
                unless_damaged(quicktime.seconds, file, movie),
            )
        if container and container is not Container.QUICKTIME:
            taken_at, seconds = video_dates.facts(file, container, name)
            return Capture(taken_at, seconds=seconds)
        first = unless_damaged(exif.first_directory, file)
        live_id = unless_damaged(_still_live_id, file, first) if first else None
        return Capture(unless_damaged(still_dates.taken_at, file, first), live_id)
    return Capture()


def _still_live_id(file: Seekable, first: tiff.Directory) -> str | None:
    note = exif.details(first).position(_MAKER_NOTE)
    if read_at(file, note, len(_APPLE_NOTE)) != _APPLE_NOTE:
        return None
    return _live_id(tiff.Directory(file, note, ">", _APPLE_DIRECTORY_OFFSET).text(_APPLE_LIVE_ID))


def _video_live_id(file: Seekable, movie: boxes.Box) -> str | None:
    return _live_id(quicktime.key_value(file, movie, _VIDEO_LIVE_ID))


def _live_id(text: bytes) -> str | None:
    match = _LIVE_ID.fullmatch(text.rstrip(b"\0"))
    return match[0].decode() if match else None
