"""The Proof gate: each unit's commands exit 0 on exactly the committed tree."""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from gitforge.gates.bench import Bench, open_bench
from gitforge.gates.case import Case
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.outcomes import Outcome
from gitforge.gates.run import Run, no_such_unit
from gitforge.languages import placeholders
from gitforge.model import unit_rules
from gitforge.model.contract import Unit
from gitforge.store import approvals
from gitforge.store.evidence import Record
from gitforge.store.work import Work
from gitforge.text import Progress, quiet, some
from gitforge.verdict import output
from gitforge.verdict.shell import Ran


class Reuse(Enum):
    """Whose stored evidence at this tree is taken in place of a run."""

    NONE = "none"
    REFACTORINGS = "units that keep the behaviour"
    ALL = "all"

    def covers(self, unit: Unit) -> bool:
        return self is Reuse.ALL or (self is Reuse.REFACTORINGS and unit.behaviour == "same")


class Proof(NamedTuple):
    unit: str
    outcome: Outcome
    reason: str = ""
    commands: Sequence[str] = ()
    tail: str = ""  # of the failing log; shown, never committed
    log: str = ""

    @property
    def stands(self) -> bool:
        return self.outcome not in (Outcome.FAILED, Outcome.BLOCKED)

    @property
    def is_news(self) -> bool:
        return self.outcome not in (Outcome.REUSED, Outcome.MANUAL)


class Proved(NamedTuple):
    passed: bool
    tree: str
    units: list[Proof]


def _prove_unit(on: Bench, unit: Unit) -> Proof:
    if unit_rules.cannot_fail(unit):
        return Proof(unit.id, Outcome.FAILED, "its proof cannot fail, so it proves nothing")
    commands = []
    for written in unit.proof:
        command = placeholders.expand(written, on.work.tests)
        if command is None:
            return Proof(unit.id, Outcome.FAILED, f"the work adds or changes no test for {written}")
        commands.append(command)
        ran = on.run(command, unit.id)
        if reason := _why_failed(ran):
            return Proof(unit.id, Outcome.FAILED, reason, commands, ran.tail(), str(ran.log))
    return Proof(unit.id, Outcome.PASSED, commands=commands)


def _why_failed(ran: Ran) -> str | None:
    reason = output.why_not_run(ran)
    if reason is None and ran.code == 0:
        return None
    reason = reason or f"exit {ran.code}"
    failed_tests = output.failed_tests(ran)
    return f"{reason}: {some(failed_tests, 3)}" if failed_tests else reason


def run_units(run: Run, on: Bench, units: Sequence[Unit], reuse: Reuse) -> list[Proof]:
    """In the order given. A unit that needs a failed one does not run."""
    proofs: dict[str, Proof] = {}
    for unit in units:
        failed_needs = [name for name in unit.needs if name in proofs and not proofs[name].stands]
        stored = run.evidence.unit_path(on.work.tree, unit.id)
        if failed_needs:
            proofs[unit.id] = Proof(unit.id, Outcome.BLOCKED, f"it needs {some(failed_needs)}")
        elif unit.manual:
            proofs[unit.id] = Proof(unit.id, Outcome.MANUAL, unit.manual)
        elif reuse.covers(unit) and run.evidence.passed(stored):
            proofs[unit.id] = Proof(unit.id, Outcome.REUSED, commands=run.evidence.read(stored).get("commands", ()))
        else:
            proofs[unit.id] = _prove_unit(on, unit)
    return list(proofs.values())


def records(run: Run, tree: str, proofs: Sequence[Proof]) -> dict[str, Record]:
    """No time, machine or output: two clones that prove one tree write the same bytes."""
    return {
        run.evidence.unit_path(tree, proof.unit): {"passed": proof.stands, "commands": list(proof.commands)}
        for proof in proofs
        if proof.is_news
    }


def select(run: Run, names: Collection[str]) -> list[Unit]:
    """The units of these names, in any letter case."""
    units = run.plan.in_order()
    wanted = {name.lower() for name in names}
    if unknown := wanted - {unit.id.lower() for unit in units}:
        raise no_such_unit(min(unknown).upper(), (unit.id for unit in units))
    return [unit for unit in units if unit.id.lower() in wanted]


def prove(run: Run, work: Work, only: Collection[str] = (), fresh: bool = False, progress: Progress = quiet) -> Proved:
    units = select(run, only) or run.plan.in_order()
    run.require_go()
    with open_bench(run, work, progress) as on:
        proofs = run_units(run, on, units, Reuse.NONE if fresh else Reuse.ALL)
    passed = all(proof.stands for proof in proofs)
    tree = work.tree[:12]
    events = [f"proof of {proof.unit} {proof.outcome} at {tree}" for proof in proofs if proof.is_news]
    if events:
        run.record(f"prove: {'pass' if passed else 'fail'} at {tree}", records(run, work.tree, proofs), events)
    return Proved(passed, work.tree, proofs)


def _rule(case: Case) -> Ruling:
    """Leaves its bench to the Validator, which shows and records the proofs along with its own findings."""
    if case.run.reaches("proven", case.work).passed:
        return Ruling(Standing.PASSED)
    approvals.require(case.run.scope)
    case.bench = case.cleanup.enter_context(open_bench(case.run, case.work, case.progress))
    proofs = run_units(case.run, case.bench, case.run.plan.in_order(), Reuse.REFACTORINGS)
    return Ruling(Standing.PASSED if all(proof.stands for proof in proofs) else Standing.FAILED)


GATE = Gate("proof", _rule)
