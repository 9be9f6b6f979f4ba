"""The Proof gate: each unit's commands exit 0 on exactly the committed tree."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.gates.recording import Run
from gitforge.languages.placeholders import expand
from gitforge.model import proof_commands
from gitforge.model.contract import Unit
from gitforge.store.evidence import Record
from gitforge.store.work import Work
from gitforge.text import Progress, one_line, quiet, some
from gitforge.verdict import output
from gitforge.verdict.checkout import Checkout, throwaway
from gitforge.verdict.shell import Ran

PASSED, REUSED, FAILED, BLOCKED, MANUAL = "passed", "reused", "failed", "blocked", "manual"


class Proof(NamedTuple):
    unit: str
    outcome: str
    reason: str = ""
    commands: Sequence[str] = ()
    tail: str = ""  # of the failing log; shown, never committed
    log: str = ""

    @property
    def stands(self) -> bool:
        return self.outcome not in (FAILED, BLOCKED)


class Proved(NamedTuple):
    passed: bool
    tree: str
    units: list[Proof]


class Bench:
    """Runs a work's commands in one checkout, which is made only if some command has to run."""

    def __init__(self, work: Work, checkout: Callable[[], Checkout]) -> None:
        self.work, self.checkout = work, checkout
        self._ran: dict[tuple[str, str], Ran] = {}

    def run(self, command: str, name: str) -> Ran:
        """Units that share a command share its result."""
        checkout = self.checkout()
        if (key := (checkout.git.tree_of(checkout.commit), command)) not in self._ran:
            checkout.restore()
            self._ran[key] = checkout.run(command, name)
        return self._ran[key]

    def prove(self, unit: Unit) -> Proof:
        if all(map(proof_commands.cannot_fail, unit.proof)):
            return Proof(unit.id, FAILED, "its proof cannot fail, so it proves nothing")
        expanded = []
        for written in unit.proof:
            command = expand(written, self.work.tests)
            if command is None:
                return Proof(unit.id, FAILED, f"the work adds or changes no test for {written}")
            expanded.append(command)
            ran = self.run(command, unit.id)
            if reason := output.why_not_run(ran) or (ran.code and f"exit {ran.code}"):
                failing = some(output.failed_tests(ran), 3)
                return Proof(
                    unit.id, FAILED, reason + f": {failing}" * bool(failing), expanded, ran.tail(), str(ran.log)
                )
        return Proof(unit.id, PASSED, commands=expanded)


@contextmanager
def bench(run: Run, work: Work, progress: Progress) -> Iterator[Bench]:
    if not work.changes:
        raise Refusal(f"the work of {run.scope.name} changes nothing, so nothing can be proven", "Commit the change.")
    with ExitStack() as stack:
        label = f"{run.id}/{work.tree[:12]}"
        opened = cache(lambda: stack.enter_context(throwaway(work.git, work.tip, run.plan.setup, label, progress)))
        yield Bench(work, opened)


def run_units(run: Run, on: Bench, units: Sequence[Unit], reuses: Callable[[Unit], bool]) -> list[Proof]:
    """In the order given. A unit that needs a failed one does not run."""
    found: dict[str, Proof] = {}
    for unit in units:
        failed = [name for name in unit.needs if name in found and not found[name].stands]
        if failed:
            found[unit.id] = Proof(unit.id, BLOCKED, f"it needs {some(failed)}")
        elif unit.manual:
            found[unit.id] = Proof(unit.id, MANUAL, unit.manual)
        elif reuses(unit) and run.evidence.passed(path := run.evidence.unit_path(on.work.tree, unit.id)):
            found[unit.id] = Proof(unit.id, REUSED, commands=run.evidence.read(path).get("commands", ()))
        else:
            found[unit.id] = on.prove(unit)
    return list(found.values())


def records(run: Run, tree: str, proofs: Sequence[Proof]) -> dict[str, Record]:
    """No time, machine or output: two clones that prove one tree write the same bytes."""
    return {
        run.evidence.unit_path(tree, proof.unit): {"passed": proof.stands, "commands": list(proof.commands)}
        for proof in proofs
        if proof.outcome not in (REUSED, MANUAL)
    }


def select(run: Run, names: Collection[str]) -> list[Unit]:
    units = run.plan.in_order()
    if unknown := sorted({name.lower() for name in names} - {unit.id.lower() for unit in units}):
        raise ForgeError(
            f"the plan has no unit {unknown[0].upper()}", f"Its units are {some((u.id for u in units), 20)}."
        )
    return [unit for unit in units if unit.id.lower() in map(str.lower, names)]


def prove(run: Run, work: Work, only: Collection[str] = (), fresh: bool = False, progress: Progress = quiet) -> Proved:
    units = select(run, only) or run.plan.in_order()
    run.require_go()
    with bench(run, work, progress) as on:
        proofs = run_units(run, on, units, lambda _: not fresh)
    passed, written = all(proof.stands for proof in proofs), records(run, work.tree, proofs)
    events = [
        one_line(f"proof of {p.unit} {p.outcome} at {work.tree[:12]}")
        for p in proofs
        if p.outcome not in (REUSED, MANUAL)
    ]
    if written:
        run.record(f"prove: {'pass' if passed else 'fail'} at {work.tree[:12]}", written, events)
    return Proved(passed, work.tree, proofs)
