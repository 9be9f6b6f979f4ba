"""A full-text index keyed by blob id, so that one index serves every commit.

Each blob is a set of tokens `term:tag` in a contentless FTS5 table. The tag says how often the term occurs,
or that the blob defines it, so one range of the vocabulary answers all there is to ask about a term.
"""

import bisect
import contextlib
import math
import os
import sqlite3
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from gitforge.git import Git
from gitforge.survey import symbols, words
from gitforge.text import MIB, Progress

MAX_BLOB_BYTES = MIB
SPARE_BLOBS = 5000

_FILE = "index-1.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, oid TEXT UNIQUE, length INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS tokens USING
    fts5(body, content='', detail=none, columnsize=0, tokenize="ascii tokenchars ':'");
CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5vocab(tokens, instance);
"""
_COUNTS = (1, 2, 3, 4, 6, 9, 13, 20, 32, 64, 128)
_COUNT_TAGS = [f":{chr(96 + bisect.bisect(_COUNTS, times))}" for times in range(_COUNTS[-1] + 1)]
_DEFINES, _IN_DEFINITION = "0", "1"
_BATCH = 2000


class Postings(NamedTuple):
    """The ids of the blobs that have a term."""

    by_count: dict[int, list[int]]
    defining: list[int]  # a definition with exactly this name
    in_definitions: list[int]  # a definition with it as a part of its name

    @property
    def rows(self) -> list[int]:
        return [row for rows in self.by_count.values() for row in rows]


def is_text(data: bytes) -> bool:
    """Neither binary, huge, minified nor generated."""
    head = data[:4000]
    if len(data) > MAX_BLOB_BYTES or b"\0" in head or len(data) > 2000 * (data.count(b"\n") + 2):
        return False
    opening = head[:400].lower()
    return b"@generated" not in opening and not (b"generated" in opening and b"do not edit" in opening)


def _tokens(data: bytes) -> tuple[str, int]:
    counts = words.terms(data)
    tokens = [term + _COUNT_TAGS[times if times < 128 else 128] for term, times in counts.items()]
    defined = symbols.names(data)
    tokens += [f"{words.joined([name.decode()])}:{_DEFINES}" for name in defined]
    tokens += {f"{term}:{_IN_DEFINITION}" for name in defined for term in words.split(name)}
    return " ".join(tokens), sum(counts.values())


class Index:
    """Holds at least the given blobs. `ids` and `lengths` cover those of them that are text."""

    def __init__(self, git: Git, oids: Collection[str], commit: str, progress: Progress) -> None:
        self._git, self._oids, self._commit, self._progress = git, oids, commit, progress
        self._path = git.local_path("cache", _FILE)
        self.ids: dict[str, int] = {}
        self.lengths: dict[int, int] = {}
        try:
            self._open(self._path)
        except (sqlite3.Error, OSError):
            self.rebuild()

    def rebuild(self) -> None:
        """Starts afresh: on disk if it can, else in memory. Other processes keep the file that they opened."""
        try:
            for suffix in ("-journal", ""):
                with contextlib.suppress(FileNotFoundError):
                    os.remove(self._path + suffix)
            self._open(self._path)
        except (sqlite3.Error, OSError):
            self._open(":memory:")

    def _open(self, path: str) -> None:
        if path == self._path:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        self._db = sqlite3.connect(path, timeout=120, isolation_level=None)
        self._db.executescript(f"PRAGMA synchronous=OFF; {_SCHEMA}")
        known = self._known()
        if len(known) > 3 * len(self._oids) + SPARE_BLOBS:
            raise sqlite3.DataError("the index is mostly of other commits")
        if missing := [oid for oid in self._oids if oid not in known]:
            self._add(missing)
            known = self._known()
        usable = {oid: known[oid] for oid in self._oids if oid in known and known[oid][1]}
        self.ids, self.lengths = {oid: row[0] for oid, row in usable.items()}, dict(usable.values())

    def _known(self) -> dict[str, tuple[int, int]]:
        return {oid: (row, length) for oid, row, length in self._db.execute("SELECT oid, id, length FROM blobs")}

    def _add(self, oids: list[str]) -> None:
        self._git.fetch_missing(self._commit, oids)
        blobs = self._git.read_many(oids, MAX_BLOB_BYTES + 1)
        for batch in range(math.ceil(len(oids) / _BATCH)):
            if len(oids) > 500:
                self._progress(f"indexing {batch * _BATCH:,} of {len(oids):,} files")
            self._insert([(b.oid, *(_tokens(b.data) if is_text(b.data) else ("", 0))) for b in islice(blobs, _BATCH)])

    def _insert(self, rows: Iterable[tuple[str, str, int]]) -> None:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            self._db.execute("INSERT INTO tokens (tokens, rank) VALUES ('hashsize', ?)", (32 * MIB,))
            for oid, body, length in rows:
                added = self._db.execute("INSERT OR IGNORE INTO blobs (oid, length) VALUES (?, ?)", (oid, length))
                if added.rowcount:  # else another process has just added it
                    self._db.execute("INSERT INTO tokens (rowid, body) VALUES (?, ?)", (added.lastrowid, body))

    def postings(self, term: str) -> Postings:
        """Raises `sqlite3.DatabaseError` if the index is damaged."""
        query = "SELECT term, group_concat(doc) FROM postings WHERE term >= ? AND term <= ? GROUP BY term"
        tagged = {
            token[-1]: [row for row in map(int, rows.split(",")) if row in self.lengths]
            for token, rows in self._db.execute(query, (f"{term}:0", f"{term}:z"))
        }
        defining, in_definitions = tagged.pop(_DEFINES, []), tagged.pop(_IN_DEFINITION, [])
        return Postings({_COUNTS[ord(tag) - 97]: rows for tag, rows in tagged.items()}, defining, in_definitions)
