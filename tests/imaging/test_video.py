import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from imaging.drawn import SOURCE, distance
from imaging.filmed import ffmpeg, filmed, needs_ffmpeg
from PIL import Image

from sorter.imaging import UnreadableError, check_undecoded, disk, open_photo

pytestmark = needs_ffmpeg
H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p")
HEVC = ("-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none")
KEYED = (*H264, "-g", "10")
HDR = ("-color_primaries", "bt2020", "-color_trc", "arib-std-b67", "-colorspace", "bt2020nc")
FORMS = {
    "a.mp4": KEYED,
    "hevc.mov": (*HEVC, "-g", "10"),
    "open-gop.mp4": (*H264, "-bf", "2", "-x264-params", "open-gop=1:keyint=10"),
    "fragments.mp4": (*KEYED, "-movflags", "frag_keyframe+empty_moov"),
    "a.mkv": KEYED,
    "a.webm": ("-deadline", "realtime", "-g", "10"),
    "a.m2ts": KEYED,
    "mjpeg.avi": ("-c:v", "mjpeg"),
    "a.3gp": ("-s", "176x144"),
    "mpeg4.m4v": ("-c:v", "mpeg4"),
    "a.mpg": (),
    "a.wmv": (),
}


def showing(path, *options):
    SOURCE.save(still := path.with_name("still.bmp"))
    return ffmpeg("-loop", "1", "-t", "2", "-i", still, *options, path)


def frames(path):
    with open_photo(str(path)) as video:
        return [frame.picture(168) for frame in video.frames()]


@pytest.mark.parametrize("name", FORMS)
def test_every_container_gives_three_frames_in_silence(tmp_path, capfd, name):
    found = frames(showing(tmp_path / name, *FORMS[name]))
    assert len(found) == 3 and all(distance(frame, SOURCE) < 6 for frame in found)
    assert capfd.readouterr() == ("", "")


def test_a_video_is_turned_as_a_player_turns_it(tmp_path):
    data = Path(showing(tmp_path / "a.mp4", *KEYED)).read_bytes()
    matrix = data.index(b"tkhd") + 44
    quarter_turn = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (path := tmp_path / "b.mp4").write_bytes(data[:matrix] + quarter_turn + data[matrix + 20 :])
    played = Image.open(ffmpeg("-i", path, "-frames:v", "1", tmp_path / "b.png"))
    with open_photo(str(path)) as video:
        assert video.picture(168).shape == (320, 240, 3)
        assert distance(video.picture(168), played) < 6


def test_hdr_keeps_its_colours_without_opencvs_slow_table(tmp_path):
    convert = "zscale=pin=709:tin=709:min=709:p=2020:t=709:m=2020_ncl"
    filters = f"scale=out_color_matrix=bt709,format=yuv420p,{convert},format=yuv420p10le"
    path = showing(tmp_path / "a.mov", "-vf", filters, *HEVC, "-g", "10", *HDR)
    start = os.times().user
    assert distance(frames(path)[0], SOURCE) < 12
    assert os.times().user - start < 0.5


def test_the_black_start_of_a_video_is_passed_over(tmp_path):
    path = showing(tmp_path / "a.mp4", "-vf", "fade=in:28:1", *H264)
    assert all(distance(frame, SOURCE) < 6 for frame in frames(path))
    assert frames(filmed(tmp_path / "b.mp4", source="color=black:d=1"))[0].max() < 5


def test_little_is_read_of_a_video_however_large(tmp_path, monkeypatch):
    short = filmed(tmp_path / "a.mp4", *KEYED, source="testsrc2=s=640x360:d=1")
    path = ffmpeg("-stream_loop", "150", "-i", short, "-c", "copy", tmp_path / "long.mp4")
    media_bytes = os.path.getsize(path)
    with open(path, "ab") as file:
        file.write(b"\0\0\0\1free" + (40 << 30).to_bytes(8))
        file.truncate(media_bytes + (40 << 30))
    sizes, pread = [], os.pread
    monkeypatch.setattr(disk.os, "pread", lambda *args: sizes.append(args[1]) or pread(*args))
    assert len(frames(path)) == 3 and sum(sizes) < media_bytes / 10


