"""A second checkout, where runs that will probably be asked for go on beside the others.

Each is guarded: its runner ends it before it opens a socket, starts a program or writes outside that checkout.
So it can neither disturb another run nor be helped by one. A run that was ended is later done alone.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack

from gitforge.verdict.checkout import Checkout
from gitforge.verdict.hearing import Job, hear
from gitforge.verdict.trial import Trial


class Beside:
    def __init__(self, opening: Callable[[], AbstractContextManager[Checkout]]) -> None:
        self._opening = opening
        self._cleanup = ExitStack()
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._checkout: Checkout | None = None
        self._expected: dict[Job, Future[Trial | None]] = {}
        self._is_closed = False

    def expect(self, job: Job, limit: float | None) -> None:
        if job not in self._expected:
            self._expected[job] = self._worker.submit(self._run, job, limit)

    def take(self, job: Job) -> Trial | None:
        """None if the caller has to run it."""
        future = self._expected.pop(job, None)
        return None if future is None or future.cancel() else future.result()

    def stop(self) -> None:
        """Drops what has not begun, and waits for the rest."""
        begun = {job: future for job, future in self._expected.items() if not future.cancel()}
        self._expected = begun
        for future in begun.values():
            future.exception()

    def close(self) -> None:
        self._is_closed = True
        if self._checkout:
            self._checkout.called_off.set()
        self._worker.shutdown(cancel_futures=True)
        self._cleanup.close()

    def _run(self, job: Job, limit: float | None) -> Trial | None:
        if self._checkout is None:
            self._checkout = self._cleanup.enter_context(self._opening())
        if self._is_closed:
            return None
        trial = hear(self._checkout, job._replace(order=job.order._replace(is_guarded=True)), "beside", limit)
        may_have_lacked_time = trial.timed_out and not job.order.swaps  # each swap has a limit of its own
        return trial if trial.told.kept_to_itself and not may_have_lacked_time else None
