"""Commands that seal a run and start its work."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gitforge import scope as gate
from gitforge.cli.options import Agent, Json, Name, Offline, Scope, Sign, Yes, opened, scoped
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.model.seal import Trio
from gitforge.steps import review
from gitforge.store import approvals
from gitforge.store import work_branch as starting
from gitforge.store.amendments import differences
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line, path_on_one_line, some, title_of

if TYPE_CHECKING:
    from gitforge.agents.driver import AgentAuthor


def show_bounds(terminal: Terminal, allow: Sequence[str], deny: Sequence[str]) -> None:
    terminal.field("Allowed", ["  ".join(allow)] if allow else [])
    terminal.field("Denied", ["  ".join(deny)] if deny else [])


def show_proofs(terminal: Terminal, units: Iterable[Mapping[str, Any]], setup: Iterable[str] = ()) -> None:
    """Every command, in full: agreeing to a run is agreeing to run these."""
    users: dict[str, list[str]] = {}
    for unit in units:
        for command in unit.get("proof") or ["a person signs off"]:
            users.setdefault(command, []).append(unit["id"])
    terminal.field("Setup", setup)
    terminal.field("Proof", (c + f"   ({some(ids)})" * (len(users) > 1) for c, ids in users.items()))


def _seal(store: Store, terminal: Terminal, proposal: gate.Proposal, yes: bool, sign: bool) -> Snapshot | None:
    terminal.say(f"{store.branch(proposal.name)}   {proposal.run}\n", "bold")
    terminal.field("Goal", [title_of(proposal.trio.goal, 240)])
    terminal.field("", (one_line(f"{r.id} {r.text}", 240) for r in proposal.contract.requirements), most=12)
    show_bounds(terminal, proposal.contract.bounds.allow, proposal.contract.bounds.deny)
    show_proofs(terminal, (unit.model_dump() for unit in proposal.plan.units), proposal.plan.setup)
    terminal.field("Warning", (entry.text for entry in review.findings(proposal.review)), "wait", most=8)
    if proposal.scope and proposal.scope.run not in (None, proposal.run):
        terminal.field("Changes", differences(proposal.scope.seal(), proposal.sealed()), "wait")
    if not terminal.agrees("Seal it?", yes):
        if terminal.interactive:
            return None
        raise ForgeError(
            "sealing is a person's decision, and there is no terminal to ask on", "A person agrees by adding --yes."
        )
    scope = gate.commit(store, proposal, sign)
    terminal.say(f"\nSealed {proposal.run}", "good")
    return scope


def seal_and_start(store: Store, terminal: Terminal, scope: Snapshot) -> int:
    sealed = gate.commit(store, gate.propose(store, scope))
    terminal.say(f"Sealed {sealed.run}", "good")
    return _start(store, terminal, sealed)


def _trio(goal: str | None, plan: str | None, contract: str | None) -> Trio | None:
    if goal and plan:
        return gate.read_trio(goal, plan, contract)
    if goal or plan or contract:
        raise ForgeError("a run from files needs both --goal and --plan", "Give both.")
    return None


def run(
    scope: Scope = None,
    goal: Annotated[
        str | None, Option(metavar="FILE", help="The goal, to seal three files and not a drafted scope.")
    ] = None,
    plan: Annotated[str | None, Option(metavar="FILE", help="The plan, in TOML or JSON.")] = None,
    contract: Annotated[
        str | None, Option(metavar="FILE", help="The contract. By default contract.toml beside the goal.")
    ] = None,
    name: Name = None,
    resume: Annotated[
        str | None, Option(metavar="RUN-ID", help="Confirm this run, and go on from the first gate not yet passed.")
    ] = None,
    agent: Agent = None,
    sign: Sign = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Seal a scope's goal, contract and plan: the Scope Gate. With --agent, have the work done too."""
    store, terminal = opened(as_json)
    trio = _trio(goal, plan, contract)
    worker = _worker(store, terminal, agent or (resume and approvals.interrupted_agent(store.git, resume)))
    if resume:
        sealed: Snapshot | None = gate.resume(store.resolve(scope or name or resume), resume, trio).scope
        terminal.say(f"Resuming {resume}", "good")
    else:
        proposal = (
            gate.propose_files(store, trio, name or scope)
            if trio
            else gate.propose(store, Bindings(store).scope(scope))
        )
        sealed = _seal(store, terminal, proposal, yes, sign)
    if sealed is None:
        return 1
    if resume or worker:
        from gitforge.cli import proving

        return proving.go_on(store, terminal, sealed, worker, yes)
    return terminal.finish({"scope": sealed.name, "run": sealed.run}, _after_sealing(store, sealed))


