"""When each step last ran, and whether its inputs have changed since."""

from collections.abc import Iterable
from typing import Protocol

from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, RUN_TRAILER, STEP_TRAILER
from gitforge.store import history
from gitforge.store.snapshot import Snapshot


class HasInputs(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def inputs(self) -> tuple[str, ...]: ...
    @property
    def output(self) -> str: ...


def last_runs(scope: Snapshot) -> dict[str, Snapshot]:
    """The scope as each step last left it, before any edit."""
    found = {}
    for commit in reversed(history.commits(scope.git, f"--grep=^{STEP_TRAILER}: ", scope.tip)):
        # An amendment is a person's edit, and a true run of the review as well.
        if (name := commit.trailer(STEP_TRAILER)) and (
            commit.trailer(AUTHOR_TRAILER) != BY_HAND or commit.trailer(RUN_TRAILER)
        ):
            found[name] = Snapshot(scope.git, scope.name, commit.oid)
    return found


def is_due(step: HasInputs, scope: Snapshot, last: Snapshot | None) -> bool:
    """Missing or stale."""
    if last is None or scope.entry(step.output) is None:
        return True
    return any(scope.entry(name) != last.entry(name) for name in step.inputs)


def has_steps(scope: Snapshot) -> bool:
    """False for a scope that was sealed from three files."""
    return scope.entry("plan.html") is not None


def due(steps: Iterable[HasInputs], scope: Snapshot) -> list[str]:
    if not has_steps(scope):
        return []
    last = last_runs(scope)
    return [step.name for step in steps if is_due(step, scope, last.get(step.name))]
