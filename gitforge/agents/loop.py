"""Has a coding agent work through a run's units. The gates judge each attempt; the agent's word counts for nothing."""

from typing import NamedTuple

from gitforge import markdown, secrets
from gitforge.agents.driver import AgentAuthor
from gitforge.drafting.author import DEFAULT_ATTEMPTS
from gitforge.errors import ForgeError, Refusal
from gitforge.files import fill
from gitforge.gates import proof, validator
from gitforge.gates.recording import Run
from gitforge.git import EMPTY_TREE
from gitforge.model.contract import Unit
from gitforge.model.names import AUTHOR_TRAILER, SCOPE_TRAILER, UNIT_TRAILER
from gitforge.store import approvals, history, leaks, work_branch
from gitforge.store.binding import Bindings
from gitforge.store.branch import commit_tree, message, refuse_checked_out, swap
from gitforge.store.work import Work
from gitforge.text import Progress, one_line, quiet, some
from gitforge.verdict.checkout import throwaway


class Attempt(NamedTuple):
    tree: str
    outcome: str  # accepted, strayed, or unproven
    reason: str = ""
    commit: str | None = None  # None where the unit needed no change
    details: str = ""  # for the agent; never committed


def _prompt(run: Run, unit: Unit, feedback: str) -> str:
    flips = " It must also fail without your change, so write a test for it." * (unit.behaviour == "new")
    limits = run.evidence.seal.bounds
    return fill(
        "prompts/unit.md",
        unit=unit.id,
        title=unit.title,
        proof=f"A person will check: {unit.manual}"
        if unit.manual
        else f"Its proof: {markdown.span_list(unit.proof)}.{flips}",
        allow=markdown.span_list(limits.allow),
        deny=markdown.span_list(limits.deny) or "nothing",
        goal=markdown.fenced(run.evidence.seal.goal),
        feedback=feedback,
    )


def _judge(run: Run, unit: Unit, tip: str | None, tree: str, agent: str, progress: Progress) -> Attempt:
    git, bindings = run.store.git, Bindings(run.store)
    changes = history.difference(git, tip or EMPTY_TREE, tree)
    if strays := [f"{c.path} ({rule})" for c in changes if (rule := run.evidence.seal.bounds.objection(c.path))]:
        return Attempt(tree, "strayed", f"outside the bounds: {some(strays)}")
    if not changes:
        return Attempt(tree, "accepted") if unit.manual else Attempt(tree, "unproven", "no file was changed")
    if leaking := [secrets.redact(change.path) for change in changes if leaks.holds_new_secret(git, change, tip)]:
        advice = "read it from the environment, or use a plain placeholder such as 'password'"
        return Attempt(tree, "strayed", f"{some(leaking)} holds a key or a password; {advice}")
    trailers = {SCOPE_TRAILER: run.scope.name, UNIT_TRAILER: unit.id, AUTHOR_TRAILER: agent}
    commit = commit_tree(git, tree, [tip] if tip else [], message(f"{unit.id}: {unit.title}", trailers))
    # Judged as if it were all the work, so that an earlier unit's tests cannot speak for it.
    with proof.bench(run, Work(bindings, run.scope, commit, since=tip), progress) as on:
        (verdict,) = validator.examine(on, [unit], proof.run_units(run, on, [unit], lambda _: False))
    if not verdict.failed:
        return Attempt(tree, "accepted", verdict.outcome, commit)
    return Attempt(tree, "unproven", f"{verdict.outcome}: {verdict.reason}", details=verdict.tail)


def _journal(run: Run, unit: Unit, agent: str, attempt: Attempt) -> Run:
    folder = f"{run.evidence.folder}/workflows/{unit.id}"
    number = len(run.scope.entries(folder)) + 1
    reason = one_line(secrets.redact(attempt.reason), 300)
    entry = {"unit": unit.id, "attempt": number, "agent": agent, "outcome": attempt.outcome, "reason": reason}
    subject = f"build: {unit.id} attempt {number} {attempt.outcome}"
    return run.record(subject, {f"{folder}/{number:03}-{attempt.tree[:12]}.json": entry})


def _build_unit(run: Run, unit: Unit, ref: str, agent: AgentAuthor, progress: Progress) -> Run:
    git, feedback = run.store.git, ""
    attempts = git.number("forge.attempts", DEFAULT_ATTEMPTS)
    for _ in range(attempts):
        tip = git.commit(ref)
        with throwaway(git, tip or "", run.plan.setup, f"{run.id}/{unit.id}", progress) as checkout:
            tree = agent.work(checkout, _prompt(run, unit, feedback))
        attempt = _judge(run, unit, tip, tree, agent.name, progress)
        if attempt.commit:
            refuse_checked_out(git, ref)
            if not swap(git, ref, attempt.commit, tip):
                raise ForgeError("the work branch moved during the attempt", f"Go on: git forge run --resume {run.id}")
        run = _journal(run, unit, agent.name, attempt)
        progress(f"{unit.id}: {attempt.outcome} {attempt.reason}")
        if attempt.outcome == "accepted":
            return run
        patch = git.call("diff-tree", "-p", tip or EMPTY_TREE, tree).stdout[:20_000].decode(errors="replace")
        feedback = fill(
            "prompts/feedback.md", reason=f"{attempt.reason}\n{attempt.details}", patch=markdown.fenced(patch)
        )
    raise Refusal(
        f"{agent.name} did not finish {unit.id} in {attempts} attempts; last: {attempt.outcome}, {attempt.reason}",
        f"Finished units are kept. Try again: git forge run --resume {run.id} --agent {agent.name}",
    )


def _finished(run: Run, tip: str | None) -> set[str | None]:
    """A unit is finished once its commit is on the work branch, or the journal says that it needed none."""
    commits = Work(Bindings(run.store), run.scope, tip).commits if tip else []
    done = {commit.trailer(UNIT_TRAILER) for commit in commits}
    for unit in (unit for unit in run.plan.units if unit.manual):
        folder = f"{run.evidence.folder}/workflows/{unit.id}"
        if any(
            run.evidence.read(f"{folder}/{name}").get("outcome") == "accepted" for name in run.scope.entries(folder)
        ):
            done.add(unit.id)
    return done


def build(run: Run, agent: AgentAuthor, progress: Progress = quiet) -> Run:
    """Only accepted attempts reach the work branch, a commit each."""
    run.require_go()
    ref = f"refs/heads/{work_branch.work_branch(run.store, run.scope)}"
    finished = _finished(run, run.store.git.commit(ref))
    approvals.approve(run.store.git, run.id, agent.name)
    try:
        for unit in (unit for unit in run.plan.in_order() if unit.id not in finished):
            refuse_checked_out(run.store.git, ref)
            run = _build_unit(run, unit, ref, agent, progress)
    except ForgeError:
        approvals.approve(run.store.git, run.id)
        raise
    # Only a kill or Ctrl-C leaves the agent's name behind, for `--resume` to go on with.
    approvals.approve(run.store.git, run.id)
    return run
