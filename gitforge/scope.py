"""The Scope Gate: seals a goal, a contract and a plan under their run id."""

import difflib
import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitforge import markdown, secrets
from gitforge.drafting import staleness
from gitforge.errors import ForgeError, Refusal
from gitforge.files import read_file
from gitforge.lifecycle import LIFECYCLE, Check
from gitforge.model import contract, names, seal
from gitforge.model.contract import Contract, Plan
from gitforge.model.seal import Source, Trio
from gitforge.objects import Content
from gitforge.steps import DEFAULT_STEPS, review, review_rules
from gitforge.steps.review_rules import File, Finding
from gitforge.steps.step import Step
from gitforge.store import approvals, new_scope
from gitforge.store.amendments import amendments
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line, title_of

MOST_DIFF_LINES = 200
_TRIO_FILES = (
    names.GOAL,
    *(f"{names.CONTRACT_STEM}.{extension}" for extension in seal.EXTENSIONS),
    *(f"{names.PLAN_STEM}.{extension}" for extension in seal.EXTENSIONS),
)


class Proposal(NamedTuple):
    """A trio that has passed the review and waits for a person's yes."""

    name: str
    run: str
    trio: Trio
    contract: Contract
    plan: Plan
    review: markdown.Document
    scope: Snapshot | None  # None until a trio from files has a scope
    root: Mapping[str, Content] = {}  # what sealing also writes at the branch's root
    why: str = ""  # the reason for an amendment
    preceding: Sequence[Draft] = ()  # the commits that bring the steps' files into line with it

    def sealed(self) -> seal.Seal:
        return seal.confirm(self.run, {name: text.encode() for name, text in seal.make(self.trio).items()})


def read_trio(goal_file: str, plan_file: str, contract_file: str | None = None) -> Trio:
    """The contract defaults to the one beside the goal."""
    contract_file = contract_file or os.path.join(os.path.dirname(goal_file), names.CONTRACT)
    return Trio(_source(goal_file).text, _source(contract_file), _source(plan_file))


def _source(path: str) -> Source:
    return Source(os.path.basename(path), read_file(path, seal.MAX_INPUT_BYTES))


def propose(store: Store, scope: Snapshot, steps: Sequence[Step] = DEFAULT_STEPS) -> Proposal:
    """The trio at the root of a scope's branch."""
    if due := staleness.due(steps, scope):
        raise Refusal(f"these steps are missing or stale: {', '.join(due)}", f"Run: git forge continue {scope.name}")
    proposal = reviewed(store, scope.name, scope.trio(), scope)
    if not staleness.has_steps(scope):
        return proposal
    written = markdown.read(scope.text(names.REVIEW) or "", names.REVIEW)
    _refuse_blocking([f"{names.REVIEW}: {finding.text}" for finding in written.items(review.BLOCKING)], scope)
    return proposal._replace(review=written)


def propose_files(store: Store, trio: Trio, name: str | None = None) -> Proposal:
    """A trio from files. A `name` that such a trio has had before gives that scope a successor run."""
    scope = store.find(name) if name else None
    if name is None or scope is None or staleness.has_steps(scope):
        name, scope = new_scope.place(store, _as_prompt(trio), _title(trio), name)
    root: dict[str, Content] = dict.fromkeys(_TRIO_FILES)
    root |= trio.copies(names.PLAN_STEM)
    return reviewed(store, name, trio, scope)._replace(root=root)


def _as_prompt(trio: Trio) -> str:
    """The goal as the prompt of its scope. No typed prompt ends in a newline, so none can equal it."""
    return trio.goal.strip() + "\n"


def _title(trio: Trio) -> str:
    return title_of(trio.goal, 120)


def reviewed(store: Store, name: str, trio: Trio, scope: Snapshot | None) -> Proposal:
    """Validates a trio and applies the review's rules, whatever any review.md says."""
    terms, plan = contract.load(trio)
    run = seal.run_id(trio.values())
    if scope is None or run not in scope.runs:
        for source in (Source(names.GOAL, trio.goal), trio.contract, trio.plan):
            secrets.refuse(source.name, source.text)
    base = scope.header.base if scope else new_scope.base_commit(store, None)
    base_files = store.git.files(base) if base and store.git.commit(base) else {}
    findings = review_rules.review(terms, plan, base_files) + _failed_checks(terms, plan)
    if scope:
        findings += review_rules.open_questions(markdown.read(scope.text(names.GRILL) or "", names.GRILL))
    _refuse_blocking([_in_its_file(finding, trio) for finding in findings if finding.blocks], scope)
    return Proposal(name, run, trio, terms, plan, review.report(findings), scope)


def _failed_checks(terms: Contract, plan: Plan) -> list[Finding]:
    """The contract's own checks for the stage `sealed`, as far as they can be measured before any work."""
    checks = [(check.stage, Check(check.metric, check.op, check.value)) for check in terms.checks]
    metrics = {"seal_confirmed": 1, "requirements": len(terms.requirements), "units": len(plan.units)}
    failures = LIFECYCLE.with_checks(checks).check("sealed", metrics).failures
    return [Finding(File.CONTRACT, failure.in_words) for failure in failures if failure.actual is not None]


