"""Paths in a commit: their parts, and looking one up by what a person typed."""

from collections.abc import Collection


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

    def resolve(self, word: str, folder: str = "") -> list[str]:
        """The files or folders that a word may mean; one if it is clear."""
        word = word.rstrip("/")
        if "/" not in word and "." not in word:
            return self._well_known(word, folder)
        for exact in (f"{folder}/{word}", word):
            if exact in self.files or exact in self.folders:
                return [exact]
        # A traceback's path is longer than ours; what a person types is shorter.
        parts, low = word.lower().split("/"), f"/{word.lower()}"
        found = [path for path in self.named(parts[-1]) if f"/{path.lower()}".endswith(low)]
        if not found and (word.startswith(("/", "~")) or ":/" in word or "site-packages" in word):
            tail = "/" + "/".join(parts[-2:])
            ending = [path for path in self.named(parts[-1]) if f"/{path.lower()}".endswith(tail)]
            found = sorted((p for p in ending if low.endswith(f"/{p.lower()}")), key=len)[-1:] or ending
        return [path for path in found if folder and path.startswith(f"{folder}/")] or found

    def _well_known(self, word: str, folder: str) -> list[str]:
        """README, CHANGELOG, Makefile: the nearest one at or above the folder."""
        if not (word.isupper() and len(word) > 4) and not word.endswith("file"):
            return []
        found = [path for end in ("", ".md", ".rst", ".txt") for path in self.named(word + end) if path in self.files]
        near = [path for path in found if f"{folder}/".startswith(path[: -len(name_of(path))])]
        return sorted(near, key=lambda path: -path.count("/"))[:1]
