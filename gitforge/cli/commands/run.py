"""`git forge run`"""

from typing import Annotated

from typer import Option

from gitforge import scope as scope_gate
from gitforge.cli import sealing
from gitforge.cli.options import (
    Agent,
    Json,
    Name,
    Scope,
    Sign,
    Yes,
    opened,
)
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.model.seal import Trio
from gitforge.store import approvals
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

MOST_JOBS = 32

GoalFile = Annotated[str | None, Option(metavar="FILE", help="The goal, to seal three files and not a drafted scope.")]
PlanFile = Annotated[str | None, Option(metavar="FILE", help="The plan, in TOML or JSON.")]
ContractFile = Annotated[
    str | None, Option(metavar="FILE", help="The contract. By default contract.toml beside the goal.")
]
Resume = Annotated[
    str | None, Option(metavar="RUN-ID", help="Confirm this run, and go on from the first gate not yet passed.")
]
Jobs = Annotated[
    int,
    Option(
        "--jobs", "-j", metavar="N", min=1, max=MOST_JOBS, help="How many independent units the agent does at once."
    ),
]


def command(
    scope: Scope = None,
    goal: GoalFile = None,
    plan: PlanFile = None,
    contract: ContractFile = None,
    name: Name = None,
    resume: Resume = None,
    agent: Agent = None,
    jobs: Jobs = 1,
    sign: Sign = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Seal a scope's goal, contract and plan: the Scope Gate. With --agent, have the work done too."""
    store, terminal = opened(as_json)
    trio = _trio_from_files(goal, plan, contract)
    if resume and not agent:
        agent = approvals.interrupted_agent(store.git, resume)
    if jobs > 1 and not agent:
        raise ForgeError("--jobs is for an agent's work", "Name one: --agent claude")
    if agent:
        from gitforge.agents.configured import agent_named

        agent_named(store.git, agent)  # a wrong name should stop this before anything is sealed
    if resume:
        snapshot = store.resolve(scope or name or resume)
        scope_gate.confirm_resume(snapshot, resume, trio)
        terminal.say(f"Resuming {resume}", "good")
        return _go_on(store, terminal, snapshot, agent, jobs, yes)
    if trio:
        proposal = scope_gate.propose_files(store, trio, name or scope)
    else:
        proposal = scope_gate.propose(store, Bindings(store).scope(scope))
    sealed = sealing.seal_if_agreed(store, terminal, proposal, yes, sign)
    if sealed is None:
        return 1
    if agent:
        return _go_on(store, terminal, sealed, agent, jobs, yes)
    return sealing.finish(store, terminal, sealed)


def _trio_from_files(goal: str | None, plan: str | None, contract: str | None) -> Trio | None:
    if goal and plan:
        return scope_gate.read_trio(goal, plan, contract)
    if goal or plan or contract:
        raise ForgeError("a run from files needs both --goal and --plan", "Give both.")
    return None


def _go_on(store: Store, terminal: Terminal, scope: Snapshot, agent: str | None, jobs: int, yes: bool) -> int:
    # Sealing alone needs none of the later gates, which are slow to load.
    from gitforge.cli import resuming

    return resuming.go_on(store, terminal, scope, agent, jobs, yes)