def _in_its_file(finding: Finding, trio: Trio) -> str:
    as_given = {File.CONTRACT: trio.contract.name, File.PLAN: trio.plan.name}
    return f"{as_given.get(finding.file, finding.file)}: {finding.message}"


def _refuse_blocking(findings: list[str], scope: Snapshot | None) -> None:
    if not findings:
        return
    lines = ["the review fails:", *(f"  {finding}" for finding in findings)]
    way_on = f"git forge edit {scope.name} FILE && git forge continue {scope.name}" if scope else "run this again"
    raise Refusal("\n".join(lines), f"Mend that, then: {way_on}")


def commit(store: Store, proposal: Proposal, sign: bool = False) -> Snapshot:
    """Seals a proposal in one commit, and approves its commands in this clone."""
    proposed_on = proposal.scope or _open(store, proposal)
    scope = Branch(store, proposed_on.name).update(lambda now: _sealing(proposal, proposed_on, now, sign))
    approvals.approve(store.git, proposal.run)
    return scope


def _open(store: Store, proposal: Proposal) -> Snapshot:
    title = _title(proposal.trio)
    root_commit = Draft(f"open: {title}", {})
    return new_scope.open_scope(store, _as_prompt(proposal.trio), title, lambda _: root_commit, proposal.name)


def _sealing(proposal: Proposal, proposed_on: Snapshot, now: Snapshot, sign: bool) -> list[Draft]:
    """The commit that puts the run in force on `now`, if one is needed."""
    run = proposal.run
    is_in_force = now.run == run
    has_changed = any(
        now.entry(name) != proposed_on.entry(name) for name in (*_TRIO_FILES, names.ISSUES, names.AMENDMENTS, names.RUN)
    )
    if has_changed and not is_in_force:
        raise ForgeError(f"{now.name} changed while it was being sealed", "Look at it again, and repeat the command.")
    files = {name: text for name, text in proposal.root.items() if now.text(name) != text}
    if is_in_force and not (files or sign or now.closed):
        now.seal()
        return []
    trailers = _trailers(proposal, superseded=None if is_in_force else now.run)
    files |= {**proposal.root, names.RUN: f"{run}\n", names.CLOSED: None}
    if run in now.runs:
        now.seal(run)
    else:
        files |= _run_files(proposal, trailers)
    subject = f"amend: {proposal.why}" if proposal.why else f"seal: {run}"
    return [*proposal.preceding, Draft(subject, files, trailers, sign)]


def _trailers(proposal: Proposal, superseded: str | None) -> dict[str, str]:
    trailers = {names.RUN_TRAILER: proposal.run}
    if superseded:
        trailers[names.SUPERSEDES_TRAILER] = superseded
        trailers[names.REASON_TRAILER] = proposal.why or "the scope's files were edited"
    if names.REVIEW in proposal.root:
        trailers[names.STEP_TRAILER] = review.STEP.name
        trailers[names.AUTHOR_TRAILER] = names.BY_HAND
    return trailers


def _run_files(proposal: Proposal, trailers: Mapping[str, str]) -> dict[str, Content]:
    """A new run's folder: the seal, the journal, the review and the empty drawers."""
    event = "sealed"
    if superseded := trailers.get(names.SUPERSEDES_TRAILER):
        event += f", superseding {superseded}: {one_line(trailers[names.REASON_TRAILER])}"
    files = seal.make(proposal.trio)
    files[names.JOURNAL] = f"# {proposal.run}\n\n- {event}\n"
    files[names.REVIEW] = markdown.write(proposal.review)
    files |= {f"{drawer}/{names.KEEP}": "" for drawer in names.DRAWERS}
    return {f"{names.run_folder(proposal.run)}/{name}": text for name, text in files.items()}


def confirm_resume(scope: Snapshot, run: str, given: Trio | None = None) -> None:
    """Confirms a run's seal, and refuses if the inputs differ from it. Writes nothing."""
    if run not in scope.runs:
        raise ForgeError(f"{scope.name} has no run {run}", f"Its runs are: {', '.join(scope.runs) or 'none'}.")
    sealed = scope.seal(run)
    if run != scope.run:
        successors = [amendment.run for amendment in amendments(scope) if amendment.supersedes == run]
        successor = successors[-1] if successors else scope.run
        raise Refusal(f"{run} is superseded by {successor}", f"Go on with: git forge run --resume {scope.run}")
    was = {"goal": sealed.goal, "contract": sealed.contract, "plan": sealed.plan, "planPath": sealed.plan_path}
    now = (given or scope.trio()).values()
    differing = [key for key in was if seal.canonical(was[key]) != seal.canonical(now[key])]
    if differing:
        diffs = "\n".join(_diff(key, was[key], now[key]) for key in differing)
        hint = f"Restore the input, or seal a successor: git forge amend {scope.name} --why '...'"
        raise Refusal(f"resume mismatch: {', '.join(differing)}\n{diffs}", hint)


def _diff(key: str, sealed: object, given: object) -> str:
    lines = difflib.unified_diff(_lines(sealed), _lines(given), f"sealed {key}", f"given {key}", lineterm="")
    return "\n".join(list(lines)[:MOST_DIFF_LINES])


def _lines(value: object) -> list[str]:
    text = value if isinstance(value, str) else json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False)
    return text.split("\n")
