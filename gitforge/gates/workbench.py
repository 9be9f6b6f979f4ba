"""Where a work's commands run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gitforge.errors import Refusal
from gitforge.gates.run import Run
from gitforge.store import policies
from gitforge.store.work import Work
from gitforge.text import Progress
from gitforge.verdict import engine
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs
from gitforge.verdict.patch import Patch

DEFAULT_BUDGET = 120


class Workbench(NamedTuple):
    work: Work
    bench: Bench
    patch: Patch

    def budget(self, given: int | None) -> int | None:
        """The seconds for unrelated tests. Zero means no limit, which is the default in CI."""
        git = self.work.git
        if given is not None:
            return given or None
        is_ci = git.env.get("CI", "").lower() not in ("", "false", "0")
        if git.setting("forge.budget", "0" if is_ci else "") == "0":
            return None
        return git.number("forge.budget", DEFAULT_BUDGET)


@contextmanager
def open_workbench(run: Run, work: Work, progress: Progress) -> Iterator[Workbench]:
    if not work.changes:
        raise Refusal(f"the work of {run.scope.name} changes nothing, so nothing can be proven", "Commit the change.")
    policy = policies.for_work(work)
    needs = engine.needs_of(policy, run.plan.setup)
    with Bench(work.git, work.before, work.tip, needs, f"{run.id}/{work.tree[:12]}", progress) as bench:
        yield Workbench(work, bench, engine.patch_of(bench, policy, {change.path for change in work.changes}))


def needs_before_work(run: Run) -> Needs:
    return engine.needs_of(policies.for_scope(run.store, run.scope), run.plan.setup)
