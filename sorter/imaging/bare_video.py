"""Makes a small file of a few coded frames, so that they can be decoded without the others."""

import re
import struct
from collections.abc import Sequence

FORMATS = {"h264": "h264", "hevc": "hevc", "mjpg": "mjpeg"}
FORMATS |= dict.fromkeys(("vp80", "vp90", "av01"), "ivf")
"""FFmpeg's name for that file's format, by OpenCV's name for the codec."""

_UNIT_START = b"\0\0\1"
# The units of H.264 and HEVC that describe the frames, by their first byte.
_SEQUENCE = {"h264": b"\x27\x47\x67", "hevc": b"\x42"}
_PARAMETERS = {"h264": b"\x27\x47\x67\x28\x48\x68", "hevc": b"\x40\x42\x44"}
# Those that may name an HDR curve once more: supplemental information, and Dolby Vision's.
_HINTS = {"h264": (b"\x06\x93",), "hevc": (b"\x4e", b"\x7c")}


def _any_byte(*values: int) -> str:
    return "|".join(f"{value:08b}" for value in values)


# In a sequence's bits: the flags that announce a colour description, then wide primaries
# (BT.2020 or P3), any transfer curve, and any matrix.
_WIDE_COLOUR = re.compile(
    f"1(?:101|000|001|010).1({_any_byte(9, 11, 12)})({_any_byte(1, 2, 6, *range(13, 19))})"
    f"(?:{_any_byte(1, 2, 5, 6, 9, 10)})"
)
_BT_709, _BT_2020 = f"{1:08b}", f"{9:08b}"


class BareVideo:
    def __init__(self, codec: str, width: int, height: int, first_packet: bytes) -> None:
        self._codec, self._size = codec, (width, height)
        self.format = FORMATS[codec]
        self.is_bt_2020 = False
        """Its frames come out in those primaries, and so look pale."""
        self._parameters = b""
        self._swaps: dict[bytes, bytes] = {}
        if codec in _PARAMETERS:
            self._read_parameters(first_packet)

    def _read_parameters(self, packet: bytes) -> None:
        """A later keyframe need not repeat them."""
        for unit in packet.split(_UNIT_START):
            if unit and unit[0] in _PARAMETERS[self._codec]:
                self._parameters += _UNIT_START + unit
                if unit[0] in _SEQUENCE[self._codec]:
                    self._relabel_as_bt_709(unit.rstrip(b"\0"))

    def _relabel_as_bt_709(self, sequence: bytes) -> None:
        """For HDR or P3, as phones record, OpenCV spends seconds on a table of colours."""
        bits = "".join(f"{byte:08b}" for byte in sequence)
        if found := _WIDE_COLOUR.search(bits):
            self.is_bt_2020 = found[1] == _BT_2020
            plain = bits[: found.start(1)] + 2 * _BT_709 + bits[found.end(2) :]
            self._swaps[sequence] = int(plain, 2).to_bytes(len(sequence))

    def file_of(self, packets: Sequence[bytes]) -> bytes:
        """The first packet must be a keyframe."""
        if self.format == "ivf":
            fields = (b"DKIF", 32, self._codec.upper().encode(), *self._size, 1, 1, len(packets))
            frames = (struct.pack("<IQ", len(it), number) + it for number, it in enumerate(packets))
            return b"".join([struct.pack("<4s2xH4sHHIII4x", *fields), *frames])
        data = b"".join([self._parameters, *packets])
        for wide, plain in self._swaps.items():
            data = data.replace(wide, plain)
        if self._swaps:
            units = data.split(_UNIT_START)
            data = _UNIT_START.join(it for it in units if not it.startswith(_HINTS[self._codec]))
        return data
