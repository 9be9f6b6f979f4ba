"""Spreads slow work over several cores.

Threads gain little, since most files parse in under a millisecond. `multiprocessing` would either run the calling
script a second time, or fork a process that has threads. So a worker is a fresh Python that talks over two pipes,
and ends when they close.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import chain, islice
from typing import Generic, TypeVar

MOST_WORKERS = 4
FEWEST_JOBS = 6  # fewer are done before a worker has started

Job = TypeVar("Job")
Result = TypeVar("Result")


def results(function: Callable[[Job], Result], jobs: Iterator[Job]) -> Generator[Result, None, None]:
    """Like `map`. The function must stand at the top of a module, and change nothing."""
    first_jobs = list(islice(jobs, FEWEST_JOBS))
    all_jobs = chain(first_jobs, jobs)
    count = min(os.cpu_count() or 1, MOST_WORKERS)
    if len(first_jobs) < FEWEST_JOBS or count == 1:
        yield from map(function, all_jobs)
        return
    with contextlib.ExitStack() as running:
        workers = [running.enter_context(contextlib.closing(_Worker(function))) for _ in range(count)]
        busy: deque[_Worker[Job, Result]] = deque()
        for worker in workers:
            worker.give(next(all_jobs))
            busy.append(worker)
        for job in all_jobs:
            worker = busy.popleft()
            result = worker.take()
            worker.give(job)
            busy.append(worker)
            yield result
        for worker in busy:
            yield worker.take()


class _Worker(Generic[Job, Result]):
    """If its process dies, its jobs are done in this one, where an error can be seen."""

    def __init__(self, function: Callable[[Job], Result]) -> None:
        self._function = function
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],  # -P: import nothing from the user's repository
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def give(self, job: Job) -> None:
        assert self._process.stdin
        self._job = job
        if self._process.poll() is None:
            with contextlib.suppress(BrokenPipeError):
                pickle.dump((self._function, job), self._process.stdin)
                self._process.stdin.flush()

    def take(self) -> Result:
        assert self._process.stdout
        if self._process.poll() is None:
            try:
                result: Result = pickle.load(self._process.stdout)
                return result
            except (EOFError, pickle.UnpicklingError):
                self.close()
        return self._function(self._job)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            assert pipe
            with contextlib.suppress(BrokenPipeError):
                pipe.close()


def _serve() -> None:
    with contextlib.suppress(EOFError):
        while True:
            function, job = pickle.load(sys.stdin.buffer)
            pickle.dump(function(job), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
