"""When each step last ran, and whether its inputs have changed since."""

from collections.abc import Iterable

from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, OUTLINE, RUN_TRAILER, STEP_TRAILER
from gitforge.steps.step import Step
from gitforge.store import history
from gitforge.store.snapshot import Snapshot


def has_steps(scope: Snapshot) -> bool:
    """False for a scope that was sealed from three files."""
    return scope.entry(OUTLINE) is not None


def last_runs(scope: Snapshot) -> dict[str, Snapshot]:
    """By each step's name, the scope as that step last left it, before any edit."""
    runs = {}
    for commit in reversed(history.commits(scope.git, f"--grep=^{STEP_TRAILER}: ", scope.tip)):
        step_name = commit.trailer(STEP_TRAILER)
        # An amendment is a person's edit, and a true run of the review as well.
        is_only_edit = commit.trailer(AUTHOR_TRAILER) == BY_HAND and not commit.trailer(RUN_TRAILER)
        if step_name and not is_only_edit:
            runs[step_name] = Snapshot(scope.git, scope.name, commit.oid)
    return runs


def inputs_differ(step: Step, scope: Snapshot, other: Snapshot) -> bool:
    return any(scope.entry(name) != other.entry(name) for name in step.inputs)


def is_due(step: Step, scope: Snapshot, last_run: Snapshot | None) -> bool:
    """Missing or stale."""
    if last_run is None or scope.entry(step.output) is None:
        return True
    return inputs_differ(step, scope, last_run)


def due(steps: Iterable[Step], scope: Snapshot) -> list[str]:
    if not has_steps(scope):
        return []
    runs = last_runs(scope)
    return [step.name for step in steps if is_due(step, scope, runs.get(step.name))]
