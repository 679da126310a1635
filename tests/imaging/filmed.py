"""Videos and metadata, made for the tests by ffmpeg and exiftool."""

import shutil
import subprocess

import pytest

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    subprocess.run(command, check=True, timeout=60)
    return str(arguments[-1])


def filmed(path, *options, source="testsrc2=s=176x144:r=25:d=2"):
    return ffmpeg("-f", "lavfi", "-i", source, *options, path)


def exiftool(*arguments):
    command = ["exiftool", "-q", "-m", "-overwrite_original", *map(str, arguments)]
    subprocess.run(command, check=True, timeout=60)
