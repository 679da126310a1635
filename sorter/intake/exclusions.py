"""Which folders and files in incoming are left alone, and why."""

import contextlib
import itertools
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from sorter.naming.names import composed

_HIDDEN = "it is hidden"
_BIN = "it holds deleted files"
_CACHE = "it is another program's cache"
_LIBRARY = "it is another program's library"
_SYSTEM = "it belongs to the system"

# Taking photos out of these does harm, or brings back what was thrown away.
_NAMES = {
    **dict.fromkeys(("#recycle", "@recycle", "$recycle.bin", "recycler"), _BIN),
    **dict.fromkeys(("recently deleted", "network trash folder"), _BIN),  # iCloud; Netatalk.
    **dict.fromkeys(("#snapshot", "@recently-snapshot", "@sharesnap"), _SYSTEM),
    **dict.fromkeys(("lost+found", "system volume information", "__macosx"), _SYSTEM),
    **dict.fromkeys(("@eadir", "@tmp", "@__thumb", "@transcode"), _CACHE),  # Synology; QNAP.
    **dict.fromkeys(("captureone", "ipod photo cache"), _CACHE),
    **dict.fromkeys(("iphoto library", "photo booth library", "luminar catalog"), _LIBRARY),
    **dict.fromkeys(("luminar ai catalog", "luminar neo catalog"), _LIBRARY),
}
_ENDINGS = {
    **dict.fromkeys(("lrdata", "lrcat-data"), _CACHE),
    **dict.fromkeys(("photoslibrary", "photolibrary", "migratedphotolibrary"), _LIBRARY),
    **dict.fromkeys(("aplibrary", "migratedaplibrary", "imovielibrary", "fcpbundle"), _LIBRARY),
    **dict.fromkeys(("lrlibrary", "cocatalog", "luminar", "luminarai", "luminarneo"), _LIBRARY),
}
_MARKERS = (".nomedia", "CACHEDIR.TAG")

# Takeout names its bin in the account's language. Elsewhere these may be anybody's albums.
_TAKEOUT_BINS = {
    *("trash", "bin", "papierkorb", "corbeille", "papelera", "paperera", "cestino", "lixeira"),
    *("lixo", "reciclagem", "prullenbak", "kosz", "koš", "kôš", "kuka", "coș de gunoi"),
    *("papperskorg", "papperskorgen", "papirkurv", "papirkurven", "roskakori", "çöp kutusu"),
    *("корзина", "кошик", "кошче", "κάδος", "sampah", "thùng rác", "ถังขยะ", "ट्रैश"),
    *("ゴミ箱", "ごみ箱", "回收站", "垃圾桶", "휴지통", "المهملات", "אשפה"),
}
_EXPORT = re.compile(
    r"/(google\W?(photo|foto|фото|kuvat|フォト|相|포토)\w*"  # Google Photos, Google Fotos
    r"|(photos|fotos?|zdjęcia|ảnh)\sgoogle"
    r"|takeout[^/]*(/[^/]*google[^/]*)?)\Z"  # In any other language.
)
_TRASHED = re.compile(rb'"trashed"\s*:\s*true')
_JSONS_ASKED, _JSON_BYTES = 3, 16 << 10


class _Rule(NamedTuple):
    text: str
    regex: re.Pattern[str]
    excludes: bool

    @property
    def names_nothing(self) -> bool:
        """`!*/` is how one gets to `!*.jpg`, and no wish to have every cache sorted."""
        return not self.text.rstrip("/ ").rpartition("/")[2].strip("!*")


def _folded(text: str) -> str:
    return composed(text.lower())


def why_name(name: str) -> str:
    """Why any folder of this name is skipped, whatever it holds. Empty if it is not."""
    if name.startswith("."):
        return _HIDDEN
    name = _folded(name)
    _, dot, ending = name.rpartition(".")
    return _NAMES.get(name) or _ENDINGS.get(dot and ending, "")


class Exclusions:
    """The defaults, and the config's gitignore patterns. Raises ValueError for a bad pattern.

    Each answer is a clause for the user, or empty. The folders above are taken to be checked.
    """

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        rules = [rule for text in patterns if (rule := _rule(text))]
        self._rules = rules[::-1]  # The last that matches decides.

    def why_folder(self, root: str, folder: str) -> str:
        name = os.path.basename(folder)
        if name.startswith("."):
            return _HIDDEN
        rule = self._deciding(root, folder, "/")
        if rule and (rule.excludes or not rule.names_nothing):
            return _why(rule)
        return why_name(name) or _why_takeout(folder) or _why_marked(folder)

    def why_file(self, root: str, path: str) -> str:
        rule = self._deciding(root, path, "")
        return _why(rule) if rule else ""

    def _deciding(self, root: str, path: str, ending: str) -> _Rule | None:
        if not self._rules:
            return None
        relative = _folded(path[len(root) :].lstrip("/")) + ending
        for rule in self._rules:
            if rule.regex.search(relative):
                return rule
        return None


def _rule(text: str) -> _Rule | None:
    """None for a comment or a blank."""
    from pathspec import GitIgnoreSpec

    # pathspec's `a/**` takes in the folder a itself, which git's does not.
    spelt_out = re.sub(r"/\*\*(/?) *\Z", r"/**/*\1", _folded(text))
    try:
        patterns = GitIgnoreSpec.from_lines([spelt_out]).patterns
    except (ValueError, re.error) as error:
        cause = error.__cause__ or error
        raise ValueError(f"`{text}` is not a gitignore pattern: {cause}") from None
    for pattern in patterns:
        if pattern.regex and pattern.include is not None:
            # pathspec also matches all that is below a folder, so `!a/` would let in a/@eaDir.
            itself = pattern.regex.pattern.replace("/).*", "/)")
            return _Rule(text, re.compile(rf"(?:{itself})\Z", re.DOTALL), pattern.include)
    return None


def _why(rule: _Rule) -> str:
    return f"it matches `{rule.text}` in `exclude`" if rule.excludes else ""


def _why_takeout(folder: str) -> str:
    parent, name = os.path.split(folder)
    if _folded(name) not in _TAKEOUT_BINS:
        return ""
    is_in_export = _EXPORT.search(_folded(parent))
    return "it is Google Takeout's bin" if is_in_export or _says_trashed(folder) else ""


def _says_trashed(folder: str) -> bool:
    """An export's folders may have been renamed, but its JSON files still tell."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        jsons = (it for it in entries if it.name.endswith(".json") and it.is_file())
        for entry in itertools.islice(jsons, _JSONS_ASKED):
            with open(entry, "rb") as file:
                if _TRASHED.search(file.read(_JSON_BYTES)):
                    return True
    return False


def _why_marked(folder: str) -> str:
    for marker in _MARKERS:
        if os.access(f"{folder}/{marker}", os.F_OK):
            return f"it holds a {marker} file"
    return ""
