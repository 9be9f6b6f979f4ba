"""What the commands that run proofs share: their questions, and how they show a verdict."""

from dataclasses import dataclass
from typing import Any

from gitforge.cli import fields
from gitforge.cli.terminal import Style, Terminal
from gitforge.gates.case import Case, Destination, Person
from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.store import approvals
from gitforge.store.amendments import amendments
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work, require_work
from gitforge.text import as_data, count, some


def offer_run(store: Store, terminal: Terminal, scope: Snapshot, yes: bool) -> Run:
    """The run in force. If this clone has not approved its commands, the person is asked to."""
    run = Run.of(store, scope)
    if not approvals.is_approved(store.git, run.id):
        terminal.say(f"{run.id} was sealed elsewhere. It runs:")
        fields.show_proofs(terminal, run.evidence.seal.plan["units"], run.plan.setup)
        if terminal.agrees("Run these commands on this machine?", yes):
            approvals.approve(store.git, run.id)
    return run


def committed_work(run: Run, terminal: Terminal, rev: str | None = None) -> Work:
    git = run.store.git
    work = require_work(Bindings(run.store), run.scope, rev)
    is_checked_out = work.branch is not None and work.branch == git.head_branch()
    if is_checked_out and git.text("--no-optional-locks", "status", "--porcelain"):
        terminal.note("Uncommitted changes do not count.", "wait")
    return work


def result_of(run: Run, details: object = None) -> dict[str, Any]:
    """A command's JSON object."""
    return {"scope": run.scope.name, "run": run.id, **as_data(details or {})}


def show_unit(terminal: Terminal, unit: str, outcome: str, reason: str, style: Style) -> None:
    terminal.row(unit, f"{outcome}: {reason}" if reason else outcome, style)


def show_output(terminal: Terminal, tail: str, log: str = "") -> None:
    if not tail:
        return
    lines = [f"    | {line}" for line in tail.split("\n")]
    if log:
        lines.append(f"    The log: {log}")
    terminal.note("\n".join(lines))


def show_verdict(terminal: Terminal, validated: Validated) -> None:
    for verdict in validated.units:
        show_unit(terminal, verdict.unit, verdict.outcome, verdict.reason, verdict.tone)
        terminal.field("", verdict.flipped, most=4)
        show_output(terminal, verdict.tail)
    met = [requirement for requirement, is_met in validated.requirements.items() if is_met]
    not_met = [requirement for requirement, is_met in validated.requirements.items() if not is_met]
    terminal.row("Met", some(met, 20), "good")
    terminal.row("Not met", some(not_met, 20), "bad")
    terminal.field("Problem", validated.problems, "bad", most=10)
    terminal.field("Deleted", validated.deleted_tests, "wait", most=10)
    terminal.field("Skipped", validated.skipped_tests, "wait", most=10)


def after_verdict(run: Run, validated: Validated) -> str:
    name = run.scope.name
    if validated.passed:
        return f"git forge publish {name}"
    if validated.needs_sign_off:
        sign_offs = " ".join(f"--sign-off {unit}" for unit in validated.waiting)
        return f"a person checks, then: git forge validate {name} {sign_offs}"
    return f"mend that and commit, then: git forge validate {name}"


def show_stop(terminal: Terminal, case: Case) -> str:
    """Says why the gates stopped, and returns what to do next."""
    for gate, reason in case.stopped_by.items():
        terminal.row(gate, reason, "bad")
    if case.parked:
        terminal.say("Parked: it waits for a person's approval.", "bold")
    if case.validated and not case.validated.passed:
        return after_verdict(case.run, case.validated)
    if case.stopped_by and not case.parked:
        return f"mend that and commit, then: git forge publish {case.run.scope.name}"
    return f"git forge publish {case.run.scope.name}"


@dataclass
class PersonAtTerminal(Person):
    terminal: Terminal
    yes: bool = False
    force_with_lease: bool = False

    def can_answer(self) -> bool:
        return self.yes or self.terminal.interactive

    def sees_verdict(self, validated: Validated) -> None:
        show_verdict(self.terminal, validated)

    def sees_change(self, run: Run, work: Work) -> None:
        metrics = work.metrics()
        files = count(metrics["files_changed"], "file")
        self.terminal.row("Changes", f"{files}, +{metrics['lines_added']} -{metrics['lines_deleted']}")
        fields.show_amendments(self.terminal, amendments(run.scope))

    def has_checked(self, units: list[str]) -> bool:
        return self.terminal.agrees(f"Have you checked {some(units, 99)} yourself?")

    def approves(self, tree: str, destination: Destination) -> bool:
        return self.terminal.agrees(f"Publish tree {tree[:12]} to {destination}?", self.yes)

    def lets_replace(self) -> bool:
        question = "The remote has your commits from before a rebase. Replace them, unless someone has pushed since?"
        return self.terminal.agrees(question, self.force_with_lease)
