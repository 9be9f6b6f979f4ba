"""The Scope Gate: seals a goal, a contract and a plan under their run id."""

import difflib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitforge import markdown, secrets
from gitforge.drafting import staleness
from gitforge.errors import ForgeError, Refusal
from gitforge.files import read_file
from gitforge.lifecycle import LIFECYCLE, Check
from gitforge.model import contract, seal
from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, DRAWERS, RUN_TRAILER, STEP_TRAILER
from gitforge.model.seal import Source, Trio
from gitforge.objects import Content
from gitforge.steps import DEFAULT_STEPS, Step, review, review_rules
from gitforge.store import approvals, new_scope
from gitforge.store.amendments import amendments
from gitforge.store.branch import Branch, Draft
from gitforge.store.evidence import Evidence
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line, title_of

_ROOT_FILES = ("GOAL.md", *(f"{stem}.{kind}" for stem in ("contract", "plan") for kind in seal.EXTENSIONS))


class Proposal(NamedTuple):
    """A trio that has passed the review and waits for a person's yes."""

    name: str
    run: str
    trio: Trio
    contract: contract.Contract
    plan: contract.Plan
    review: markdown.Document
    scope: Snapshot | None  # None until a trio from files has a scope
    root: Mapping[str, Content] = {}  # what sealing also writes at the branch's root
    why: str = ""

    def sealed(self) -> seal.Seal:
        return seal.confirm(self.run, {name: text.encode() for name, text in seal.make(self.trio).items()})


def read_trio(goal: str, plan: str, contract_file: str | None = None) -> Trio:
    """The contract defaults to the one beside the goal."""
    folder = goal[: len(goal) - len(goal.rpartition("/")[2])]
    paths = (goal, contract_file or f"{folder}contract.toml", plan)
    sources = [Source(path.rpartition("/")[2], read_file(path, seal.MAX_INPUT_BYTES)) for path in paths]
    return Trio(sources[0].text, sources[1], sources[2])


def reviewed(store: Store, name: str, trio: Trio, scope: Snapshot | None) -> Proposal:
    """Validates a trio and applies the review's rules, whatever any review.md says."""
    terms, plan = contract.load(trio)
    run = seal.run_id(trio.values())
    if scope is None or run not in scope.runs:
        for file in (Source("GOAL.md", trio.goal), trio.contract, trio.plan):
            secrets.refuse(file.name, file.text)
    base = scope.header.base if scope else new_scope.base_commit(store, None)
    findings = review_rules.review(terms, plan, store.git.files(base) if base and store.git.commit(base) else ())
    early = LIFECYCLE.with_checks((c.stage, Check(c.metric, c.op, c.value)) for c in terms.checks)
    sizes = {"seal_confirmed": 1, "requirements": len(terms.requirements), "units": len(plan.units)}
    findings += [
        review_rules.Finding(f"contract: {f}") for f in early.check("sealed", sizes).failures if f.actual is not None
    ]
    files = {"contract:": f"{trio.contract.name}:", "plan:": f"{trio.plan.name}:"}
    blocking = [f.text.partition(" ") for f in findings if f.blocks]
    _refuse([f"{files[which]} {text}" for which, _, text in blocking], scope)
    return Proposal(name, run, trio, terms, plan, review.report(findings), scope)


def _refuse(blocking: list[str], scope: Snapshot | None) -> None:
    if blocking:
        mend = f"git forge edit {scope.name} FILE && git forge continue {scope.name}" if scope else "run this again"
        raise Refusal("the review fails:\n" + "\n".join(f"  {text}" for text in blocking), f"Mend that, then: {mend}")


def propose(store: Store, scope: Snapshot, steps: Sequence[Step] = DEFAULT_STEPS) -> Proposal:
    """The trio at the root of a scope's branch."""
    if due := staleness.due(steps, scope):
        raise Refusal(f"these steps are missing or stale: {', '.join(due)}", f"Run: git forge continue {scope.name}")
    proposal = reviewed(store, scope.name, scope.trio(), scope)
    if not staleness.has_steps(scope):
        return proposal
    written = markdown.read(scope.text(review.FILE) or "", review.FILE)
    _refuse([f"{review.FILE}: {entry.text}" for entry in written.items(review.BLOCKING)], scope)
    return proposal._replace(review=written)


def _as_prompt(goal: str) -> tuple[str, str]:
    """A goal as the prompt of its scope, which no typed prompt can equal, and its title."""
    return goal.strip() + "\n", title_of(goal, 120)


