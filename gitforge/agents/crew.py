"""Runs attempts side by side, each in a thread with a checkout and a git of its own. None writes a ref."""

import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import NamedTuple

from gitforge.agents import briefing, worker_tools
from gitforge.agents.attempts import Attempt, Judged, Result, judge
from gitforge.agents.driver import AgentAuthor
from gitforge.gates.run import Run
from gitforge.gates.workbench import needs_before_work
from gitforge.git import Git
from gitforge.model.contract import Unit
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import Progress
from gitforge.verdict.checkout import throwaway
from gitforge.verdict.shell import INTERRUPTION


class Finished(NamedTuple):
    attempt: Attempt
    judged: Judged


class Crew:
    """Leaving its `with` block ends the attempts that are still running."""

    def __init__(self, agent: AgentAuthor, jobs: int, progress: Progress) -> None:
        self._agent = agent
        self.jobs = jobs
        self._progress = progress
        self._interruption = threading.Event()
        self._threads = ThreadPoolExecutor(jobs, initializer=INTERRUPTION.set, initargs=(self._interruption,))
        self._running: set[Future[Finished]] = set()
        self._benches = threading.Semaphore(jobs)
        self._gathering = threading.Lock()

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, *_: object) -> None:
        self._interruption.set()
        self._threads.shutdown()

    @property
    def has_room(self) -> bool:
        return len(self._running) < self.jobs

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def start(self, run: Run, unit: Unit, tip: str | None, is_for_all: bool) -> None:
        git = Git(run.store.git.cwd, run.store.git.env)
        own_run = Run.of(Store(git), Snapshot(git, run.scope.name, run.scope.tip))
        self._running.add(self._threads.submit(self._attempt, own_run, unit, tip, is_for_all))

    def next_finished(self) -> Finished:
        """Raises what the attempt raised."""
        done, _ = wait(self._running, return_when=FIRST_COMPLETED)
        first = done.pop()
        self._running.remove(first)
        return first.result()

    def _attempt(self, run: Run, unit: Unit, tip: str | None, is_for_all: bool) -> Finished:
        def progress(text: str) -> None:
            self._progress(f"{unit.id} | {text}" if self.jobs > 1 else text)

        git = run.store.git
        worker = AgentAuthor(git, self._agent.name, progress)
        worker.tokens = self._agent.tokens
        needs = needs_before_work(run)._replace(lend=())  # an agent never gets what the policy lends
        with throwaway(git, tip or "", needs, f"{run.id}/{unit.id}", progress) as checkout:
            worker_tools.provide(checkout, unit.proof)
            left = worker.work(checkout, briefing.prompt(run, unit, worker.program, tip))
        attempt = Attempt(unit, worker.name, tip, left.tree, left.ask, left.refused_edits, is_for_all)
        with self._taking_benches(1):
            judged = judge(run, attempt, progress)
        if judged.result is Result.UNPROVEN and self.jobs > 1:
            with self._taking_benches(self.jobs):  # its tests may have shared a port or a database with another's
                judged = judge(run, attempt, progress)
        return Finished(attempt, judged)

    @contextmanager
    def _taking_benches(self, number: int) -> Iterator[None]:
        with self._gathering:
            for _ in range(number):
                self._benches.acquire()
        try:
            yield
        finally:
            self._benches.release(number)
