"""Paths in a commit: their parts, and looking one up by what a person typed."""

import posixpath
from collections.abc import Collection

from gitforge.model import bounds


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    return name_of(path).lstrip(".").partition(".")[0]


class Paths:
    """Looks a mention up among a commit's files and folders."""

    def __init__(self, paths: Collection[str]) -> None:
        self.files = paths
        self.folders: set[str] = set()
        for folder in set(map(folder_of, paths)):
            while folder and folder not in self.folders:
                self.folders.add(folder)
                folder = folder_of(folder)
        self._by_name: dict[str, list[str]] = {}
        for path in (*paths, *sorted(self.folders)):
            self._by_name.setdefault(name_of(path).lower(), []).append(path)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name.lower(), [])

    def pattern(self, path: str) -> str:
        """The pattern for exactly this file, or for all that is in this folder."""
        escaped = bounds.escape(path)
        return f"{escaped}/**" if path in self.folders else escaped

    def resolve(self, word: str, folder: str = "") -> list[str]:
        """The files or folders that a word, typed in `folder`, may mean; one if it is clear."""
        if "/" not in word and "." not in word:
            return self._well_known(word, folder)
        word = word.rstrip("/")
        for exact in (f"{folder}/{word}", word):
            if exact in self.files or exact in self.folders:
                return [exact]
        # What a person types is shorter than our path; a traceback's is longer.
        candidates = self._ending_in(word)
        if not candidates and _is_outside(word):
            candidates = self._installed_as(word)
        nearby = [path for path in candidates if folder and path.startswith(f"{folder}/")]
        return nearby or candidates

    def _ending_in(self, tail: str) -> list[str]:
        return [path for path in self.named(name_of(tail)) if _ends_in(path, tail)]

    def _installed_as(self, outside: str) -> list[str]:
        """Our longest path that this one ends in; else all that share its last folder and its name."""
        candidates = self._ending_in("/".join(outside.split("/")[-2:]))
        contained = [path for path in candidates if _ends_in(outside, path)]
        return sorted(contained, key=len)[-1:] or candidates

    def _well_known(self, word: str, folder: str) -> list[str]:
        """README, CHANGELOG, Makefile: the nearest one at or above the folder."""
        in_capitals = word.isupper() and len(word) > 4
        if not (in_capitals or word.endswith("file")):
            return []
        candidates = []
        for extension in ("", ".md", ".rst", ".txt"):
            candidates += self.named(word + extension)
        above = [path for path in candidates if path in self.files and is_at_or_above(path, folder)]
        deepest_first = sorted(above, key=lambda path: -path.count("/"))
        return deepest_first[:1]


def _ends_in(path: str, tail: str) -> bool:
    """By whole names, in any letter case."""
    return f"/{path.lower()}".endswith(f"/{tail.lower()}")


def _is_outside(path: str) -> bool:
    return path.startswith(("/", "~")) or ":/" in path or "site-packages" in path


def is_at_or_above(file: str, folder: str) -> bool:
    return f"{folder}/".startswith(file.removesuffix(name_of(file)))


def from_root(given: str, folder: str, top: str | None) -> str:
    """A path as it was typed in a folder of the work tree. The root itself is empty."""
    is_absolute = top is not None and posixpath.isabs(given)
    path = posixpath.relpath(given, top) if is_absolute else posixpath.normpath(posixpath.join(folder, given))
    return "" if path == "." else path
