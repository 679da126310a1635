import io
import json
import os
import shutil
import struct
import subprocess
from datetime import datetime

import numpy as np
import pytest
from imaging.drawn import box
from PIL import Image
from support import DATA, encoded, needs_data, picture

from sorter.imaging import Capture, capture_of, open_photo
from sorter.imaging.capture import read_capture

TAKEN = datetime(2019, 3, 4, 5, 6, 7)
LIVE_ID = "0A1B2C3D-0000-4000-8000-123456789ABC"
BOTH = Capture(TAKEN, LIVE_ID)
APPLE_NOTE = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII37s", 1, 17, 2, 37, 32, 0, LIVE_ID.encode())
APPLE_KEYS = {
    b"com.apple.quicktime.make": b"Apple",
    b"com.apple.quicktime.content.identifier": LIVE_ID.encode(),
    b"com.apple.quicktime.creationdate": b"2019-03-04T05:06:07+0900",
}
SECONDS_SINCE_1904 = int((TAKEN - datetime(1904, 1, 1)).total_seconds())


def exif(original="2019:03:04 05:06:07", digitized="2020:01:01 00:00:00", note=APPLE_NOTE):
    tags = Image.Exif()
    tags[306] = "2021:01:01 00:00:00"
    details = {0x9003: original, 0x9004: digitized, 0x927C: note}
    tags[0x8769] = {tag: value for tag, value in details.items() if value}
    return tags.tobytes()


def still(format="JPEG", **tags):
    return encoded(picture(), format, exif=exif(**tags))


def metadata(keys, version=b""):
    names = [box(b"mdta", key) for key in keys]
    values = [
        box(number.to_bytes(4), box(b"data", struct.pack(">II", 1, 0), value))
        for number, value in enumerate(keys.values(), 1)
    ]
    table = box(b"keys", len(keys).to_bytes(8), *names)
    return box(b"meta", version, box(b"hdlr", bytes(24)), table, box(b"ilst", *values))


def video(*inside, header=bytes(8)):
    movie = box(b"moov", box(b"mvhd", header.ljust(100, b"\0")), *inside)
    return box(b"ftyp", b"qt  ") + box(b"mdat", b"x" * 99) + movie


def png_with_exif_last():
    data = still("PNG")
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    return data[:start] + data[end:-12] + data[start:end] + data[-12:]


def cr3():
    dates = b"II*\0" + struct.pack("<IHHHIII", 8, 1, 0x9003, 2, 20, 26, 0)
    canon = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
    tables = box(b"CMT1", bytes(20)), box(b"CMT2", dates, b"2019:03:04 05:06:07\0")
    return box(b"ftyp", b"crx ") + box(b"moov", box(b"uuid", canon, *tables))


STILLS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "JXL"]
FORMS = {
    **{format: lambda format=format: still(format) for format in STILLS},
    "png with exif last": png_with_exif_last,
    "orf": lambda: b"MMOR" + exif()[10:],
    "raf": lambda: b"FUJIFILMCCD-RAW ".ljust(84) + (88).to_bytes(4) + still(),
    "cr3": cr3,
    "mov": lambda: video(metadata(APPLE_KEYS), header=(99 + SECONDS_SINCE_1904).to_bytes(8)),
    "mp4": lambda: video(box(b"udta", metadata(APPLE_KEYS, version=bytes(4)))),
}


@pytest.fixture
def capture(tmp_path):
    def capture(data):
        (tmp_path / "file").write_bytes(data)
        return capture_of(str(tmp_path / "file"))

    return capture


@pytest.mark.parametrize("form", FORMS)
def test_every_form_tells_its_time_and_its_live_photo(capture, form):
    assert capture(FORMS[form]()) == (Capture(TAKEN) if form == "cr3" else BOTH)


@pytest.mark.parametrize("format", STILLS)
def test_an_opened_photo_tells_the_same_without_its_file(tmp_path, format):
    (path := tmp_path / "a").write_bytes(still(format))
    with open_photo(str(path)) as photo:
        path.unlink()
        assert photo.capture == BOTH


@pytest.mark.parametrize(
    "bad",
    [None, "0000:00:00 00:00:00", "    :  :     :  :  ", "2019:13:04 05:06:07", "0001:01:01 00:00"],
)
def test_a_bad_date_yields_to_the_digitized_one_but_never_to_the_modified(capture, bad):
    assert capture(still(original=bad)).taken_at == datetime(2020, 1, 1)
    assert capture(still(original=bad, digitized=bad)) == Capture(None, LIVE_ID)


