"""How a file's first bytes tell its format."""

from sorter.imaging import chunks, tiff

JXL = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
RAF, X3F, MRW = b"FUJIFILM", b"FOVb", b"\0MRM"
_OTHER_RAWS = (
    b"IIII",  # Phase One
    b"MMMM",
    b"ARRI",
    b"NOKIARAW",
    b"PWAD",  # Sinar
    b"qktk",  # Apple QuickTake
    b"qktn",
    b"DSC-Image",  # Rollei
)


def is_webp(data: bytes) -> bool:
    return data.startswith(chunks.RIFF_START) and data.startswith(b"WEBP", 8)


def is_wav(data: bytes) -> bool:
    return data.startswith(chunks.RIFF_START) and data.startswith(b"WAVE", 8)


def is_boxed_jxl(data: bytes) -> bool:
    """A bare JPEG XL has no place for metadata."""
    return data.startswith(b"JXL ", 4)


def has_brands(data: bytes) -> bool:
    """Whether it opens with a list of its formats, as HEIF, AVIF, CR3 and MP4 do."""
    return data.startswith(b"ftyp", 4)


def is_avif(data: bytes) -> bool:
    return has_brands(data) and b"avi" in data[8 : int.from_bytes(data[:4])]


def is_cr2(data: bytes) -> bool:
    return data.startswith(tiff.STARTS) and data.startswith(b"CR", 8)


def is_cr3(data: bytes) -> bool:
    return data.startswith(b"ftypcrx ", 4)


def is_crw(data: bytes) -> bool:
    return data.startswith(b"HEAPCCDR", 6)


def is_raw(data: bytes) -> bool:
    """Whether it can only be a camera RAW. Many more begin as a TIFF, and some have no header."""
    starts = (RAF, X3F, MRW, *tiff.ORF_RW2_STARTS, *_OTHER_RAWS)
    return data.startswith(starts) or is_cr3(data) or is_crw(data)