def propose_files(store: Store, trio: Trio, name: str | None = None) -> Proposal:
    """A trio from files. A `name` that such a trio has had before gives that scope a successor run."""
    scope = store.find(name) if name else None
    if scope is None or staleness.has_steps(scope):
        name, scope = new_scope.place(store, *_as_prompt(trio.goal), name)
    proposal = reviewed(store, name or "", trio, scope)
    return proposal._replace(root={**dict.fromkeys(_ROOT_FILES), **trio.copies("plan")})


def commit(store: Store, proposal: Proposal, sign: bool = False) -> Snapshot:
    """Seals a proposal in one commit, and approves its commands in this clone."""
    prompt, title = _as_prompt(proposal.trio.goal)
    opened = proposal.scope or new_scope.open_scope(
        store, prompt, title, lambda _: Draft(f"open: {title}", {}), proposal.name
    )
    scope = Branch(store, opened.name).update(lambda now: _sealing(proposal, opened, now, sign))
    approvals.approve(store.git, proposal.run)
    return scope


def _sealing(proposal: Proposal, read: Snapshot, now: Snapshot, sign: bool) -> list[Draft]:
    run, folder = proposal.run, f"runs/{proposal.run}"
    if now.run != run and any(now.entry(name) != read.entry(name) for name in (*_ROOT_FILES, "RUN")):
        raise ForgeError(f"{now.name} changed while it was being sealed", "Look at it again, and repeat the command.")
    root = {name: text for name, text in proposal.root.items() if now.text(name) != text}
    if now.run == run and not (root or sign or now.closed):
        now.seal()
        return []
    files: dict[str, Content] = {**root, "RUN": f"{run}\n", "CLOSED": None}
    trailers, previous = {RUN_TRAILER: run}, now.run if now.run != run else None
    if previous:
        trailers |= {"Forge-Supersedes": previous, "Forge-Reason": proposal.why or "the scope's files were edited"}
    if review.FILE in proposal.root:
        trailers |= {STEP_TRAILER: review.STEP.name, AUTHOR_TRAILER: BY_HAND}
    event = "sealed" + (f", superseding {previous}: {one_line(trailers['Forge-Reason'])}" if previous else "")
    if run in now.runs:
        now.seal(run)
    else:
        written = {"LOOP-LOG.md": f"# {run}\n\n- {event}\n", "review.md": markdown.write(proposal.review)}
        kept = {f"{drawer}/.gitkeep": "" for drawer in DRAWERS}
        files |= {f"{folder}/{name}": text for name, text in (seal.make(proposal.trio) | written | kept).items()}
    subject = f"amend: {proposal.why}" if proposal.why else f"seal: {run}"
    return [Draft(subject, files, trailers, sign)]


def resume(scope: Snapshot, run: str, given: Trio | None = None) -> Evidence:
    """Confirms a run's seal and compares the inputs with it. Writes nothing."""
    if run not in scope.runs:
        raise ForgeError(f"{scope.name} has no run {run}", f"Its runs are: {', '.join(scope.runs) or 'none'}.")
    sealed = scope.seal(run)
    if run != scope.run:
        successor = next((a.run for a in reversed(amendments(scope)) if a.supersedes == run), scope.run)
        raise Refusal(f"{run} is superseded by {successor}", f"Go on with: git forge run --resume {scope.run}")
    was = {"goal": sealed.goal, "contract": sealed.contract, "plan": sealed.plan, "planPath": sealed.plan_path}
    now = (given or scope.trio()).values()
    if differing := [key for key in was if seal.canonical(was[key]) != seal.canonical(now[key])]:
        diffs = "\n".join(line for key in differing for line in _diff(key, was[key], now[key]))
        hint = f"Restore the input, or seal a successor: git forge amend {scope.name} --why '...'"
        raise Refusal(f"resume mismatch: {', '.join(differing)}\n{diffs}", hint)
    return Evidence(scope)


def _diff(key: str, *sides: object) -> list[str]:
    old, new = ((side if isinstance(side, str) else seal.pretty(side)).split("\n") for side in sides)
    return list(difflib.unified_diff(old, new, f"sealed {key}", f"given {key}", lineterm=""))[:200]


def close(store: Store, scope: Snapshot) -> Snapshot:
    """Hides a scope from `list`. Its seals and evidence stay."""
    closing = Draft("close", {"CLOSED": ""})
    return Branch(store, scope.name).update(lambda now: [] if now.closed else [closing])
