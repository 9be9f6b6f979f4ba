"""What the commands that run proofs share: their questions, and how they show a verdict."""

from dataclasses import dataclass
from typing import Any

from gitforge.cli import fields, verdicts
from gitforge.cli.terminal import Terminal
from gitforge.gates.case import Case, Destination, Person
from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.model.contract import Requirement
from gitforge.store import approvals, policies
from gitforge.store.amendments import amendments
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work, require_work
from gitforge.text import as_data, count, one_line
from gitforge.verdict.findings import Finding


def offer_run(store: Store, terminal: Terminal, scope: Snapshot, yes: bool) -> Run:
    """The run in force. If this clone has not approved its commands, the person is asked to."""
    run = Run.of(store, scope)
    if not approvals.is_approved(store.git, run.id):
        terminal.say(f"{run.id} was sealed elsewhere. It runs:")
        fields.show_proofs(terminal, run.evidence.seal.plan["units"], run.plan.setup)
        fields.show_policy(terminal, policies.for_scope(store, scope))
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


def finish(terminal: Terminal, run: Run, validated: Validated) -> int:
    verdicts.show(terminal, validated)
    return terminal.finish(result_of(run, validated), after_verdict(run, validated), validated.passed)


def after_verdict(run: Run, validated: Validated) -> str:
    name = run.scope.name
    if validated.passed:
        return f"git forge publish {name}"
    if unlinked := [finding.requirement for finding in validated.waiting if finding.requirement]:
        return f"git forge link {unlinked[0]} TEST"
    if validated.waiting:
        sign_offs = " ".join(f"--sign-off {finding.id}" for finding in validated.waiting)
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
        verdicts.show(self.terminal, validated)

    def sees_change(self, run: Run, work: Work) -> None:
        metrics = work.metrics()
        files = count(metrics["files_changed"], "file")
        self.terminal.row("Changes", f"{files}, +{metrics['lines_added']} -{metrics['lines_deleted']}")
        fields.show_amendments(self.terminal, amendments(run.scope))

    def signs_off(self, finding: Finding) -> bool:
        return self.terminal.agrees(f"{finding.id} {finding.text}\nHave you checked that yourself, and is it right?")

    def links(self, requirement: Requirement, candidates: list[str]) -> list[str]:
        if not self.terminal.interactive:
            return []
        offered = {str(number): test for number, test in enumerate(candidates, 1)}
        self.terminal.note(f"\n{requirement.id} {one_line(requirement.text, 200)}", "bold")
        self.terminal.note("\n".join(f"  {number}. {test}" for number, test in offered.items()), None)
        while True:
            numbers = self.terminal.ask("Which tests are for it? (numbers; Enter for none)").replace(",", " ").split()
            if all(number in offered for number in numbers):
                return [offered[number] for number in numbers]

    def approves(self, tree: str, destination: Destination) -> bool:
        also = f", and as its first {destination.first_trunk}" if destination.first_trunk else ""
        return self.terminal.agrees(f"Publish tree {tree[:12]} to {destination}{also}?", self.yes)

    def lets_replace(self) -> bool:
        question = "The remote has your commits from before a rebase. Replace them, unless someone has pushed since?"
        return self.terminal.agrees(question, self.force_with_lease)
