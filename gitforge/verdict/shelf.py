"""A cache in this clone's own folder. It holds the newest few values, and losing one only costs time."""

import contextlib
import hashlib
import os
import pickle
from pathlib import Path
from typing import Generic, TypeVar

from gitforge.git import Git
from gitforge.text import MIB

MOST_KEPT = 30
MOST_BYTES = 16 * MIB

Value = TypeVar("Value")


class Shelf(Generic[Value]):
    """The place of one value."""

    def __init__(self, git: Git, kind: type[Value], key: object) -> None:
        self._kind = kind
        self._folder = Path(git.local_path("cache", kind.__name__.lower()))
        installed_at = os.stat(__file__).st_mtime_ns  # another version may judge differently
        self._file = self._folder / hashlib.sha256(ascii((installed_at, key)).encode()).hexdigest()

    def take(self) -> Value | None:
        try:
            value = pickle.loads(self._file.read_bytes())
        except Exception:  # a damaged pickle may raise anything
            return None
        return value if isinstance(value, self._kind) else None

    def put(self, value: Value) -> None:
        data = pickle.dumps(value)
        if len(data) > MOST_BYTES:
            return
        with contextlib.suppress(OSError):  # a read-only repository does without
            self._folder.mkdir(parents=True, exist_ok=True)
            unfinished = self._file.with_suffix(f".{os.getpid()}")
            unfinished.write_bytes(data)
            unfinished.replace(self._file)
            newest_first = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime, reverse=True)
            for old in newest_first[MOST_KEPT:]:
                old.unlink()
