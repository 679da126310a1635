"""Finds the names that may belong to one shot, without comparing each name with every other."""

from sorter.naming.names import Name, is_owner, parse
from sorter.naming.rules import Kind

_MAX_ALIKE = 50
"""A cut name that fits more files than this tells nothing, and would tie them all together."""


class NameIndex:
    """File names by folder and key."""

    def __init__(self) -> None:
        self._by_key: dict[str, str] = {}
        """A key's names are joined by slashes: most keys have one, and a list costs memory."""
        self._long_names: dict[str, set[str]] = {}
        self._unsure_sidecars: dict[str, set[str]] = {}
        """These two are by second key."""

    def add(self, folder: str, text: str) -> None:
        name = parse(text)
        if self._by_key.setdefault(f"{folder}/{name.key}", text) != text:
            self._store(folder, name.key, [*self._named(folder, name.key), text])
        if name.second_key:
            self._by_second_key(name).setdefault(f"{folder}/{name.second_key}", set()).add(text)

    def remove(self, folder: str, text: str) -> None:
        name = parse(text)
        self._store(folder, name.key, [it for it in self._named(folder, name.key) if it != text])
        table, key = self._by_second_key(name), f"{folder}/{name.second_key}"
        if key in table:
            table[key].discard(text)
            if not table[key]:
                del table[key]

    def relatives(self, folder: str, text: str) -> list[str]:
        """The names that may be of one shot with `text`, and itself if it is in the index."""
        name = parse(text)
        found = self._named(folder, name.key)
        if not self._unsure_sidecars and not name.second_key:
            return found
        keys, waiting = {name.key}, [text, *found]
        while waiting:
            for linked in self._linked(folder, parse(waiting.pop())):
                if (key := parse(linked).key) not in keys:
                    keys.add(key)
                    found += (more := self._named(folder, key))
                    waiting += more
        return found

    def _linked(self, folder: str, name: Name) -> list[str]:
        """Names of another key: a sidecar's possible photos, or a photo's possible sidecars."""
        if name.kind is not Kind.SIDECAR:
            return [
                sidecar
                for key in (name.key, name.second_key)
                if not self._is_too_common(folder, key)
                for sidecar in self._unsure_sidecars.get(f"{folder}/{key}", ())
                if not self._has_own_photo(folder, parse(sidecar))
            ]
        if not name.second_key or self._has_own_photo(folder, name):
            return []
        if self._is_too_common(folder, name.second_key):
            return []
        long_names = self._long_names.get(f"{folder}/{name.second_key}", ())
        return [*self._named(folder, name.second_key), *long_names]

    def _is_too_common(self, folder: str, start: str) -> bool:
        return len(self._long_names.get(f"{folder}/{start}", ())) > _MAX_ALIKE

    def _has_own_photo(self, folder: str, sidecar: Name) -> bool:
        return any(is_owner(parse(text), sidecar) for text in self._named(folder, sidecar.key))

    def _by_second_key(self, name: Name) -> dict[str, set[str]]:
        return self._unsure_sidecars if name.kind is Kind.SIDECAR else self._long_names

    def _named(self, folder: str, key: str) -> list[str]:
        found = self._by_key.get(f"{folder}/{key}", "")
        return found.split("/") if found else []

    def _store(self, folder: str, key: str, texts: list[str]) -> None:
        if texts:
            self._by_key[f"{folder}/{key}"] = "/".join(dict.fromkeys(texts))
        else:
            self._by_key.pop(f"{folder}/{key}", None)
