"""Where a work's commands run."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from gitforge.errors import Refusal
from gitforge.gates.run import Run
from gitforge.store.work import Work
from gitforge.text import Progress
from gitforge.verdict.checkout import Checkout, throwaway
from gitforge.verdict.shell import Ran


class Bench:
    """Runs a work's commands in one checkout, which is made only if some command has to run."""

    def __init__(self, work: Work, checkout: Callable[[], Checkout]) -> None:
        self.work = work
        self.checkout = checkout
        self._results: dict[tuple[str, str], Ran] = {}

    def run(self, command: str, name: str) -> Ran:
        """A command runs once on each tree, however many units or gates ask for it."""
        checkout = self.checkout()
        key = (checkout.git.tree_of(checkout.commit), command)
        if key not in self._results:
            checkout.restore()
            self._results[key] = checkout.run(command, name)
        return self._results[key]


@contextmanager
def open_bench(run: Run, work: Work, progress: Progress) -> Iterator[Bench]:
    if not work.changes:
        raise Refusal(f"the work of {run.scope.name} changes nothing, so nothing can be proven", "Commit the change.")
    with ExitStack() as cleanup:

        @cache
        def checkout() -> Checkout:
            label = f"{run.id}/{work.tree[:12]}"
            return cleanup.enter_context(throwaway(work.git, work.tip, run.plan.setup, label, progress))

        yield Bench(work, checkout)
