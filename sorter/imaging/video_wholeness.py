"""Tells a whole video from part of one, by the length that its container states."""

import struct

from sorter.imaging import boxes, chunks, matroska, quicktime
from sorter.imaging.containers import Container
from sorter.imaging.content import Content
from sorter.imaging.files import unless_damaged
from sorter.imaging.limits import HOLE, INCOMPLETE, UnreadableError
from sorter.imaging.video_dates import ASF_PROPERTIES

_UNKNOWN_RIFF_SIZES = (0, 0xFFFFFFFF)
_LONGEST_SILENCE_BYTES = 1 << 20
"""Uncompressed silence is zeros too, but the frames between break it up."""


def check(content: Content, container: Container) -> bool:
    """Raises UnreadableError if the video is cut short. Returns whether it may be unfinished."""
    if container is Container.QUICKTIME:
        if boxes.is_cut_short(content):
            raise UnreadableError(INCOMPLETE)
        return boxes.video_looks_unfinished(content)
    stated = unless_damaged(_stated_bytes, content, container)
    if stated and stated > len(content):
        raise UnreadableError(INCOMPLETE)
    return not stated or content.ends_in_hole()


def _stated_bytes(content: Content, container: Container) -> int | None:
    """None for a stream such as MPEG, which may end anywhere, and until a recorder has finished."""
    match container:
        case Container.MATROSKA:
            segment = matroska.segment(content)
            return segment.end if segment and segment.end != matroska.UNKNOWN_END else None
        case Container.ASF:
            head = content.head()
            return int(struct.unpack_from("<Q", head, head.index(ASF_PROPERTIES) + 40)[0])
        case Container.AVI:
            end = 0
            while content[end : end + 4] == chunks.RIFF_START:  # A long one has several parts.
                size = int.from_bytes(content[end + 4 : end + 8], "little")
                if size in _UNKNOWN_RIFF_SIZES:
                    return None
                end += 8 + size + size % 2
            return end - size % 2
    return None


def require_playable_movie(content: Content) -> None:
    """More than `check` asks of a MOV or MP4, as one that only follows a photo need not play."""
    if not (movie := boxes.find(content, b"moov")):
        raise UnreadableError(INCOMPLETE)
    if quicktime.refers_to_other_files(content, movie):
        raise UnreadableError("it only refers to video in other files, which sorter does not open")
    if not (media := boxes.find(content, b"mdat")):
        raise UnreadableError(INCOMPLETE)
    # A file that was given its size first, and is filled in from the front.
    last_bytes = min(_LONGEST_SILENCE_BYTES, len(content) // 4)
    is_open_ended = media.end == len(content) and content.ends_in_hole()
    if is_open_ended and not content[-max(last_bytes, len(HOLE)) :].strip(b"\0"):
        raise UnreadableError(INCOMPLETE)
