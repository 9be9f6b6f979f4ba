"""The searchable files of one commit."""

import math
import sqlite3
from functools import cached_property

from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.languages.file_kinds import Kind
from gitforge.languages.symbols import Role, grammar_of
from gitforge.model import bounds
from gitforge.model.facts import Place
from gitforge.model.paths import Paths
from gitforge.survey.index import Blob, Index, Postings, is_text
from gitforge.text import Progress

_NOT_WRITTEN_HERE = {"linguist-generated", "linguist-generated=true", "linguist-vendored", "linguist-vendored=true"}
_LISTED_ROLES = {
    "source": {Role.DEFINITION, Role.FUNCTION, Role.TEST},
    "test": {Role.DEFINITION, Role.FUNCTION, Role.TEST, Role.CASE},
}


class Corpus:
    def __init__(self, git: Git, commit: str, progress: Progress) -> None:
        self._git = git
        self._commit = commit
        self._progress = progress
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
        kinds = {path: file_kinds.kind(path) for path in self.paths.files if self._is_regular(path)}
        marked: set[str] = set()
        for pattern in self._marked_patterns():
            marked.update(bounds.matching(pattern, kinds))
        return {path: kind for path, kind in kinds.items() if kind != "skip" and path not in marked}

    def _is_regular(self, path: str) -> bool:
        """Neither a link nor a submodule."""
        return path in self.entries and self.entries[path].mode.startswith("100")

    def _marked_patterns(self) -> list[str]:
        """What .gitattributes calls generated or vendored."""
        lines = self.blob(".gitattributes").decode(errors="replace").splitlines()
        rows = [line.split() for line in lines]
        return [anchored(row[0]) for row in rows if _NOT_WRITTEN_HERE.intersection(row[1:])]

    @cached_property
    def _indexed(self) -> dict[str, Blob]:
        """Only source is parsed for the index. Parsing all the tests as well would double its cost."""
        blobs = {}
        for path, kind in self.kinds.items():
            grammar = grammar_of(path) if kind == "source" else None
            blobs[path] = Blob(self.entries[path].oid, grammar)
        return blobs

    @cached_property
    def index(self) -> Index:
        return Index(self._git, self._indexed.values(), self._commit, self._progress)

    @cached_property
    def ids(self) -> dict[str, int]:
        """The index's id of each text file."""
        known = self.index.ids
        return {path: known[blob.key] for path, blob in self._indexed.items() if blob.key in known}

    @cached_property
    def paths_of(self) -> dict[int, list[str]]:
        paths: dict[int, list[str]] = {}
        for path, row in self.ids.items():
            paths.setdefault(row, []).append(path)
        return paths

    def blob(self, path: str) -> bytes:
        """A committed text file, else nothing."""
        if path not in self._blobs:
            stored = self._git.read(self.entries[path].oid) if self._is_regular(path) else None
            self._blobs[path] = stored.data if stored and is_text(stored.data) else b""
        return self._blobs[path]

    def definitions(self, path: str) -> list[Place]:
        """In the file's order, less helpers nested in a function. In a test file, `it("…")` counts as one."""
        if path not in self._definitions:
            self._definitions[path] = self._read_definitions(path)
        return self._definitions[path]

    def _read_definitions(self, path: str) -> list[Place]:
        roles = _LISTED_ROLES.get(self.kinds.get(path, "skip"))
        if not roles or not self.blob(path):
            return []
        symbols = self.index.symbols(Blob(self.entries[path].oid, grammar_of(path)), self.blob(path))
        return [Place(path, symbol.line, symbol.name, owner=symbol.owner) for symbol in symbols if symbol.role in roles]

    def definition_at(self, path: str, line: int) -> Place | None:
        """The last that starts at or before the line."""
        return next((place for place in reversed(self.definitions(path)) if place.line <= line), None)

    def load(self, terms: list[str]) -> None:
        """Reads these terms' postings, and mends a damaged index. Ids are valid only from here on."""
        try:
            self._postings |= {term: self.index.postings(term) for term in terms if term not in self._postings}
        except (sqlite3.DatabaseError, LookupError):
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
        paths = [path for row in rows for path in self.paths_of[row]]
        return sorted(path for path in paths if self.kinds[path] == kind)


def anchored(pattern: str) -> str:
    """A pattern of .gitattributes or CODEOWNERS, as one of ours."""
    pattern = pattern.rstrip("/")
    if "/" in pattern:
        return pattern.lstrip("/")
    return f"**/{pattern}"
