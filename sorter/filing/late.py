"""Whether files that come to incoming on their own belong to a photo that is already filed."""

import time
from typing import NamedTuple

from sorter.filing.drags import Drags
from sorter.filing.shot import Shot, name_of, same_moment, written_together
from sorter.journal.records import FiledShot
from sorter.naming.names import closeness
from sorter.system.signature import Signature

# Cameras reuse names. Where the files do not say when they were taken, these have to tell.
_SAME_SHOT_NS = 60 * 10**9
_SAME_UPLOAD_SECONDS = 3600


class Match(NamedTuple):
    shot: Shot
    is_sure: bool
    """If not, these may be the first files of a new shot of the same name."""


def filed_photo_of(
    files: dict[str, Signature], namesakes: list[FiledShot], drags: Drags
) -> Match | None:
    """`namesakes` are the filed shots from the same folder and of a like name, latest first."""
    if not namesakes:
        return None
    path, signature = next(iter(files.items()))
    name = name_of(path)

    def fit(record: FiledShot) -> int:
        return closeness(name, [name_of(file.origin) for file in record.files if file.origin])

    record = max(namesakes, key=fit, default=None)
    if not record or not fit(record) or any(file.origin in files for file in record.files):
        return None
    if not (entry := drags.find(record)):
        return None
    moments = [same_moment(file, entry.path) for file in files]
    if False in moments:
        return None
    if name.is_original and not any(moments):
        apart_ns = abs(signature.mtime_ns - record.photo.signature.mtime_ns)
        if apart_ns > _SAME_SHOT_NS and not _is_recent(record):
            return None
    is_sure = any(moments) or name.is_original or came_with(record, signature)
    return Match(Shot(entry.path, files, record, entry), is_sure)


def came_with(record: FiledShot, companion: Signature) -> bool:
    """Whether a late companion is of the same upload as a filed photo."""
    return _is_recent(record) and written_together(companion, record.photo.signature)


def _is_recent(record: FiledShot) -> bool:
    return time.time() - record.filed_at <= _SAME_UPLOAD_SECONDS
