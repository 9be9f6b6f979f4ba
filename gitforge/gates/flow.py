"""Takes a scope's work through the gates, in order."""

from collections.abc import Collection
from contextlib import ExitStack

from gitforge.gates.case import Case, Person
from gitforge.gates.gate import Gate, Standing
from gitforge.gates.run import Run
from gitforge.registry import gather
from gitforge.store.work import Work
from gitforge.text import Progress, quiet

GATES = gather("gitforge.gates", Gate, "push", "council", "proof", "validator", "publish")


def _through_gates(case: Case) -> Case:
    with case.cleanup:
        for gate in GATES:
            ruling = gate.rule(case)
            if ruling.standing is not Standing.PASSED:
                case.stopped_by[gate.name] = ruling.reason
    return case


def resume(run: Run, work: Work, person: Person, progress: Progress = quiet) -> Case:
    """Goes as far as it can without pushing. Proven work is left parked, for a person's approval."""
    return _through_gates(Case(run, work, person, progress, ExitStack(), may_push=False))


def publish_work(
    run: Run,
    work: Work,
    person: Person,
    progress: Progress = quiet,
    remote: str | None = None,
    sign_off: Collection[str] = (),
    budget: int | None = None,
) -> Case:
    """Goes all the way: what is missing is proven, the person is asked, and the work is pushed with its scope."""
    return _through_gates(
        Case(run, work, person, progress, ExitStack(), may_push=True, remote=remote, sign_off=sign_off, budget=budget)
    )
