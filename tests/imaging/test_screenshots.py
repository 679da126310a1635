import io

import pytest
from PIL import Image, PngImagePlugin
from support import encoded

from sorter.imaging.screenshots import Origin, origin_of


def png(size=(64, 48), **texts):
    notes = PngImagePlugin.PngInfo()
    for key, text in texts.items():
        notes.add_text(key, text)
    return encoded(Image.new("L", size), "PNG", pnginfo=notes)


def jpeg(details=None, **options):
    exif = Image.Exif()
    exif.get_ifd(0x8769).update(details or {})
    return encoded(Image.new("L", (64, 48)), exif=exif.tobytes(), **options)


@pytest.mark.parametrize(
    ("name", "data", "origin"),
    [
        ("Screenshot_20240101-120000_Maps.jpg", jpeg(), Origin.SCREENSHOT),
        ("Screen Shot 2019-03-01 at 9.41.00.png", png(), Origin.SCREENSHOT),
        ("Capture d\u2019e\u0301cran 2020.png", png(), Origin.SCREENSHOT),
        ("IMG_1.JPG", jpeg({0x9286: b"ASCII\0\0\0Screenshot"}), Origin.SCREENSHOT),
        ("a.jpg", jpeg(xmp=b"<exif:UserComment>Screenshot</exif:UserComment>"), Origin.SCREENSHOT),
        ("a.png", png(Software="gnome-screenshot"), Origin.SCREENSHOT),
        ("a.png", png((1170, 2532)), Origin.SCREEN_SIZED),
        ("a.png", png((1920, 1080)), Origin.SCREEN_SIZED),
        ("screenshot.jpg", jpeg({0x829A: 0.01}), Origin.CAMERA),
        ("a.png", png(Title="Better than a screenshot"), Origin.UNTOLD),
        ("a.png", png()[:20], Origin.UNTOLD),
        ("a.jpg", b"", Origin.UNTOLD),
    ],
    ids=lambda it: "" if isinstance(it, bytes) else None,
)
def test_a_file_tells_its_origin_by_name_metadata_or_size(name, data, origin):
    assert origin_of(io.BytesIO(data), name) == origin