@pytest.mark.parametrize(
    "name", ["\udce9.mp4", "a%03d.mp4", "concat:b.mp4|c.mp4", "file:b.mp4", "-.mp4"], ids=ascii
)
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    os.rename(showing(tmp_path / "a.mp4", *KEYED), tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert distance(frames(name)[0], SOURCE) < 6


@pytest.mark.parametrize("name", ["a.mp4", "faststart.mov", "a.mkv", "a.avi", "a.wmv"])
def test_a_cut_video_is_incomplete(tmp_path, name):
    options = ("-movflags", "faststart") if name.endswith("mov") else ()
    path = filmed(tmp_path / name, *options)
    assert not check_undecoded(path)
    os.truncate(path, os.path.getsize(path) * 2 // 3)
    for read in (frames, check_undecoded):
        with pytest.raises(UnreadableError, match="incomplete"):
            read(path)


def test_a_video_with_unwritten_space_is_incomplete(tmp_path):
    size = os.path.getsize(path := filmed(tmp_path / "a.mp4", "-movflags", "faststart"))
    os.truncate(path, size // 2)
    os.truncate(path, size)
    with pytest.raises(UnreadableError, match="incomplete"):
        frames(path)


@pytest.mark.parametrize(("name", "options"), [("a.mts", ()), ("a.mkv", ("-live", "1"))])
def test_a_stream_that_states_no_length_may_be_unfinished(tmp_path, name, options):
    with open_photo(filmed(tmp_path / name, *options)) as video:
        assert video.maybe_unfinished and video.frames()


def test_sound_alone_and_an_unknown_codec_each_say_so(tmp_path, capfd):
    with pytest.raises(UnreadableError, match="only sound"):
        frames(filmed(tmp_path / "a.mp4", source="sine=d=1"))
    path = Path(filmed(tmp_path / "a.avi"))
    path.write_bytes(path.read_bytes().replace(b"FMP4", b"ABCD"))
    with pytest.raises(UnreadableError, match="lacks its codec"):
        frames(path)
    assert capfd.readouterr() == ("", "")


def test_a_failed_read_is_no_fault_of_the_video(tmp_path, monkeypatch):
    path = filmed(tmp_path / "a.mkv", *KEYED, source="testsrc2=s=640x360:d=2")
    with pytest.raises(OSError, match="bad sector"), open_photo(path) as video:

        def fail(*_):
            raise OSError(5, "bad sector")

        monkeypatch.setattr(disk.os, "pread", fail)
        video.frames()


READ_ALL = """
import sys
from sorter.imaging import UnreadableError, open_photo
for path in sys.argv[1:]:
    try:
        with open_photo(path) as video:
            print("read", video.frames())
    except UnreadableError as error:
        print("refused", error)
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_playlist_opens_no_other_file_or_address(tmp_path):
    other = filmed(tmp_path / "elsewhere.mov")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        url = f"http://127.0.0.1:{port}/a.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"
        texts = [
            hls.format(url),
            hls.format(other),
            "ffconcat version 1.0\nfile elsewhere.mov\n",
            f'<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"><BaseURL>{url}</BaseURL></MPD>',
            f"v=0\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 96\n",
        ]
        # FFmpeg itself would look past a false signature.
        starts = (b"", b"\0\0\1\xba\n", b"\x1a\x45\xdf\xa3\n")
        files = [start + text.encode() for text in texts for start in starts]
        in_this_file = b"\0\0\0\x0curl \0\0\0\1"
        files.append(referring(Path(other).read_bytes(), in_this_file, b"elsewhere.mov"))
        paths = [tmp_path / f"{number}.mp4" for number in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        trace = ["strace", "-f", "-o", tmp_path / "trace", "-e", "trace=%file,%network"]
        command = [*trace, sys.executable, "-c", READ_ALL, *paths]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["refused"] * len(files)
    assert "other files" in done.stdout and not done.stderr
    calls = (tmp_path / "trace").read_text()
    assert "0.mp4" in calls and "elsewhere" not in calls and "AF_INET" not in calls


def referring(movie, reference, name):
    """The movie, with its data said to be in another file. Its index must come last."""
    data, at = bytearray(movie), movie.rindex(reference)
    data[at : at + 12] = (13 + len(name)).to_bytes(4) + b"url \0\0\0\0" + name + b"\0"
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        start = movie.rindex(kind, 0, at) - 4
        size = int.from_bytes(movie[start : start + 4]) + len(name) + 1
        data[start : start + 4] = size.to_bytes(4)
    return bytes(data)
