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
from gitforge.verdict.patch import Patch, patch_between


class Workbench(NamedTuple):
    work: Work
    bench: Bench
    patch: Patch


@contextmanager
def open_workbench(run: Run, work: Work, progress: Progress) -> Iterator[Workbench]:
    if not work.changes:
        raise Refusal(f"the work of {run.scope.name} changes nothing, so nothing can be proven", "Commit the change.")
    patch = patch_of(work)
    needs = engine.needs_of(patch.policy, run.plan.setup)
    with Bench(work.git, work.before, work.tip, needs, f"{run.id}/{work.tree[:12]}", progress) as bench:
        yield Workbench(work, bench, patch)


def patch_of(work: Work) -> Patch:
    paths = {change.path for change in work.changes}
    return patch_between(work.git, work.before, work.tip, policies.for_work(work), paths)


def needs_before_work(run: Run) -> Needs:
    return engine.needs_of(policies.for_scope(run.store, run.scope), run.plan.setup)
