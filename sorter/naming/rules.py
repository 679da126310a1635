"""The table of names that cameras, editors and exporters give to the files of one shot."""

import re
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """In the order in which they are preferred as the one to judge."""

    JPEG = 1
    HEIF = 2
    PICTURE = 3
    RAW = 4
    VIDEO = 5
    SIDECAR = 6


MOTION_VIDEOS = ("mov", "mp4", "mp", "mp~2", "mp~3")
"""The videos that may be part of a photo. Takeout splits a Pixel's into a.MP.jpg and a.MP."""
VIDEO_SIDECARS = ("lrv", "lrf", "srt")
"""GoPro's and DJI's small copies, and subtitles or a flight log. They follow only a video."""

_EXTENSIONS = {
    Kind.JPEG: "jpg jpeg jpe jfif mpo",
    Kind.HEIF: "heic heif hif",
    Kind.PICTURE: "png apng webp tif tiff bmp gif avif jxl",
    Kind.RAW: "3fr ari arq arw bay bmq cap cr2 cr3 crw cs1 dc2 dcr dcs dng drf erf fff gpr ia iiq"
    " k25 kc2 kdc mdc mef mfw mos mrw nef nrw orf ori pef ptx pxn qtk raf raw rdc rw2 rwl sr2 srf"
    " srw sti x3f",
    # Not ts or mod, which are more often source code, nor vob, which is one part of a DVD.
    Kind.VIDEO: " ".join(MOTION_VIDEOS) + " m4v qt 3gp 3g2 avi mkv webm mts m2ts m2t mpg mpeg wmv"
    " asf flv",
    # Most editors; Apple; Takeout; RawTherapee; ART; DxO; ON1; Adobe's masks; Nikon NX Studio;
    # Canon DPP, twice; a camera's thumbnail; a voice memo.
    Kind.SIDECAR: "xmp aae json pp3 arp dop on1 acr nksc dr4 vrd thm wav "
    + " ".join(VIDEO_SIDECARS),
}
KINDS = {name: kind for kind, names in _EXTENSIONS.items() for name in names.split()}

UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
MOTION_HALF = rf"(?:\.mp(?:~\d)?|(?:\.mp|_hevc|^{UUID}_3|^mvimg_.*)(?:\(\d+\))?\.\w+)\Z"
"""The names that Google, icloudpd and Apple Photos give only to the video of a moving photo."""

RECORDINGS = ("thm", "wav", *VIDEO_SIDECARS)
"""The sidecars that a camera records once. The others are rewritten at every edit."""

TAKEOUT_JSON_LENGTH = 46
"""Takeout cuts a JSON's name to this many characters before `.json`, wherever that falls."""
TAKEOUT_JSON_WORDS = ".supplemental-metadata"
"""Stands between the photo's name and `.json` in newer exports."""

# Takeout's word for an edit follows the account's language.
_EDITED = [
    *("edited", "bearbeitet", "modifié", "modificato", "editado", "ha editado", "editat"),
    *("bewerkt", "edytowane", "redigerad", "redigert", "redigeret", "muokattu", "upraveno"),
    *("szerkesztett", "düzenlendi", "diedit", "изменено", "отредактировано", "đã chỉnh sửa"),
    *("編集済み", "已编辑", "已修改", "編輯", "편집됨", "수정됨", "संपादित", "แก้ไขแล้ว"),
]


def _edited(shortest: int) -> str:
    """A pattern for those words, whole or cut to no fewer than `shortest` letters."""
    cut = {word[:length] for word in _EDITED for length in range(shortest, len(word))}
    return "|".join(map(re.escape, sorted(cut | set(_EDITED))))


class Mark(NamedTuple):
    """An ending that a file adds to its shot's name, before the extension."""

    pattern: str
    """Its group is the mark. Letter case does not count."""
    is_variant: bool
    """Whether a picture with this mark is a second rendering, which follows the original."""


MARKS = (
    # Takeout, Lightroom and osxphotos: a-bearbeitet.jpg, a-Edit-2.tif, a_edited.jpg.
    Mark(f"(-(?:{_edited(5)}|edit(?:-\\d+)?)|_edited)", True),
    # Takeout, where the whole name met its limit of 51 characters: a…a-be.jpg.
    Mark(f"(-(?:{_edited(0)}))(?:(?<=^.{{46}})|(?<=^.{{47}}))", True),
    # Pixel: PXL_1.MP.jpg, PXL_1.RAW-01.COVER.jpg, PXL_1.RAW-02.ORIGINAL.dng.
    Mark(r"(\.mp(?:~\d)?)", False),
    Mark(r"(\.[a-z_]+-01(?:\.mp)?\.cover)", False),
    Mark(r"((?:\.[a-z_]+-0[2-9])?\.original)", True),
    # icloudpd: IMG_2_HEVC.MOV.
    Mark("(_hevc)", True),
    # The originals in an Apple Photos library: UUID_3.mov, UUID_4.cr2, UUID_5.aae.
    Mark(f"^{UUID}(_[345])", True),
    # sorter, when a photo has two different companions of one name: a.kept-2.xmp.
    Mark(r"(\.kept-\d+)", True),
)

EXPORT_MARK = ".out"
"""RawTherapee's a.jpg.out.pp3 holds the settings with which a.jpg was exported."""
APPLE_EDIT = r"(?<=^img_)[eo](?=\d)"
"""The one mark that is no ending: IMG_E1.JPG and IMG_O1.AAE belong with IMG_1.HEIC."""
GOPRO = r"g[hxl](\d{6})\.(?:mp4|lrv)"
"""GoPro's small copy of GH010001.MP4 or GX010001.MP4 is GL010001.LRV."""

COUNTER = r"\(\d+\)"
"""Tells shots of one name apart. It stands last: a(1).jpg, a-edited(1).jpg, a.jpg(1).json."""
VERSION = r"_\d\d"
"""darktable's a_01.DNG.xmp is a second edit of a.DNG, unless there is an a_01.DNG."""
