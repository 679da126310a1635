"""Turns a file into a small upright RGB picture, and tells when it was taken."""

from sorter.imaging.capture import Capture, capture_of, waits_for_photo
from sorter.imaging.disk import sidecar_bytes
from sorter.imaging.formats import open_photo
from sorter.imaging.limits import MAX_MEMORY_BYTES, MAX_SECONDS, UnreadableError
from sorter.imaging.photo import Photo
from sorter.imaging.pixels import Pixels, averaged, resized, squared
from sorter.imaging.sameness import same_picture
from sorter.imaging.wholeness import check_undecoded

__all__ = [
    "MAX_MEMORY_BYTES",
    "MAX_SECONDS",
    "Capture",
    "Photo",
    "Pixels",
    "UnreadableError",
    "averaged",
    "capture_of",
    "check_undecoded",
    "open_photo",
    "resized",
    "same_picture",
    "sidecar_bytes",
    "squared",
    "waits_for_photo",
]
