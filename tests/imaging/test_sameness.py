import io
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from imaging.drawn import FAST_HEIF, FORMS, FRAME, SOURCE, box, grainy
from imaging.filmed import exiftool, ffmpeg, filmed, needs_exiftool, needs_ffmpeg
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from support import DATA, encoded, needs_data

from sorter.imaging import same_picture

PHOTO = grainy(SOURCE)
SPOT = (150, 110, 170, 130)
LOSSY = {"JPEG": {}, "WEBP": {}, "HEIF": FAST_HEIF}


@pytest.fixture
def same(tmp_path):
    def same(first, second):
        paths = [tmp_path / "first.jpg", tmp_path / "second.jpg"]
        for path, data in zip(paths, (first, second), strict=True):
            path.write_bytes(data)
        answer = same_picture(*map(str, paths))
        assert answer == same_picture(*map(str, reversed(paths)))
        return answer

    return same


def saved(image, format, quality):
    return encoded(image, format, **LOSSY.get(format, {}) | {"quality": quality})


def loaded(data):
    return Image.open(io.BytesIO(data))


def retouched(image):
    image = image.copy()
    image.paste(image.crop(SPOT).filter(ImageFilter.GaussianBlur(3)), SPOT)
    return image


EDITS = {
    "crop": lambda image: image.crop((0, 0, 320, 232)),
    "downscale": lambda image: image.reduce(2),
    "retouch": retouched,
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.04),
    "paler": lambda image: ImageEnhance.Color(image).enhance(0.92),
    "next of a burst": lambda image: Image.fromarray(np.roll(image, 1, axis=1)),
}


def survives_exiftool(originals, folder):
    folder.mkdir()
    copies = [shutil.copyfile(it, folder / it.name) for it in originals]
    exiftool("-XMP:Rating=3", "-Artist=Someone", "-Orientation#=6", *copies)
    pairs = list(zip(originals, copies, strict=True))
    assert all(one.read_bytes() != other.read_bytes() for one, other in pairs)
    assert [one.name for one, other in pairs if not same_picture(str(one), str(other))] == []


@needs_exiftool
@needs_ffmpeg
def test_new_metadata_leaves_the_picture_the_same(tmp_path):
    forms = {"jpg": "jpeg", "mpo": "mpo", "png": "png16", "heic": "heic"}
    for extension in (*forms, "webp", "gif", "tiff", "avif", "jxl"):
        (tmp_path / f"a.{extension}").write_bytes(FORMS[forms.get(extension, extension.upper())]())
    filmed(tmp_path / "a.mp4")
    survives_exiftool(list(tmp_path.iterdir()), tmp_path / "changed")


@needs_data
@needs_exiftool
def test_new_metadata_leaves_a_raw_the_same(tmp_path):
    raws = [it for it in (DATA / "formats/raw").iterdir() if it.suffix != ".GPR"]
    survives_exiftool(raws, tmp_path / "changed")


@needs_data
@pytest.mark.parametrize("name", ["nikon_d1.NEF", "canon.CRW"])
def test_other_sensor_data_behind_the_same_preview_is_another_picture(tmp_path, name):
    data = bytearray((original := DATA / "formats/raw" / name).read_bytes())
    data[len(data) // 2] ^= 0x55
    (tmp_path / name).write_bytes(data)
    assert not same_picture(str(original), str(tmp_path / name))


def test_lossless_optimisation_leaves_the_picture_the_same(same):
    assert same(encoded(PHOTO), encoded(PHOTO, optimize=True, progressive=True))
    assert same(encoded(PHOTO.convert("RGBA"), "PNG"), encoded(PHOTO, "PNG", compress_level=1))


@pytest.mark.parametrize("format", LOSSY)
def test_saving_again_leaves_the_picture_the_same(same, format):
    original = saved(PHOTO, format, 92)
    assert same(original, saved(loaded(original), format, 80))


def test_turning_the_pixels_as_the_tag_said_leaves_the_picture_the_same(same):
    (tags := Image.Exif())[274] = 6
    original = encoded(PHOTO, exif=tags, quality=92)
    assert same(original, encoded(ImageOps.exif_transpose(loaded(original)), quality=85))


def test_a_ruinous_quality_is_no_ordinary_save(same):
    original = encoded(PHOTO)
    assert not same(original, encoded(loaded(original), quality=10))


@pytest.mark.parametrize("format", [*LOSSY, "PNG"])
def test_an_edit_is_another_picture(same, format):
    original = saved(PHOTO, format, 92)
    edited = {name: saved(edit(loaded(original)), format, 90) for name, edit in EDITS.items()}
    assert [name for name, data in edited.items() if same(original, data)] == []


@pytest.mark.parametrize("format", [*LOSSY, "PNG"])
def test_receipts_that_differ_in_one_faint_digit_are_two(same, format):
    def receipt(total):
        paper = Image.new("RGB", (300, 400), "white")
        ImageDraw.Draw(paper).text((9, 9), "Bread and butter 2.50\n" * 20 + total, "#999")
        return saved(paper, format, 80)

    assert not same(receipt("13.50"), receipt("18.50"))


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "MPO", "HEIF"])
def test_a_file_that_lost_a_frame_is_another(same, format):
    both = encoded(SOURCE, format, save_all=True, append_images=[FRAME])
    assert not same(both, encoded(SOURCE, format))


def test_a_picture_that_lost_its_depth_is_another(same):
    deep = np.asarray(SOURCE)[..., ::-1] * np.uint16(256) + 77
    assert not same(cv2.imencode(".png", deep)[1].tobytes(), encoded(SOURCE, "PNG"))


@pytest.mark.parametrize("form", ["jpeg", "heic"])
def test_a_motion_photo_that_lost_its_video_is_another(same, form):
    video = box(b"ftyp", b"mp42") + box(b"mdat", b"x" * 900) + box(b"moov")
    still = FORMS[form]()
    assert not same(still + (video if form == "jpeg" else box(b"mpvd", video)), still)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_video_is_the_same_retitled_but_not_trimmed_or_muted(tmp_path, name):
    original = filmed(tmp_path / name, "-f", "lavfi", "-i", "sine=d=2", "-g", "10")
    for changes in (["-ss", "0.9", "-i", original], ["-i", original, "-an"]):
        assert not same_picture(original, ffmpeg(*changes, "-c", "copy", tmp_path / f"b{name}"))
    (retitled := tmp_path / f"c{name}").write_bytes(
        Path(original).read_bytes().replace(b"Lavf", b"Mine")
    )
    assert same_picture(original, str(retitled))


def test_what_cannot_be_read_is_never_the_same(same, tmp_path):
    whole = encoded(PHOTO)
    assert same(whole, whole)
    assert not any([same(whole, whole[:-900]), same(whole, b"text"), same(b"", b"")])
    assert not same_picture(str(tmp_path / "gone"), str(tmp_path))