@pytest.mark.parametrize("note", [APPLE_NOTE[:14] + b"\xff\xff", b"Nikon" + APPLE_NOTE[5:]])
def test_a_damaged_or_foreign_maker_note_costs_only_the_identifier(capture, note):
    assert capture(still(note=note)) == Capture(TAKEN)


def test_a_video_without_keys_falls_back_on_its_header_if_that_is_set(capture):
    assert capture(video(header=SECONDS_SINCE_1904.to_bytes(8))) == Capture(TAKEN)
    assert capture(video(header=b"\1\0\0\0" + SECONDS_SINCE_1904.to_bytes(8))) == Capture(TAKEN)
    for unset in (bytes(8), (2082844800).to_bytes(8), b"\1" + b"\xff" * 11):
        assert capture(video(header=unset)) == Capture()


def test_what_is_no_regular_file_gives_nothing(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "empty").touch()
    for name in ("fifo", "loop", "empty", "missing", "."):
        assert capture_of(str(tmp_path / name)) == Capture()


class CountingFile(io.BytesIO):
    reads = bytes_read = 0

    def read(self, size):
        data = super().read(size)
        self.reads += 1
        self.bytes_read += len(data)
        return data


def test_the_media_of_a_video_is_skipped():
    file = CountingFile(box(b"mdat", bytes(5 << 20)) + video(metadata(APPLE_KEYS)))
    assert read_capture(file) == BOTH and file.bytes_read < 4096


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (b"\xff\xd8\xff", b"\xff"),
        (b"\xff\xd8\xff", b"\0"),
        (box(b"ftyp"), box(b"free")),
        (b"\x89PNG\r\n\x1a\n", b"\0\0\0\0IDAT\0\0\0\0"),
        (b"II*\0" + struct.pack("<IHHHII", 8, 1, 0x9003, 2, 1 << 31, 22), b"1"),
    ],
)
def test_endless_headers_are_given_up_on(start, filler):
    file = CountingFile(start + filler * (2 << 20))
    assert read_capture(file) == Capture()
    assert file.reads < 20_000 and file.bytes_read <= 1 << 20


@pytest.mark.parametrize("form", FORMS)
def test_random_damage_never_raises(capture, form):
    rng, data = np.random.default_rng(0), np.frombuffer(FORMS[form](), np.uint8)
    headers = np.r_[0 : min(600, len(data)), -min(300, len(data)) : 0]
    for _ in range(200):
        damaged = data.copy()
        for at in rng.choice(headers, 3):
            damaged[at : at + rng.integers(1, 5)] = rng.choice([0, 1, 255, rng.integers(256)])
        length = rng.choice([len(data), rng.integers(len(data))])
        taken_at, live_id, _ = capture(damaged[:length].tobytes())
        assert taken_at is None or taken_at.tzinfo is None
        assert live_id is None or live_id.isprintable()


@needs_data
@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")
def test_every_sample_agrees_with_exiftool():
    times = [
        "EXIF:DateTimeOriginal",
        "CanonRaw:DateTimeOriginal",
        "EXIF:CreateDate",
        "Keys:CreationDate",
        "XMP:CreateDate",
        "QuickTime:CreateDate",
    ]
    # Apple's tag has had two names in exiftool.
    ids = ["Keys:ContentIdentifier", "Apple:ContentIdentifier", "Apple:MediaGroupUUID"]
    command = [
        "exiftool",
        "-json",
        "-G0:1",
        "-r",
        "--ext",
        "xmp",
        *(f"-{tag}" for tag in times + ids),
    ]
    output = subprocess.check_output([*command, DATA / "formats", DATA / "camera"])

    def first(found, tags):
        for group, name in (tag.split(":") for tag in tags):
            for key, value in found.items():
                if key.endswith(f":{name}") and group in key.split(":"):
                    return value
        return None

    samples = json.loads(output)
    assert len(samples) > 50
    for found in samples:
        time = first(found, times)
        taken_at = time and datetime.strptime(time[:19], "%Y:%m:%d %H:%M:%S")
        assert capture_of(found["SourceFile"])[:2] == (taken_at, first(found, ids)), found


@needs_data
def test_an_opened_raw_tells_its_own_time_and_not_its_previews():
    with open_photo(str(DATA / "formats/raw/canon_eos_6d.dng")) as photo:
        assert photo.capture.taken_at == datetime(2019, 6, 6, 7, 29, 51)
