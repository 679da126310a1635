"""A video, as a few of its frames."""

import functools

from sorter.imaging import video_wholeness
from sorter.imaging.containers import Container
from sorter.imaging.content import Content
from sorter.imaging.photo import Decoded, Photo
from sorter.imaging.pixels import Pixels
from sorter.imaging.video_frames import pick_frames

_FRAMES_JUDGED = 3


class Video(Photo):
    """As a picture, it is the frame nearest its middle that is not blank."""

    def __init__(self, content: Content, container: Container) -> None:
        self._content, self._container = content, container
        self.maybe_unfinished = video_wholeness.check(content, container)

    def picture(self, side: int) -> Pixels:
        return self._middle.picture(side)

    def frames(self) -> list[Photo]:
        return self._first(_FRAMES_JUDGED)

    @functools.cached_property
    def _middle(self) -> Photo:
        return self._first(1)[0]

    def _first(self, count: int) -> list[Photo]:
        if self._container is Container.QUICKTIME:
            video_wholeness.require_playable_movie(self._content)
        return [Decoded(frame) for frame in pick_frames(self._content, self._container, count)]
