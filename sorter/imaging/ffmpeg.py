"""OpenCV's FFmpeg, confined to the bytes that it is handed.

Given a path, FFmpeg would follow a playlist to other files and addresses, and would take some
names for patterns or protocols. So it gets a stream with no name, one format, and no protocol.
"""

import contextlib
import io
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager

import cv2

from sorter.imaging.content import Content

_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
_QUIET = "-8"
_ONE_THREAD = [cv2.CAP_PROP_N_THREADS, 1]
_MAX_READ_BYTES = 96 << 20
"""To seek in a video that has no index, FFmpeg would read all that lies before."""
# FFmpeg decodes a trial frame as it opens a file, which in these formats can be saved.
_INDEXED, _BARE = ("mov", "matroska"), ("h264", "hevc", "ivf")


def frames(content: Content, format: str) -> AbstractContextManager[cv2.VideoCapture]:
    """A reader of decoded frames, not yet upright. It reads nothing if the content is bad."""
    return _opened(content, format, _ONE_THREAD, needs_trial=format not in _BARE)


def packets(content: Content, format: str) -> AbstractContextManager[cv2.VideoCapture]:
    """The same for coded frames."""
    return _opened(content, format, [cv2.CAP_PROP_FORMAT, -1], needs_trial=format not in _INDEXED)


def rotation(content: Content, format: str) -> int:
    """How many degrees clockwise a player turns the frames. A reader of packets does not say."""
    if format not in _INDEXED:
        return 0
    with _opened(content, format, _ONE_THREAD, needs_trial=False) as reader:
        return round(reader.get(cv2.CAP_PROP_ORIENTATION_META)) % 360


@contextlib.contextmanager
def _opened(
    content: Content, format: str, settings: list[int], needs_trial: bool
) -> Iterator[cv2.VideoCapture]:
    options = {"input_format": format, "format_whitelist": format, "protocol_whitelist": "none"}
    if not needs_trial:
        options |= {"probesize": "32", "codec_whitelist": "none"}
    # OpenCV takes these settings only from the environment.
    os.environ[_OPTIONS] = "|".join(f"{key};{value}" for key, value in options.items())
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = _QUIET
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    stream = _Stream(content)
    try:
        reader = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, settings)  # type: ignore[call-overload]
    finally:
        del os.environ[_OPTIONS]
    try:
        reader.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)  # A frame is quicker to turn once it is small.
        yield reader
    finally:
        reader.release()
    if stream.failure:
        raise stream.failure


class _Stream(io.BufferedIOBase):
    """An exception must not pass through FFmpeg, so to it a failed read is the end of the file."""

    def __init__(self, content: Content) -> None:
        self._content = content.part(0, len(content))
        self._bytes_left = _MAX_READ_BYTES
        self.failure: Exception | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            data = self._content.read(min(size or 0, self._bytes_left))
        except Exception as error:
            self.failure, self._bytes_left, data = error, 0, b""
        self._bytes_left -= len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return self._content.seek(offset, whence) if whence <= os.SEEK_END else -1
