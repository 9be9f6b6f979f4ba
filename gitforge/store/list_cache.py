"""The rows of `list`, each remembered under the commits that it was computed from."""

import contextlib
import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitforge.git import Git
from gitforge.model.names import MERGED

_FILE = "list-2.json"
_STAMPS = ""  # the one key of the file that is no scope's name

Key = list[str | None]
"""The commits and branch names that a row depends on."""


class Row(NamedTuple):
    scope: str
    stage: str
    run: str | None
    title: str
    closed: bool
    claims: list[str]
    problem: str | None = None

    @property
    def is_merged(self) -> bool:
        return self.stage == MERGED


class Stamps(NamedTuple):
    """The scopes that commits name, as far as the history of HEAD and the trunks has been read."""

    tips: list[str]
    scopes: list[str]


NO_STAMPS = Stamps([], [])


class ListCache:
    """A file that is missing or damaged is an empty cache."""

    def __init__(self, git: Git) -> None:
        self._path = git.local_path("cache", _FILE)
        self._keys: dict[str, Key] = {}
        self._rows: dict[str, Row | None] = {}  # None for a branch that is no scope
        self.stamps = NO_STAMPS
        self._is_changed = False
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            self._load()

    def _load(self) -> None:
        with open(self._path, "rb") as file:
            stored = dict(json.load(file))
        self.stamps = Stamps(**stored.pop(_STAMPS))
        for name, entry in stored.items():
            self._rows[name] = Row(*entry["row"]) if entry["row"] else None
            self._keys[name] = entry["key"]

    def is_fresh(self, name: str, key: Key) -> bool:
        return self._keys.get(name) == key

    def row(self, name: str) -> Row | None:
        return self._rows.get(name)

    def put(self, name: str, key: Key, row: Row | None) -> None:
        self._keys[name] = key
        self._rows[name] = row
        self._is_changed = True

    def put_stamps(self, stamps: Stamps) -> None:
        if stamps != self.stamps:
            self.stamps = stamps
            self._is_changed = True

    def save(self, names: Iterable[str]) -> None:
        """Keeps the rows of these scopes, and forgets the rest."""
        if not self._is_changed:
            return
        stored: dict[str, Any] = {
            name: {"key": self._keys[name], "row": self._rows[name]} for name in names if name in self._keys
        }
        stored[_STAMPS] = self.stamps._asdict()
        scratch = f"{self._path}.{os.getpid()}"
        with contextlib.suppress(OSError):  # a read-only repository can still be listed
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(scratch, "w", encoding="ascii") as file:
                file.write(json.dumps(stored))
            os.replace(scratch, self._path)
