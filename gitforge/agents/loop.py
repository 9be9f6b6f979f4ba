"""Has a coding agent work through a run's units. Only accepted attempts reach the work branch, a commit each."""

from typing import Any

from gitforge import markdown, secrets
from gitforge.agents.attempts import Attempt, Judged, Result, judge
from gitforge.agents.driver import AgentAuthor
from gitforge.drafting.author import DEFAULT_ATTEMPTS
from gitforge.errors import ForgeError, Refusal
from gitforge.files import fill
from gitforge.gates import links
from gitforge.gates.run import Run
from gitforge.gates.workbench import needs_before_work
from gitforge.git import EMPTY_TREE
from gitforge.model import names
from gitforge.model.contract import Unit
from gitforge.model.seal import Seal
from gitforge.store import approvals
from gitforge.store.binding import Bindings
from gitforge.store.branch import refuse_checked_out, swap
from gitforge.store.evidence import Record
from gitforge.store.history import Commit
from gitforge.store.work import Work
from gitforge.store.work_branch import work_branch
from gitforge.text import Progress, one_line, quiet
from gitforge.verdict.checkout import throwaway

MOST_PATCH_BYTES = 20_000


def build(run: Run, agent: AgentAuthor, progress: Progress = quiet) -> Run:
    """Redoes no finished unit."""
    git = run.store.git
    run.require_go()
    ref = f"refs/heads/{work_branch(run.store, run.scope)}"
    finished = _finished_units(run, git.commit(ref))
    # Only a kill or Ctrl-C leaves the agent's name behind, for `--resume` to go on with.
    approvals.approve(git, run.id, agent.name)
    try:
        for unit in run.plan.in_order():
            if unit.id not in finished:
                refuse_checked_out(git, ref)
                run = _build_unit(run, unit, ref, agent, progress)
    except ForgeError:
        approvals.approve(git, run.id)
        raise
    approvals.approve(git, run.id)
    return run


def _finished_units(run: Run, tip: str | None) -> set[str]:
    """A unit is finished once its commit is on the work branch, or the journal says that it needed none."""
    commits = Work(Bindings(run.store), run.scope, tip).commits if tip else []
    committed = {commit.trailer(names.UNIT_TRAILER) for commit in commits if not _is_outdated(run, commit)}
    return {unit.id for unit in run.plan.units if unit.id in committed or (unit.manual and _was_accepted(run, unit))}


def _is_outdated(run: Run, commit: Commit) -> bool:
    """Whether an amendment has since changed what its unit asks for."""
    made_under = commit.trailer(names.RUN_TRAILER)
    if made_under not in run.scope.runs:
        return False
    unit = commit.trailer(names.UNIT_TRAILER)
    return _task(run.scope.seal(made_under), unit) != _task(run.evidence.seal, unit)


def _task(seal: Seal, unit_id: str | None) -> object:
    """A unit's order and paths say nothing of what it is to do."""
    unit: dict[str, Any] = next((each for each in seal.plan["units"] if each["id"] == unit_id), {})
    requirements = [each["text"] for each in seal.contract["requirements"] if each["id"] in unit.get("covers", ())]
    return requirements, [unit.get(key) for key in ("title", "proof", "manual", "behaviour")]


def _journal_folder(run: Run, unit: Unit) -> str:
    return f"{run.evidence.folder}/{names.ATTEMPTS_DRAWER}/{unit.id}"


def _was_accepted(run: Run, unit: Unit) -> bool:
    folder = _journal_folder(run, unit)
    entries = (run.evidence.read(f"{folder}/{name}") for name in run.scope.entries(folder))
    return any(entry.get("outcome") == Result.ACCEPTED for entry in entries)


def _build_unit(run: Run, unit: Unit, ref: str, agent: AgentAuthor, progress: Progress) -> Run:
    git = run.store.git
    most_attempts = git.number("forge.attempts", DEFAULT_ATTEMPTS)
    needs = needs_before_work(run)._replace(lend=())  # an agent never gets what the policy lends
    feedback = ""
    for _ in range(most_attempts):
        tip = git.commit(ref)
        with throwaway(git, tip or "", needs, f"{run.id}/{unit.id}", progress) as checkout:
            tree = agent.work(checkout, _prompt(run, unit, feedback))
        attempt = Attempt(unit, agent.name, tip, tree)
        judged = judge(run, attempt, progress)
        if judged.commit:
            refuse_checked_out(git, ref)
            if not swap(git, ref, judged.commit, tip):
                raise ForgeError("the work branch moved during the attempt", f"Go on: git forge run --resume {run.id}")
        run = _journal(run, attempt, judged)
        progress(f"{unit.id}: {judged.result} {judged.reason}")
        if judged.result is Result.ACCEPTED:
            return run
        feedback = _feedback(run, attempt, judged)
    raise Refusal(
        f"{agent.name} did not finish {unit.id} in {most_attempts} attempts; last: {judged.result}, {judged.reason}",
        f"Finished units are kept. Try again: git forge run --resume {run.id} --agent {agent.name}",
    )


def _prompt(run: Run, unit: Unit, feedback: str) -> str:
    seal = run.evidence.seal
    return fill(
        "prompts/unit.md",
        unit=unit.id,
        title=unit.title,
        proof=_how_it_is_judged(unit),
        allow=markdown.span_list(seal.bounds.allow),
        create=markdown.span_list(seal.bounds.create) or "none",
        deny=markdown.span_list(seal.bounds.deny) or "nothing",
        goal=markdown.fenced(seal.goal),
        feedback=feedback,
    )


def _how_it_is_judged(unit: Unit) -> str:
    if unit.manual:
        return f"A person will check: {unit.manual}"
    if unit.behaviour == "docs":
        return "Change only docs."
    proof = f"Its proof: {markdown.span_list(unit.proof)}."
    if unit.behaviour == "same":
        return proof
    return f"{proof} Write a test that fails without your change. Every old test must still pass as it is."


def _feedback(run: Run, attempt: Attempt, judged: Judged) -> str:
    diff = run.store.git.call("diff-tree", "-p", attempt.start or EMPTY_TREE, attempt.tree).stdout
    patch = diff[:MOST_PATCH_BYTES].decode(errors="replace")
    return fill("prompts/feedback.md", reason=f"{judged.reason}\n{judged.details}", patch=markdown.fenced(patch))


def _journal(run: Run, attempt: Attempt, judged: Judged) -> Run:
    folder = _journal_folder(run, attempt.unit)
    number = len(run.scope.entries(folder)) + 1
    entry = {
        "unit": attempt.unit.id,
        "attempt": number,
        "agent": attempt.agent,
        "outcome": judged.result,
        "reason": one_line(secrets.redact(judged.reason), 300),
    }
    path = f"{folder}/{number:03}-{attempt.tree[:12]}.json"
    records: dict[str, Record] = {path: entry}
    if judged.shown and len(attempt.unit.covers) == 1:
        (requirement,) = attempt.unit.covers
        records |= links.record(run, requirement, [*links.of(run, requirement), *judged.shown])
    return run.record(f"build: {attempt.unit.id} attempt {number} {judged.result}", records)
