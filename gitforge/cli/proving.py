"""Commands for the gates after the seal."""

import os
from typing import Annotated

from typer import Option

from gitforge.agents import choosing, loop
from gitforge.agents.driver import AgentAuthor
from gitforge.cli.looking import show_amendments
from gitforge.cli.options import Json, Model, Offline, Rev, Scope, Yes, opened, scoped
from gitforge.cli.sealing import show_proofs
from gitforge.cli.terminal import Terminal
from gitforge.files import write_file
from gitforge.gates import council as voting
from gitforge.gates import proof, validator
from gitforge.gates import publish as publishing
from gitforge.gates import write_up as reports
from gitforge.gates.recording import Run
from gitforge.gates.validator import Validated
from gitforge.store import approvals
from gitforge.store.amendments import amendments
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work, find_work, require_work
from gitforge.text import count, some

Approve = Annotated[bool, Option("--yes", "-y", help="Approve the plan's commands in this clone without being asked.")]
SignOff = Annotated[
    list[str] | None, Option(metavar="UNIT", help="Your word for a unit that no command can decide. May be repeated.")
]
Remote = Annotated[str | None, Option(metavar="NAME", help="By default the one that git push would use.")]


def _approved(store: Store, terminal: Terminal, scope: Snapshot, yes: bool) -> Run:
    run = Run.of(store, scope)
    if not approvals.is_approved(store.git, run.id):
        terminal.say(f"{run.id} was sealed elsewhere. It runs:")
        show_proofs(terminal, run.evidence.seal.plan["units"], run.plan.setup)
        if terminal.agrees("Run these commands on this machine?", yes):
            approvals.approve(store.git, run.id)
    return run


def _work(run: Run, terminal: Terminal, rev: str | None = None) -> Work:
    work, git = require_work(Bindings(run.store), run.scope, rev), run.store.git
    if work.branch and work.branch == git.head_branch() and git.text("--no-optional-locks", "status", "--porcelain"):
        terminal.note("Uncommitted changes do not count.", "wait")
    return work


def _failure(terminal: Terminal, tail: str, log: str = "") -> None:
    if tail:
        terminal.note("\n".join(f"    | {line}" for line in tail.split("\n")) + f"\n    The log: {log}" * bool(log))


def _show(terminal: Terminal, result: Validated) -> None:
    for verdict in result.units:
        terminal.field(verdict.unit, [verdict.outcome + f": {verdict.reason}" * bool(verdict.reason)], verdict.tone)
        terminal.field("", verdict.flipped, most=4)
        _failure(terminal, verdict.tail)
    terminal.field("Met", filter(None, [some((r for r, met in result.requirements.items() if met), 20)]), "good")
    terminal.field("Not met", filter(None, [some((r for r, met in result.requirements.items() if not met), 20)]), "bad")
    terminal.field("Problem", result.problems, "bad", most=10)
    terminal.field("Deleted", result.deleted_tests, "wait", most=10)
    terminal.field("Skipped", result.skipped_tests, "wait", most=10)


def _after(run: Run, result: Validated) -> str:
    if result.passed:
        return f"git forge publish {run.scope.name}"
    if result.needs_sign_off:
        return f"a person checks, then: git forge validate {run.scope.name} " + " ".join(
            f"--sign-off {u}" for u in result.waiting
        )
    return f"mend that and commit, then: git forge validate {run.scope.name}"


def _named(run: Run) -> dict[str, object]:
    return {"scope": run.scope.name, "run": run.id}


