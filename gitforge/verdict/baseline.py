"""Remembers what a suite said at a base. It only ever saves a run that would have found no difference."""

import contextlib
import hashlib
import json
import os
from pathlib import Path

from gitforge.git import Git
from gitforge.languages.results import Result, State
from gitforge.verdict.runs import Results

MOST_KEPT = 30


class Baseline:
    def __init__(self, git: Git, key: object) -> None:
        self._folder = Path(git.local_path("cache", "baselines"))
        self._file = self._folder / hashlib.sha256(ascii(key).encode()).hexdigest()

    def if_unchanged_in(self, after: Results) -> Results | None:
        """The machine may have changed since, so any failure or loss is judged against a fresh run."""
        try:
            rows = json.loads(self._file.read_bytes())
            results = [Result(file, name, State(state), case) for file, name, state, case in rows]
        except (OSError, ValueError, TypeError):
            return None
        if after.failed or any(after.state(result) is not result.state for result in results):
            return None
        return Results({result.id: result for result in results})

    def keep(self, before: Results) -> None:
        if before.timed_out or not before.passed:
            return
        rows = [(result.file, result.name, result.state, result.case) for result in before.by_id.values()]
        with contextlib.suppress(OSError):  # a read-only repository does without
            self._folder.mkdir(parents=True, exist_ok=True)
            unfinished = self._file.with_suffix(f".{os.getpid()}")
            unfinished.write_text(json.dumps(rows), encoding="ascii")
            unfinished.replace(self._file)
            newest_first = sorted(self._folder.iterdir(), key=lambda file: file.stat().st_mtime, reverse=True)
            for old in newest_first[MOST_KEPT:]:
                old.unlink()
