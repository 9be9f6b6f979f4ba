"""A full-text index keyed by blob id, so that one index serves every commit.

Each blob is a set of tokens `term:tag` in a contentless FTS5 table. The tag says how often the term occurs,
or that the blob defines it, so one range of the vocabulary answers all there is to ask about a term.
Parsing is slow, so a blob's symbols are kept too.
"""

import contextlib
import json
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from gitforge.git import Git
from gitforge.languages import line_shapes
from gitforge.languages.language import Grammar
from gitforge.languages.symbols import Role, Symbol, symbols
from gitforge.survey import words
from gitforge.text import MIB, Progress

MAX_BLOB_BYTES = MIB
SPARE_BLOBS = 5000

# The number changes with what is stored for a blob, as when a grammar gets a new version.
_FILE = "index-2.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, key TEXT UNIQUE, length INTEGER);
CREATE TABLE IF NOT EXISTS symbols (key TEXT PRIMARY KEY, json TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS tokens USING
    fts5(body, content='', detail=none, columnsize=0, tokenize="ascii tokenchars ':'");
CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5vocab(tokens, instance);
"""
_BATCH = 2000
_BYTES_PER_JOB = MIB // 4

# A count is rounded down to one of these, and tagged with its letter.
_COUNT_OF_TAG = dict(zip("abcdefghijk", (1, 2, 3, 4, 6, 9, 13, 20, 32, 64, 128), strict=True))
_DEFINES = "0"
_IN_DEFINITION = "1"


class Blob(NamedTuple):
    """The same bytes define other names in another language, so they are indexed once for each grammar."""

    oid: str
    grammar: Grammar | None  # without one, the names that it defines are guessed

    @property
    def key(self) -> str:
        return f"{self.oid} {_fingerprint(self.grammar)}" if self.grammar else self.oid


@cache
def _fingerprint(grammar: Grammar) -> str:
    """What an older query found is never used."""
    return f"{zlib.crc32(repr(grammar).encode()):x}"


class Postings(NamedTuple):
    """The ids of the blobs that have a term."""

    by_count: dict[int, list[int]]
    defining: list[int]  # a definition with exactly this name
    in_definitions: list[int]  # a definition with it as a part of its name

    @property
    def rows(self) -> list[int]:
        return [row for rows in self.by_count.values() for row in rows]


class _Entry(NamedTuple):
    key: str
    tokens: str = ""
    length: int = 0  # in terms
    symbols: str = ""  # as JSON, if it was parsed


def is_text(data: bytes) -> bool:
    """Neither binary, huge, minified nor generated."""
    if len(data) > MAX_BLOB_BYTES or b"\0" in data[:4000]:
        return False
    if len(data) > 2000 * (data.count(b"\n") + 2):
        return False
    opening = data[:400].lower()
    if b"generated" in opening and b"do not edit" in opening:
        return False
    return b"@generated" not in opening


@cache
def _count_suffix(times: int) -> str:
    reached = [tag for tag, count in _COUNT_OF_TAG.items() if count <= times]
    return f":{reached[-1]}"


def _entries(contents: list[tuple[Blob, bytes]]) -> list[_Entry]:
    return [_entry(blob, data) for blob, data in contents]


def _entry(blob: Blob, data: bytes) -> _Entry:
    if not is_text(data):
        return _Entry(blob.key)
    counts = words.terms(data)
    if blob.grammar:
        parsed = symbols(blob.grammar, data)
        defined = {symbol.name for symbol in parsed if symbol.role != Role.CASE}
        stored = json.dumps(parsed)
    else:
        defined = line_shapes.names(data)
        stored = ""
    tokens = [term + _count_suffix(times) for term, times in counts.items()]
    tokens += [f"{words.exact(name)}:{_DEFINES}" for name in defined]
    tokens += {f"{term}:{_IN_DEFINITION}" for name in defined for term in words.split(name.encode())}
    return _Entry(blob.key, " ".join(tokens), sum(counts.values()), stored)


class Index:
    """Holds at least the given blobs. `ids`, by a blob's key, and `lengths`, by id, cover those that are text."""

    def __init__(self, git: Git, blobs: Collection[Blob], commit: str, progress: Progress) -> None:
        self._git = git
        self._blobs = {blob.key: blob for blob in blobs}
        self._commit = commit
        self._progress = progress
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
        if len(known) > 3 * len(self._blobs) + SPARE_BLOBS:
            raise sqlite3.DataError("the index is mostly of other commits")
        if missing := [blob for key, blob in self._blobs.items() if key not in known]:
            self._add(missing)
            known = self._known()
        self.ids = {}
        self.lengths = {}
        for key in self._blobs:
            row, length = known.get(key, (0, 0))
            if length:
                self.ids[key] = row
                self.lengths[row] = length

    def _known(self) -> dict[str, tuple[int, int]]:
        """Each blob's id and length."""
        return {key: (row, length) for key, row, length in self._db.execute("SELECT key, id, length FROM blobs")}

    def _add(self, blobs: list[Blob]) -> None:
        from gitforge.survey import workers  # a warm index needs none

        self._git.fetch_missing(self._commit, [blob.oid for blob in blobs])
        with contextlib.closing(workers.results(_entries, self._jobs(blobs))) as results:
            entries = chain.from_iterable(results)
            for done in range(0, len(blobs), _BATCH):
                if len(blobs) > 500:
                    self._progress(f"indexing {done:,} of {len(blobs):,} files")
                self._insert(list(islice(entries, _BATCH)))

    def _jobs(self, blobs: list[Blob]) -> Iterator[list[tuple[Blob, bytes]]]:
        """The blobs' contents, in shares of about one size."""
        job = []
        size = 0
        for blob, data in self._contents(blobs):
            job.append((blob, data))
            size += len(data)
            if size >= _BYTES_PER_JOB:
                yield job
                job = []
                size = 0
        if job:
            yield job

    def _contents(self, blobs: list[Blob]) -> Iterator[tuple[Blob, bytes]]:
        by_oid: dict[str, list[Blob]] = {}
        for blob in blobs:
            by_oid.setdefault(blob.oid, []).append(blob)
        for stored in self._git.read_many(by_oid, MAX_BLOB_BYTES + 1):
            for blob in by_oid[stored.oid]:
                yield blob, stored.data

    def _insert(self, entries: list[_Entry]) -> None:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            self._db.execute("INSERT INTO tokens (tokens, rank) VALUES ('hashsize', ?)", (32 * MIB,))
            for key, tokens, length, stored_symbols in entries:
                added = self._db.execute("INSERT OR IGNORE INTO blobs (key, length) VALUES (?, ?)", (key, length))
                if added.rowcount:  # else another process has just added it
                    self._db.execute("INSERT INTO tokens (rowid, body) VALUES (?, ?)", (added.lastrowid, tokens))
                if stored_symbols:
                    self._keep_symbols(key, stored_symbols)

    def _keep_symbols(self, key: str, as_json: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO symbols (key, json) VALUES (?, ?)", (key, as_json))

    def symbols(self, blob: Blob, data: bytes) -> list[Symbol]:
        """Parses the blob only if that has not been done. A damaged or read-only index costs time, and no more."""
        with contextlib.suppress(sqlite3.Error, ValueError, TypeError):
            if kept := self._db.execute("SELECT json FROM symbols WHERE key = ?", (blob.key,)).fetchone():
                return [Symbol(line, name, owner, Role(role)) for line, name, owner, role in json.loads(kept[0])]
        parsed = symbols(blob.grammar, data)
        with contextlib.suppress(sqlite3.Error):
            self._keep_symbols(blob.key, json.dumps(parsed))
        return parsed

    def postings(self, term: str) -> Postings:
        """Raises `sqlite3.DatabaseError` or `LookupError` if the index is damaged."""
        query = "SELECT term, group_concat(doc) FROM postings WHERE term >= ? AND term <= ? GROUP BY term"
        by_tag = {}
        for token, rows in self._db.execute(query, (f"{term}:0", f"{term}:z")):
            by_tag[token[-1]] = [row for row in map(int, rows.split(",")) if row in self.lengths]
        defining = by_tag.pop(_DEFINES, [])
        in_definitions = by_tag.pop(_IN_DEFINITION, [])
        by_count = {_COUNT_OF_TAG[tag]: rows for tag, rows in by_tag.items()}
        return Postings(by_count, defining, in_definitions)
