"""Runs commands on versions of the code, and hears each test's result."""

import os
import shutil
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

from gitforge import secrets
from gitforge.git import Git
from gitforge.languages.known import all_reports
from gitforge.languages.orders import PLAIN, Order, told_in
from gitforge.languages.results import FOLDER_VARIABLE, Finished, Result, folder_beside
from gitforge.text import News, Progress, one_line, quiet
from gitforge.verdict import installs
from gitforge.verdict.checkout import Checkout, Needs, SetupFailed, throwaway
from gitforge.verdict.memory import Memory
from gitforge.verdict.trial import Trial
from gitforge.verdict.versions import Version


class Bench:
    """The checkouts for one change. Each is made only if some command has to run in it."""

    def __init__(
        self, git: Git, base: str, head: str, needs: Needs, label: str, progress: Progress, memory: Memory | None = None
    ) -> None:
        self.git = git
        self.base = Version(base)
        self.head = Version(head)
        self.needs = needs
        self._label = label
        self.progress = progress
        self._memory = memory
        self._has_told_a_failure = False
        self._cleanup = ExitStack()
        self._checkouts: dict[str, Checkout] = {}
        self._trials: dict[tuple[Version, str, int, Order], Trial] = {}
        self._unordered: dict[tuple[Version, str, int], Trial] = {}  # any order would have given the same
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
            opening = throwaway(self.git, commit, needs, self._label, self.progress)
            self._checkouts[commit] = self._cleanup.enter_context(opening)
        return self._checkouts[commit]

    def spare_folder(self) -> Path:
        """An empty folder outside the checkout, which goes when that does."""
        return Path(tempfile.mkdtemp(dir=self._checkout(self.head).root.parent))

    def run(
        self,
        version: Version,
        command: str,
        name: str,
        repeat: int = 0,
        limit: float | None = None,
        order: Order = PLAIN,
        runs_tests: bool = True,
    ) -> Trial:
        """A command runs once on a version for each `repeat`, however many ask for it. `limit` is in seconds."""
        key = (version, command, repeat, order._replace(watched=()))
        known = self._trials.get(key) or self._unordered.get((version, command, repeat))
        has_more_time = known and known.timed_out and limit is not None and limit > 2 * known.seconds
        if known and not has_more_time:
            return known
        remembered_as = self._memory.key(version, (command, repeat, order), runs_tests) if self._memory else ""
        trial = self._memory.recall(remembered_as) if self._memory else None
        if trial is None:
            trial = self._run(version, command, name, limit, order)
            if self._memory:
                self._memory.keep(remembered_as, trial)
        self._trials[key] = trial
        if not trial.told.takes_orders:
            self._unordered[version, command, repeat] = trial
        return trial

    def start(self, version: Version, command: str, name: str, limit: float, order: Order) -> Future[Trial] | None:
        """Runs a command beside the others, in a checkout of its own. None if that would need others run first."""
        if self.needs.setup or self._installs or (os.cpu_count() or 1) < 2:
            return None
        trial: Future[Trial] = Future()
        git = Git(self.git.cwd, self.git.env)

        def run() -> None:
            try:
                with Bench(git, version.commit, version.commit, self.needs, self._label, quiet) as bench:
                    finished = bench.run(version, command, name, limit=limit, order=order)
                trial.set_result(finished)
            except Exception as error:
                trial.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return trial

    def _run(self, version: Version, command: str, name: str, limit: float | None, order: Order) -> Trial:
        checkout = self._checkout(version)
        try:
            checkout.switch(version)
        except SetupFailed as failure:
            if version == self.head:
                raise
            return Trial(command, failure.ran, {}, 0.0)  # such as new tests that do not build on the old code
        folder = folder_beside(checkout.root)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        order.write(folder)
        reports = Finished(checkout.root, folder, checkout.files)

        def glance() -> None:
            if version == self.head and not order.swaps:
                self._tell_first_failure(reports)

        began = time.monotonic()
        ran = checkout.run(command, name, variables={FOLDER_VARIABLE: str(folder)}, limit=limit, glance=glance)
        seconds = time.monotonic() - began
        trial = Trial(command, ran, _heard(reports), seconds, told_in(folder))
        if trial.failed:
            glance()
        return trial

    def _tell_first_failure(self, reports: Finished) -> None:
        """The runner may still be writing, and the test that runs now counts as failed until it ends."""
        if self._has_told_a_failure:
            return
        with suppress(OSError, ValueError, SyntaxError):
            failed = [test for test in (_heard(reports) or {}).values() if test.failed and test.has_ended]
            if failed:
                self.progress(News(f"first to fail: {failed[0].id}"))
                self._has_told_a_failure = True


def _heard(reports: Finished) -> dict[str, Result] | None:
    heard = [results for language in all_reports() if (results := language.read(reports)) is not None]
    return _by_id([result for results in heard for result in results]) if heard else None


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
