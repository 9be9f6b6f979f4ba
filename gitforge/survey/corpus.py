"""The searchable files of one commit."""

import math
import sqlite3
from functools import cached_property

from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.languages.file_kinds import Kind
from gitforge.model import bounds
from gitforge.model.facts import Place
from gitforge.model.paths import Paths
from gitforge.survey import symbols
from gitforge.survey.index import Index, Postings, is_text
from gitforge.text import Progress


class Corpus:
    def __init__(self, git: Git, commit: str, progress: Progress) -> None:
        self._git, self._commit, self._progress = git, commit, progress
        self._blobs: dict[str, bytes] = {}
        self._postings: dict[str, Postings] = {}
        self._definitions: dict[str, list[Place]] = {}
        self.entries = git.files(commit) if commit else {}

    @cached_property
    def paths(self) -> Paths:
        # An artifact is UTF-8 with a path on one line, so it cannot cite the others.
        return Paths({path: None for path in self.entries if path.isprintable()})

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """The regular files that people write."""
        files = {path: file_kinds.kind(path) for path in self.paths.files if self.entries[path].mode[:3] == "100"}
        marked = {path for pattern in self._marked() for path in bounds.matching(pattern, files)}
        return {path: kind for path, kind in files.items() if kind != "skip" and path not in marked}

    def _marked(self) -> list[str]:
        """What .gitattributes calls generated or vendored."""
        rows = (line.split() for line in self.blob(".gitattributes").decode(errors="replace").splitlines())
        marks = {f"linguist-{what}{end}" for what in ("generated", "vendored") for end in ("", "=true")}
        return [anchored(row[0]) for row in rows if not marks.isdisjoint(row[1:])]

    @cached_property
    def index(self) -> Index:
        oids = dict.fromkeys(self.entries[path].oid for path in self.kinds)
        return Index(self._git, oids, self._commit, self._progress)

    @cached_property
    def ids(self) -> dict[str, int]:
        """The index's id of each text file."""
        known = self.index.ids
        return {path: known[oid] for path in self.kinds if (oid := self.entries[path].oid) in known}

    @cached_property
    def paths_of(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for path, row in self.ids.items():
            found.setdefault(row, []).append(path)
        return found

    def blob(self, path: str) -> bytes:
        """A committed text file, else nothing."""
        if path not in self._blobs:
            entry = self.entries.get(path)
            found = self._git.read(entry.oid) if entry and entry.mode[:3] == "100" else None
            self._blobs[path] = found.data if found and is_text(found.data) else b""
        return self._blobs[path]

    def definitions(self, path: str) -> list[Place]:
        if path not in self._definitions:
            kind = self.kinds.get(path)
            is_code = kind in ("source", "test")
            self._definitions[path] = symbols.definitions(path, self.blob(path), kind == "test") if is_code else []
        return self._definitions[path]

    def definition_at(self, path: str, line: int) -> Place | None:
        return next((place for place in reversed(self.definitions(path)) if place.line <= line), None)

    def load(self, terms: list[str]) -> None:
        """Reads these terms' postings, and mends a damaged index. Ids are valid only from here on."""
        try:
            self._postings |= {t: self.index.postings(t) for t in terms if t not in self._postings}
        except (sqlite3.DatabaseError, IndexError):
            self.index.rebuild()
            for derived in ("ids", "paths_of"):
                self.__dict__.pop(derived, None)
            self._postings = {term: self.index.postings(term) for term in terms}

    def postings(self, term: str) -> Postings:
        self.load([term])
        return self._postings[term]

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency."""
        having = sum(map(len, self.postings(term).by_count.values()))
        return math.log(1 + (len(self.index.lengths) - having + 0.5) / (having + 0.5))

    def having(self, rows: list[int], kind: Kind) -> list[str]:
        return sorted(path for row in rows for path in self.paths_of[row] if self.kinds[path] == kind)


def anchored(pattern: str) -> str:
    """A pattern of .gitattributes or CODEOWNERS, as one of ours."""
    return pattern.strip("/") if "/" in pattern.rstrip("/") else f"**/{pattern.rstrip('/')}"
