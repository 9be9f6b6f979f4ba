"""Runs commands on versions of the code, and hears each test's result."""

import shutil
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from gitforge import secrets
from gitforge.git import Git
from gitforge.languages.known import all_reports
from gitforge.languages.results import FOLDER_VARIABLE, Finished, Result, State
from gitforge.text import Progress, one_line
from gitforge.verdict import installs
from gitforge.verdict.checkout import Checkout, Needs, SetupFailed, throwaway
from gitforge.verdict.shell import Ran
from gitforge.verdict.versions import Version


class Trial(NamedTuple):
    """One command, run once on one version."""

    command: str
    ran: Ran
    reported: dict[str, Result] | None  # by id; None if the command started no runner that we know
    seconds: float

    @property
    def passed(self) -> bool:
        """Whether any test did. With no report, the command is one opaque test."""
        if self.reported is None:
            return self.ran.code == 0
        return any(result.state is State.PASSED for result in self.reported.values())

    @property
    def failed(self) -> bool:
        """Whether any test did."""
        if self.reported is None:
            return self.ran.code != 0
        return any(result.failed for result in self.reported.values())

    @property
    def timed_out(self) -> bool:
        return self.ran.code is None

    @property
    def did_not_start(self) -> bool:
        """By the shell's codes for a command that it cannot find or run."""
        return self.ran.code in (126, 127)

    @property
    def why_not_run(self) -> str:
        """Why it says nothing about the code, whatever its exit code. Empty if it does say something."""
        if self.timed_out:
            return "timed out; forge.timeout sets the limit in seconds"
        if self.did_not_start:
            return f"its command was not found or not understood (exit {self.ran.code})"
        return "" if self.passed or self.failed else "no test ran"

    @property
    def fails_outside_tests(self) -> bool:
        """Such as by a crash, a coverage threshold, or a linter in the same script."""
        return self.ran.code != 0 and not self.failed


class Bench:
    """The checkouts for one change. Each is made only if some command has to run in it."""

    def __init__(self, git: Git, base: str, head: str, needs: Needs, label: str, progress: Progress) -> None:
        self.git = git
        self.base = Version(base)
        self.head = Version(head)
        self.needs = needs
        self._label = label
        self._progress = progress
        self._cleanup = ExitStack()
        self._checkouts: dict[str, Checkout] = {}
        self._trials: dict[tuple[Version, str, int], Trial] = {}
        self._installs = installs.for_each_side(git, base, head) if needs.borrows else {}

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _checkout(self, version: Version) -> Checkout:
        """Where the dependencies differ, each side has a checkout of its own."""
        commit = version.commit if self._installs else self.head.commit
        if commit not in self._checkouts:
            needs = self.needs._replace(installs=self._installs.get(commit, ()), reports=True)
            opening = throwaway(self.git, commit, needs, self._label, self._progress)
            self._checkouts[commit] = self._cleanup.enter_context(opening)
        return self._checkouts[commit]

    def spare_folder(self) -> Path:
        """An empty folder outside the checkout, which goes when that does."""
        return Path(tempfile.mkdtemp(dir=self._checkout(self.head).root.parent))

    def run(self, version: Version, command: str, name: str, repeat: int = 0, limit: float | None = None) -> Trial:
        """A command runs once on a version for each `repeat`, however many ask for it. `limit` is in seconds."""
        key = (version, command, repeat)
        known = self._trials.get(key)
        has_more_time = known and known.timed_out and limit is not None and limit > 2 * known.seconds
        if known is None or has_more_time:
            self._trials[key] = self._run(version, command, name, limit)
        return self._trials[key]

    def _run(self, version: Version, command: str, name: str, limit: float | None) -> Trial:
        checkout = self._checkout(version)
        try:
            checkout.switch(version)
        except SetupFailed as failure:
            if version == self.head:
                raise
            return Trial(command, failure.ran, {}, 0.0)  # such as new tests that do not build on the old code
        folder = checkout.root.parent / "reports"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        began = time.monotonic()
        ran = checkout.run(command, name, variables={FOLDER_VARIABLE: str(folder)}, limit=limit)
        seconds = time.monotonic() - began
        finished = Finished(checkout.root, folder, checkout.files)
        heard = [results for reports in all_reports() if (results := reports.read(finished)) is not None]
        reported = _by_id([result for results in heard for result in results]) if heard else None
        return Trial(command, ran, reported, seconds)


def _by_id(results: list[Result]) -> dict[str, Result]:
    """Ids are stored and shown, so they hold no secret. Namesakes are numbered."""
    by_id: dict[str, Result] = {}
    uses: Counter[str] = Counter()
    names = _fit_to_store([result.name for result in results])
    cases = _fit_to_store([result.case for result in results])
    for result, name, case in zip(results, names, cases, strict=True):
        result = result._replace(name=name, case=case)
        uses[result.id] += 1
        if uses[result.id] > 1:
            result = result._replace(case=f"{case} #{uses[result.id]}")
        by_id[result.id] = result
    return by_id


def _fit_to_store(texts: list[str]) -> list[str]:
    """Most suites hold no secret, and one search of them all is quick."""
    lines = [text if text.isprintable() else one_line(text) for text in texts]
    joined = "\n".join(lines)
    return lines if secrets.redact(joined) == joined else [secrets.redact(line) for line in lines]