def council(
    scope: Scope = None,
    overrule: Annotated[str | None, Option(metavar="REASON", help="Go on despite a recorded NO_GO.")] = None,
    model: Model = None,
    offline: Offline = False,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """Take pre-flight votes: GO or NO_GO."""
    store, terminal, found = scoped(scope, as_json)
    if overrule is not None:
        decision = voting.overrule(run := Run.of(store, found), overrule)
    else:
        run, name = _approved(store, terminal, found, yes), model or store.git.setting("forge.model")
        member = choosing.choose(store.git, name, progress=terminal.progress) if name and not offline else None
        decision = voting.convene(run, member, terminal.progress)
        if member:
            terminal.progress(f"{member.name}: {member.tokens['input']:,} tokens in, {member.tokens['output']:,} out")
    for vote in decision.votes:
        terminal.field(
            vote.member, [f"{vote.vote:7}  {vote.reason}"], {voting.GO: "good", voting.NO_GO: "bad"}.get(vote.vote)
        )
    goes = decision.passed or bool(decision.overruled)
    terminal.say("GO" if decision.passed else "NO_GO" + ", overruled" * goes, "bold")
    following = (
        f"git forge start {found.name}"
        if goes
        else f"mend that and ask again, or: git forge council {found.name} --overrule 'why'"
    )
    return terminal.finish(_named(run) | decision._asdict(), following, goes)


def prove(
    scope: Scope = None,
    unit: Annotated[list[str] | None, Option(metavar="UNIT", help="Only this unit. May be repeated.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Reuse no evidence.")] = False,
    rev: Rev = None,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """Run each unit's commands on exactly the committed tree."""
    store, terminal, found = scoped(scope, as_json)
    run = _approved(store, terminal, found, yes)
    result = proof.prove(run, _work(run, terminal, rev), unit or (), fresh, terminal.progress)
    for row in result.units:
        terminal.field(row.unit, [row.outcome + f": {row.reason}" * bool(row.reason)], "good" if row.stands else "bad")
        _failure(terminal, row.tail, row.log)
    following = (
        f"git forge validate {found.name}"
        if result.passed
        else f"mend that and commit, then: git forge prove {found.name}"
    )
    return terminal.finish(_named(run) | result._asdict(), following, result.passed)


def validate(
    scope: Scope = None, sign_off: SignOff = None, rev: Rev = None, yes: Approve = False, as_json: Json = False
) -> int:
    """Trace each requirement to evidence, and see the tests fail without the change."""
    store, terminal, found = scoped(scope, as_json)
    run = _approved(store, terminal, found, yes)
    work = _work(run, terminal, rev)
    run, result = validator.validate(validator.sign_off(run, work, sign_off or ()), work, terminal.progress)
    _show(terminal, result)
    return terminal.finish(_named(run) | result._asdict(), _after(run, result), result.passed)


def _validated(run: Run, work: Work, terminal: Terminal) -> tuple[Run, Validated]:
    run, result = publishing.ensure_validated(run, work, terminal.progress)
    _show(terminal, result)
    return run, result


def go_on(store: Store, terminal: Terminal, scope: Snapshot, agent: AgentAuthor | None, yes: bool) -> int:
    """`run --resume` and `run --agent`: every gate not yet passed, up to a person's approval."""
    run = _approved(store, terminal, scope, yes)
    if agent:
        run = loop.build(run, agent, terminal.progress)
        terminal.field(
            "Tokens", [f"{agent.tokens['input']:,} in, {agent.tokens['output']:,} out"] * any(agent.tokens.values())
        )
    work = find_work(Bindings(store), run.scope)
    if work is None or not work.commits:
        return terminal.finish(_named(run), "commit the work" if work else f"git forge start {scope.name}")
    run, result = _validated(run, work, terminal)
    if result.passed and not publishing.is_approved(run, work):
        publishing.park(run, work)
        terminal.say("Parked: it waits for a person's approval.", "bold")
    return terminal.finish(_named(run) | result._asdict(), _after(run, result), result.passed)


def publish(
    scope: Scope = None,
    remote: Remote = None,
    sign_off: SignOff = None,
    force_with_lease: Annotated[
        bool, Option("--force-with-lease", help="After a rebase, replace your own old commits on the remote.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Prove and validate what is missing, ask for approval, and push the work with its scope."""
    store, terminal, found = scoped(scope, as_json)
    run = _approved(store, terminal, found, yes)
    work = _work(run, terminal)
    publishing.refuse_exposures(work)
    run, result = _validated(validator.sign_off(run, work, sign_off or ()), work, terminal)
    if result.needs_sign_off and terminal.agrees(f"Have you checked {some(result.waiting, 99)} yourself?"):
        run, result = _validated(validator.sign_off(run, work, result.waiting), work, terminal)
    outcome = _named(run) | result._asdict() | {"published": False}
    if not result.passed:
        return terminal.finish(outcome, _after(run, result), passed=False)
    metrics = work.metrics()
    terminal.field(
        "Changes", [f"{count(metrics['files_changed'], 'file')}, +{metrics['lines_added']} -{metrics['lines_deleted']}"]
    )
    show_amendments(terminal, amendments(run.scope))
    if not publishing.is_approved(run, work):
        run = publishing.park(run, work)
        if not (yes or terminal.interactive) or not terminal.agrees(
            f"Publish tree {work.tree[:12]} to {'/'.join(publishing.destination(work, remote))}?", yes
        ):
            terminal.say("Parked: it waits for a person's approval.", "bold")
            return terminal.finish(outcome, f"git forge publish {found.name} (--yes with no terminal)", passed=False)
    question = "The remote has your commits from before a rebase. Replace them, unless someone has pushed since?"
    pushed = publishing.publish(run, work, remote, may_replace=lambda: terminal.agrees(question, force_with_lease))
    text = reports.pull_request(run, work)
    terminal.say(f"\nPushed {pushed} and {store.branch(found.name)}. For the pull request:\n", "good")
    terminal.say(text.rstrip())
    following = f"open the pull request; once it is merged, git forge close {found.name}"
    return terminal.finish(outcome | {"published": True, "pushed": pushed, "pull_request": text}, following)


def report(
    scope: Scope = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Where to write it; - is stdout. By default inside .git."),
    ] = None,
    rev: Rev = None,
    as_json: Json = False,
) -> int:
    """Write the run up as one HTML page."""
    store, terminal = opened(as_json)
    found = Bindings(store).scope_to_read(scope)
    page = reports.page(run := Run.of(store, found), find_work(Bindings(store), found, rev))
    if output == "-":
        terminal.say(page.rstrip())
        return terminal.finish(_named(run) | {"html": page})
    path = os.path.abspath(output or store.git.local_path("reports", f"{found.name}.html"))
    write_file(path, page)
    terminal.say(path)
    return terminal.finish(_named(run) | {"path": path})
