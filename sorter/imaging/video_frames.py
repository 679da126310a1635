"""Picks frames from across a video, decoding as few others as it can.

OpenCV's own seek decodes every frame since the keyframe before, which in 4K takes seconds.
So, where the codec allows, coded keyframes are taken out and decoded alone.
"""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from sorter.imaging import bare_video, ffmpeg
from sorter.imaging.bare_video import BareVideo
from sorter.imaging.containers import Container
from sorter.imaging.content import Content
from sorter.imaging.limits import UnreadableError, check_size
from sorter.imaging.pixels import Pixels, averaged, upright

_PLACES = (0.5, 0.2, 0.8, 0.35, 0.65, 0.95)
"""Shares of the length. The later ones stand in for frames that are blank."""
_KEPT_SIDE = 540
_PLAYED_PIXELS = 80_000_000
"""How much may be decoded to reach frames that are no keyframes: about 40 frames of full HD."""
_MAX_PACKETS_TO_A_KEYFRAME = 300
_LEAST_CONTRAST = 8
_ORIENTATIONS = {90: 6, 180: 3, 270: 8}
_GAMMA = 2.2
_FROM_BT_2020 = np.array([[1.66, -0.59, -0.07], [-0.12, 1.13, -0.01], [-0.02, -0.10, 1.12]])


def pick_frames(content: Content, container: Container, count: int) -> list[Pixels]:
    """One to `count` upright frames, the middle one first. Only a blank video gives a blank one."""
    with ffmpeg.packets(content, container.value) as packets:
        if not packets.isOpened():
            raise UnreadableError("it has no video to judge: it is only sound, or is damaged")
        video = _Video(content, container, packets)
        blank: list[Pixels] = []
        for way in video.ways():
            shown: list[Pixels] = []
            for frame in way:
                (blank if _is_blank(frame) else shown).append(frame)
                if len(shown) == count:
                    break
            if shown:
                return shown
            if blank and video.has_played:
                break
    if not blank:
        raise UnreadableError(
            f"no frame of it can be decoded: OpenCV lacks its codec ({video.codec or 'unknown'}), "
            "or it is damaged"
        )
    return blank[:1]


_Way = Iterator[Pixels]


class _Video:
    def __init__(self, content: Content, container: Container, packets: cv2.VideoCapture) -> None:
        self._content, self._format, self._packets = content, container.value, packets
        code = (int(packets.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        self.codec = "".join(filter(str.isalnum, code.decode("ascii", "ignore"))).lower()
        self.has_played = False
        self._count = max(0, int(packets.get(cv2.CAP_PROP_FRAME_COUNT)))
        self._width = int(packets.get(cv2.CAP_PROP_FRAME_WIDTH))
        self._height = int(packets.get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_size(self._width, self._height)
        self._affordable = max(1, _PLAYED_PIXELS // max(1, self._width * self._height))
        self._orientation = _ORIENTATIONS.get(ffmpeg.rotation(content, self._format), 1)

    def ways(self) -> Iterator[_Way]:
        """Ways to get frames, the best first. None does its work until it is asked for a frame."""
        if self.codec in bare_video.FORMATS and (first := self._next_keyframe()):
            bare = BareVideo(self.codec, self._width, self._height, first)
            keyframes = self._keyframes() if self._count else []
            # A short clip with few keyframes is better shown by the frames between them.
            if len(keyframes) > (2 if self._count <= self._affordable else 1):
                yield self._decoded(bare, keyframes)
            yield self._played_bare(bare)
        elif self._count:
            yield self._sought()
        yield self._played(self._content, self._format)

    def _keyframes(self) -> list[bytes]:
        by_time = {}
        for place in _PLACES:
            self._packets.set(cv2.CAP_PROP_POS_FRAMES, int(place * self._count))
            if keyframe := self._next_keyframe():
                by_time[self._packets.get(cv2.CAP_PROP_POS_MSEC)] = keyframe
        return list(by_time.values())

    def _next_keyframe(self) -> bytes | None:
        for packet in islice(_read(self._packets), _MAX_PACKETS_TO_A_KEYFRAME):
            if self._packets.get(cv2.CAP_PROP_LRF_HAS_KEY_FRAME):
                return packet
        return None

    def _decoded(self, bare: BareVideo, keyframes: list[bytes]) -> _Way:
        for keyframe in keyframes:
            with ffmpeg.frames(Content.of(bare.file_of([keyframe])), bare.format) as reader:
                if reader.grab():
                    yield from self._retrieved(reader, bare.is_bt_2020)

    def _sought(self) -> _Way:
        """The older codecs are quick enough for OpenCV's own seek."""
        with ffmpeg.frames(self._content, self._format) as reader:
            for number in dict.fromkeys(int(place * self._count) for place in _PLACES):
                reader.set(cv2.CAP_PROP_POS_FRAMES, number)
                if reader.grab():
                    yield from self._retrieved(reader)

    def _played_bare(self, bare: BareVideo) -> _Way:
        with ffmpeg.packets(self._content, self._format) as packets:
            start = bare.file_of(list(islice(_read(packets), self._affordable)))
        yield from self._played(Content.of(start), bare.format, bare.is_bt_2020)

    def _played(self, content: Content, format: str, is_bt_2020: bool = False) -> _Way:
        """Frames from as far into the video as can be afforded."""
        self.has_played = True
        count = min(self._count or self._affordable, self._affordable)
        wanted = dict.fromkeys(int(place * count) for place in _PLACES)
        frames: dict[int, list[Pixels]] = {}
        with ffmpeg.frames(content, format) as reader:
            for number in range(max(wanted) + 1):
                if not reader.grab():
                    break
                if number in wanted or number == 0:
                    frames[number] = list(self._retrieved(reader, is_bt_2020))
        # The first frame serves for a video that ends sooner than it said.
        for number in [it for it in wanted if it in frames] or frames:
            yield from frames[number]

    def _retrieved(self, reader: cv2.VideoCapture, is_bt_2020: bool = False) -> Iterator[Pixels]:
        """The frame that was grabbed last, if it decodes."""
        is_decoded, frame = reader.retrieve()
        if is_decoded:
            height, width = frame.shape[:2]
            factor = max(1, min(height, width) // _KEPT_SIDE)
            small = averaged(np.asarray(frame, np.uint8), width // factor, height // factor)
            picture = cv2.cvtColor(small, cv2.COLOR_BGR2RGB)
            if is_bt_2020:
                picture = _from_bt_2020(np.asarray(picture))
            yield upright(np.asarray(picture, np.uint8), self._orientation)


def _read(packets: cv2.VideoCapture) -> Iterator[bytes]:
    while (packet := packets.read()[1]) is not None:
        yield packet.tobytes()


def _from_bt_2020(picture: Pixels) -> Pixels:
    """The usual primaries. HDR's curve is taken for an ordinary one, which is near enough."""
    light = cv2.transform((picture / np.float32(255)) ** _GAMMA, _FROM_BT_2020)
    return np.asarray((255 * light.clip(0, 1) ** (1 / _GAMMA)).round(), np.uint8)


def _is_blank(frame: Pixels) -> bool:
    """Black or grey all over, as in a fade or behind a lens cap."""
    return bool(frame[::8, ::8].std() < _LEAST_CONTRAST)
