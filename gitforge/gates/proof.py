"""The Proof gate: each unit's commands succeed on exactly the committed tree."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitforge.gates import reports
from gitforge.gates.case import Case
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.outcomes import Outcome
from gitforge.gates.run import Run, no_such_unit
from gitforge.gates.workbench import Workbench, open_workbench
from gitforge.languages import file_kinds
from gitforge.model import unit_rules
from gitforge.model.contract import Unit
from gitforge.store import approvals
from gitforge.store.evidence import Record
from gitforge.store.work import Work
from gitforge.text import Progress, quiet, some
from gitforge.verdict.proof_runs import attempt


class Proof(NamedTuple):
    unit: str
    outcome: Outcome
    reason: str = ""
    commands: Sequence[str] = ()
    tail: str = ""  # of the failing log; shown, never committed
    log: str = ""
    remedy: str = ""
    tests: Sequence[str] = ()  # those that passed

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


def _prove_unit(on: Workbench, unit: Unit, goal: str) -> Proof:
    if unit_rules.cannot_fail(unit):
        return Proof(unit.id, Outcome.FAILED, "its proof cannot fail, so it proves nothing")
    commands = []
    passed: list[str] = []
    for written in unit.proof:
        tried = attempt(on.bench, on.patch, written, unit.id, goal)
        if tried.trial is None:
            return Proof(unit.id, Outcome.FAILED, tried.why_failed)
        commands.append(tried.trial.command)
        if tried.why_failed:
            ran = tried.trial.ran
            return Proof(unit.id, Outcome.FAILED, tried.why_failed, commands, ran.tail(), str(ran.log), tried.remedy)
        passed += tried.passed
    return Proof(unit.id, Outcome.PASSED, commands=commands, tests=passed)


def _prove_docs(on: Workbench, unit: Unit) -> Proof:
    """No test could show more, and whoever approves the work reads it."""
    changed = [change.path for change in on.work.changes]
    if others := [path for path in changed if not _belongs_to_the_docs(path)]:
        remedy = "Undo that, or ask a person to give the unit a proof."
        return Proof(unit.id, Outcome.FAILED, f"it is for docs alone, but {some(others, 3)} changes", remedy=remedy)
    if all(on.patch.edit(path).old.split() == on.patch.edit(path).new.split() for path in changed):
        return Proof(
            unit.id, Outcome.FAILED, "no word of any doc changes", remedy="Make the change that the goal asks for."
        )
    return Proof(unit.id, Outcome.PASSED)


def _belongs_to_the_docs(path: str) -> bool:
    """Their pictures do too, and their programs do not."""
    if file_kinds.DOC_FOLDER.match(path):
        return not file_kinds.runs_or_installs(path)
    return file_kinds.is_prose(path)


def run_units(run: Run, on: Workbench, units: Sequence[Unit], reuse: bool = False) -> list[Proof]:
    """In the order given. A unit that needs a failed one does not run. `reuse` takes a stored pass at this tree."""
    found: dict[str, Proof] = {}
    for unit in units:
        failed_needs = [name for name in unit.needs if name in found and not found[name].stands]
        stored = run.evidence.unit_path(on.work.tree, unit.id)
        if failed_needs:
            found[unit.id] = Proof(unit.id, Outcome.BLOCKED, f"it needs {some(failed_needs)}")
        elif unit.manual:
            found[unit.id] = Proof(unit.id, Outcome.MANUAL, unit.manual)
        elif unit.behaviour == "docs":
            found[unit.id] = _prove_docs(on, unit)
        elif reuse and run.evidence.passed(stored):
            found[unit.id] = Proof(unit.id, Outcome.REUSED, commands=run.evidence.read(stored).get("commands", ()))
        else:
            found[unit.id] = _prove_unit(on, unit, run.demands(unit.covers))
    return list(found.values())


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
    with open_workbench(run, work, progress) as on:
        proofs = run_units(run, on, units, reuse=not fresh)
    passed = all(proof.stands for proof in proofs)
    tree = work.tree[:12]
    events = [f"proof of {proof.unit} {proof.outcome} at {tree}" for proof in proofs if proof.is_news]
    if events:
        run.record(f"prove: {'pass' if passed else 'fail'} at {tree}", records(run, work.tree, proofs), events)
    return Proved(passed, work.tree, [proof._replace(tests=()) for proof in proofs])


def _rule(case: Case) -> Ruling:
    """Leaves its bench to the Validator, which shows and records the proofs along with its own findings."""
    if case.run.reaches("proven", case.work).passed or reports.waiting(case.run, case.work):
        return Ruling(Standing.PASSED)
    approvals.require(case.run.scope)
    case.bench = case.cleanup.enter_context(open_workbench(case.run, case.work, case.progress))
    proofs = run_units(case.run, case.bench, case.run.plan.in_order())
    return Ruling(Standing.PASSED if all(proof.stands for proof in proofs) else Standing.FAILED)


GATE = Gate("proof", _rule)
