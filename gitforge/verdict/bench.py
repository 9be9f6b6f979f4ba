"""Runs commands on versions of the code, each only once."""

import os
import tempfile
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from gitforge.git import Git
from gitforge.languages.orders import PLAIN, Order
from gitforge.languages.results import Result
from gitforge.text import News, Progress, one_line, quiet
from gitforge.verdict import installs
from gitforge.verdict.beside import Beside
from gitforge.verdict.checkout import Checkout, Needs, SetupFailed, throwaway
from gitforge.verdict.hearing import Job, hear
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
        self._trials: dict[Job, Trial] = {}
        self._unordered: dict[Job, Trial] = {}  # any order would have given the same
        self._installs = installs.for_each_side(git, base, head) if needs.borrows else {}
        self._beside = Beside(self._second_checkout)
        self.is_crowded = False  # whether a run may have had to share the machine with another

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self._beside.close()

    def _checkout(self, version: Version) -> Checkout:
        """Where the dependencies differ, each side has a checkout of its own."""
        commit = version.commit if self._installs else self.head.commit
        if commit not in self._checkouts:
            needs = self.needs._replace(installs=self._installs.get(commit, ()), reports=True)
            opening = throwaway(self.git, commit, needs, self._label, self.progress)
            self._checkouts[commit] = self._cleanup.enter_context(opening)
        return self._checkouts[commit]

    def _second_checkout(self) -> AbstractContextManager[Checkout]:
        git = Git(self.git.cwd, self.git.env)  # one is not shared between threads
        return throwaway(git, self.head.commit, self.needs._replace(reports=True), self._label, quiet)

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
        job = Job(version, command, repeat, order)
        known = self._known(job)
        has_more_time = known and known.timed_out and limit is not None and limit > 2 * known.seconds
        if known and not has_more_time:
            return known
        trial = self._memory.recall(job, runs_tests) if self._memory else None
        if trial is None:
            trial = self._run(job, name, limit)
            if self._memory:
                self._memory.keep(job, runs_tests, trial)
        self._trials[_unwatched(job)] = trial
        if not trial.told.takes_orders:
            self._unordered[_unordered(job)] = trial
        return trial

    def _known(self, job: Job) -> Trial | None:
        return self._trials.get(_unwatched(job)) or self._unordered.get(_unordered(job))

    def expect(self, job: Job, limit: float | None) -> None:
        """Begins a run beside the others. Its command must start just a runner that can be guarded."""
        needs_more_runs = bool(self.needs.setup or self._installs)  # which nothing would guard
        is_known = self._known(job) or (self._memory and self._memory.recall(job, runs_tests=True))
        if not needs_more_runs and not is_known and (os.cpu_count() or 1) > 1:
            self.is_crowded = True
            self._beside.expect(job, limit)

    def be_alone(self) -> None:
        self._beside.stop()

    def _run(self, job: Job, name: str, limit: float | None) -> Trial:
        if trial := self._beside.take(job):
            self.progress(f"{name}: {one_line(job.command, 160)}")
            return trial
        is_news = job.version == self.head and not job.order.swaps and not self._has_told_a_failure
        checkout = self._checkout(job.version)
        try:
            return hear(checkout, job, name, limit, self._tell_first_failure if is_news else None)
        except SetupFailed as failure:
            if job.version == self.head:
                raise
            return Trial(job.command, failure.ran, {}, 0.0)  # such as new tests that do not build on the old code

    def _tell_first_failure(self, test: Result) -> None:
        if not self._has_told_a_failure:
            self.progress(News(f"first to fail: {test.id}"))
            self._has_told_a_failure = True


def _unwatched(job: Job) -> Job:
    return job._replace(order=job.order._replace(watched=()))


def _unordered(job: Job) -> Job:
    """A runner may build hastily, and take no other order."""
    return job._replace(order=Order(builds_hastily=job.order.builds_hastily))