def _worker(store: Store, terminal: Terminal, agent: str | None) -> "AgentAuthor | None":
    if not agent:
        return None
    from gitforge.agents.driver import AgentAuthor

    return AgentAuthor(store.git, agent, terminal.progress)


def _after_sealing(store: Store, scope: Snapshot) -> str:
    binding = Bindings(store).current()
    return f"git forge {'publish' if binding and binding.scope == scope.name else 'start'} {scope.name}"


def amend(
    why: Annotated[str, Option(metavar="TEXT", help="The reason, which reviewers will see.")],
    scope: Scope = None,
    allow: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Admit these paths too. May be repeated.")
    ] = None,
    deny: Annotated[list[str] | None, Option(metavar="PATTERN", help="Keep these paths out. May be repeated.")] = None,
    proof: Annotated[
        list[str] | None, Option(metavar="UNIT=COMMAND", help="Replace a unit's proof. May be repeated.")
    ] = None,
    sign: Sign = False,
    offline: Offline = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Seal a successor run, with these changes and any edits made since the seal."""
    from gitforge.agents import choosing
    from gitforge.drafting.pipeline import Pipeline
    from gitforge.gates import amending as amending

    store, terminal, found = scoped(scope, as_json)
    proofs: dict[str, list[str]] = {}
    for unit, equals, command in (given.partition("=") for given in proof or ()):
        if not equals:
            raise ForgeError(f"--proof {unit!r} names no unit", "Write it as --proof 'U1=pytest tests/test_login.py'")
        proofs.setdefault(unit.strip(), []).append(command)
    author = choosing.choose(store.git, offline=offline, progress=terminal.progress)
    pipeline = Pipeline(store, author=author, progress=terminal.progress)
    proposal = amending.propose(pipeline, found, why, allow or (), deny or (), proofs)
    if (sealed := _seal(store, terminal, proposal, yes, sign)) is None:
        return 1
    return terminal.finish({"scope": sealed.name, "run": sealed.run}, _after_sealing(store, sealed))


def _start(store: Store, terminal: Terminal, scope: Snapshot, here: bool = False, worktree: str | None = None) -> int:
    from gitforge.install import hooks

    started = starting.start(store, scope, here, worktree)
    terminal.say(f"On {started.branch}" + f" in {started.folder}" * bool(worktree))
    if where := hooks.ensure(store.git.at(started.folder)):
        terminal.say(f"Hooks installed in {where}")
    brief = f"Do what `git forge show {scope.name}` says, commit it, and run `git forge validate` until it passes."
    terminal.say(f"\nFor a coding agent:\n  {brief}")
    found = {"scope": scope.name, "run": scope.run, **started._asdict(), "brief": brief}
    return terminal.finish(found, "commit the work, then git forge publish")


def start(
    scope: Scope = None,
    here: Annotated[bool, Option("--here", help="Bind the current branch.")] = False,
    worktree: Annotated[str | None, Option(metavar="DIR", help="Work in a new linked worktree.")] = None,
    as_json: Json = False,
) -> int:
    """Create and bind work/<scope>, and install the hooks."""
    return _start(*scoped(scope, as_json), here, worktree)


def drop(scope: Scope = None, as_json: Json = False) -> int:
    """Take strays that added a file or touched a denied path out of the unpushed commits. Your files stay."""
    from gitforge.store import dropping
    from gitforge.store.work import require_work

    store, terminal, found = scoped(scope, as_json)
    dropped = dropping.drop(require_work(Bindings(store), found))
    if dropped.paths:
        terminal.field("Dropped", map(path_on_one_line, dropped.paths), most=20)
        terminal.field("Was", (f"{branch} at {tip[:12]}" for branch, tip in dropped.old_tips.items()))
    else:
        terminal.say(f"No unpushed commit of {found.name} has such a stray")
    return terminal.finish(dropped, f"git forge status {found.name}")


def close(scope: Scope = None, as_json: Json = False) -> int:
    """Hide a finished scope. Its prompt, given again, reopens it."""
    store, terminal, found = scoped(scope, as_json)
    gate.close(store, found)
    terminal.say(f"Closed {found.name}")
    return terminal.finish({"scope": found.name, "closed": True}, "git forge sync" if store.git.remotes else None)
