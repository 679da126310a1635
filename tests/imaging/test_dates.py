import shutil
import struct
from datetime import datetime
from pathlib import Path

import pytest
from imaging.drawn import FORMS, SOURCE, box
from imaging.filmed import exiftool, filmed, needs_exiftool, needs_ffmpeg
from PIL import Image, PngImagePlugin
from support import encoded

from sorter.imaging import capture_of, waits_for_photo

LOCAL = datetime(2019, 3, 1, 23, 30)
IN_UTC = ("-metadata", "creation_time=2019-03-02T04:30:00Z")
KEYS = ("-movflags", "use_metadata_tags", "-metadata")
STILLS = {"jpg": "jpeg", "png": "png", "heic": "heic"}
STILLS |= {name.lower(): name for name in ("WEBP", "TIFF", "AVIF", "JXL", "GIF")}


def exif():
    tags = Image.Exif()
    tags[0x8769] = {0x9003: "2019:03:01 23:30:00"}
    return tags.tobytes()


@needs_exiftool
@pytest.mark.parametrize(
    ("tag", "extensions"),
    [
        ("EXIF:DateTimeOriginal", STILLS.keys() - {"gif"}),
        ("XMP:DateTimeOriginal", STILLS),
        ("XMP:DateCreated", STILLS),
        ("XMP:CreateDate", STILLS),
        ("PNG:CreationTime", ["png"]),
    ],
)
def test_a_date_that_exiftool_wrote_is_read_back(tmp_path, tag, extensions):
    paths = [tmp_path / f"a.{extension}" for extension in extensions]
    for path in paths:
        path.write_bytes(FORMS[STILLS[path.suffix[1:]]]())
    exiftool(f"-{tag}=2019:03:01 23:30:00-05:00", *paths)
    assert [it.name for it in paths if capture_of(str(it)).taken_at != LOCAL] == []


@needs_exiftool
def test_a_zeroed_exif_date_yields_to_iptc(tmp_path):
    (path := tmp_path / "a.jpg").write_bytes(FORMS["jpeg"]())
    iptc = "-IPTC:DateCreated=2019:03:01", "-IPTC:TimeCreated=23:30:00-05:00"
    exiftool("-EXIF:DateTimeOriginal#=0000:00:00 00:00:00", *iptc, path)
    assert capture_of(str(path)).taken_at == LOCAL


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("Creation Time", "Fri, 01 Mar 2019 23:30:00 -0500"),
        ("Raw profile type exif", f"\nexif\n  {len(exif())}\n{exif().hex()}\n"),
        ("Raw profile type APP1", f"\ngeneric profile\n  {len(exif())}\n{exif().hex()}\n"),
    ],
    ids=["in English", "as ImageMagick's EXIF", "under a name of two words"],
)
def test_a_pngs_text_tells_its_date(tmp_path, keyword, text):
    (texts := PngImagePlugin.PngInfo()).add_text(keyword, text, zip=True)
    SOURCE.save(tmp_path / "a.png", pnginfo=texts)
    assert capture_of(str(tmp_path / "a.png")).taken_at == LOCAL


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mov", (*IN_UTC, "-metadata", "date=2019-03-01T23:30:00-0500")),
        ("a.mp4", (*IN_UTC, "-metadata", "date=2019-03-01T23:30:00-0500")),
        ("a.mp4", (*IN_UTC, *KEYS, "com.samsung.android.utc_offset=-0500")),
        ("VID_20190301_232958.mp4", IN_UTC),
        ("VID_20190301_233000.mkv", IN_UTC),
        ("VID_20190301_233000.wmv", IN_UTC),
        ("a.avi", ("-metadata", "date=2019-03-01 23:30:00")),
    ],
)
def test_a_video_tells_its_local_time_and_its_length(tmp_path, name, options):
    capture = capture_of(filmed(tmp_path / name, *options))
    assert capture.taken_at == LOCAL and capture.seconds == pytest.approx(2, abs=0.1)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.wmv"])
def test_a_video_with_no_zone_keeps_utc_and_one_with_no_time_has_none(tmp_path, name):
    assert capture_of(filmed(tmp_path / name, *IN_UTC)).taken_at == datetime(2019, 3, 2, 4, 30)
    assert capture_of(filmed(tmp_path / name)).taken_at is None


@needs_ffmpeg
@needs_exiftool
def test_a_local_time_that_exiftool_gave_a_video_beats_its_header(tmp_path):
    original = filmed(tmp_path / "original.mp4", *IN_UTC)
    for tag in ("Keys:CreationDate", "UserData:DateTimeOriginal", "XMP:CreateDate"):
        exiftool(f"-{tag}=2019:03:01 23:30:00-05:00", shutil.copy(original, tmp_path / "a.mp4"))
        assert capture_of(str(tmp_path / "a.mp4")).taken_at == LOCAL, tag


def movie(*inside):
    header = box(b"mvhd", (3634345800).to_bytes(8).ljust(100, b"\0"))
    return box(b"ftyp", b"qt  ") + box(b"moov", header, *inside)


NIKON_TAG = struct.pack(">IHH20s", 0x12, 2, 20, b"2019:03:01 23:30:00")
AVCHD_PACKET = b"\0\0\0\0GMDPM\2" + bytes.fromhex("18 02 201903 19 01 233000")
MAKERS = {
    "canon": movie(box(b"udta", box(b"CNTH", box(b"CNDA", encoded(SOURCE, exif=exif()))))),
    "nikon": movie(box(b"udta", box(b"NCDT", box(b"NCTG", NIKON_TAG)))),
    "sony": movie() + box(b"meta", b'<CreationDate value="2019-03-01T23:30:00-05:00"/>'),
    "avchd": AVCHD_PACKET.ljust(192, b"\xff") * 4,
}


@pytest.mark.parametrize("maker", MAKERS)
def test_a_makers_local_time_is_read(tmp_path, maker):
    (tmp_path / "a").write_bytes(MAKERS[maker])
    assert capture_of(str(tmp_path / "a")).taken_at == LOCAL


@needs_ffmpeg
def test_only_half_of_a_moving_photo_waits_for_its_photo(tmp_path):
    live = filmed(tmp_path / "live.mov", *KEYS, "com.apple.quicktime.content.identifier=0A1B")
    track = b"mebx com.apple.quicktime.still-image-time"
    for kind in (b"stsd", b"stbl", b"minf", b"mdia", b"trak"):
        track = box(kind, track)
    Path(tracked := f"{tmp_path}/tracked.mov").write_bytes(movie(track))
    assert all(map(waits_for_photo, [live, tracked, "PXL_1.MP"]))
    assert not any(map(waits_for_photo, [filmed(tmp_path / "plain.mp4"), "gone.mov"]))
