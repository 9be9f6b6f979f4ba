"""Judges one attempt of an agent at one unit. The agent's word counts for nothing."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from gitforge import secrets
from gitforge.gates import validator
from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.gates.workbench import open_workbench
from gitforge.git import EMPTY_TREE, Change
from gitforge.model import names
from gitforge.model.contract import Unit
from gitforge.store import history, leaks
from gitforge.store.asks import Ask
from gitforge.store.binding import Bindings
from gitforge.store.branch import commit_tree, message
from gitforge.store.work import Work, newness
from gitforge.text import Progress, some


class Result(StrEnum):
    ACCEPTED = "accepted"
    STRAYED = "strayed"
    UNPROVEN = "unproven"
    UNCHANGED = "unchanged"  # a manual unit, which is left to a person
    BLOCKED = "blocked"  # the agent's own program refused one of its edits
    ASKED = "asked"
    CONFLICT = "conflict"


class Attempt(NamedTuple):
    unit: Unit
    agent: str
    start: str | None  # the work branch's tip; None in a new repository
    tree: str  # what the agent left
    ask: Ask | None = None
    refused_edits: Sequence[str] = ()
    is_for_all: bool = False  # whether it has to mend the whole work, and not only to do its unit


class Judged(NamedTuple):
    result: Result
    reason: str = ""
    commit: str | None = None  # of an accepted attempt
    details: str = ""  # for the agent; never committed
    shown: Sequence[str] = ()  # the tests that fail without this attempt


def judge(run: Run, attempt: Attempt, progress: Progress) -> Judged:
    if attempt.ask:
        return Judged(Result.ASKED, attempt.ask.why, details="The bounds above are the ones in force now.")
    changes = history.difference(run.store.git, attempt.start or EMPTY_TREE, attempt.tree)
    if unwritten := sorted(set(attempt.refused_edits).difference(change.path for change in changes)):
        return Judged(
            Result.BLOCKED,
            f"its program does not let it edit {some(unwritten)} unattended",
            details="Do without that file, or ask a person to make the change.",
        )
    if not changes and attempt.unit.manual and not attempt.is_for_all:
        return Judged(Result.UNCHANGED, "so all of it is left to a person")
    if not changes:
        return Judged(Result.UNPROVEN, "no file was changed")
    if reason := _why_strayed(run, attempt, changes) or _why_leaking(run, attempt, changes):
        return Judged(Result.STRAYED, reason)
    commit = commit_of(run, attempt)
    validated = _validated(run, attempt, commit, progress)
    if attempt.is_for_all:
        return failure_in(validated) or Judged(Result.ACCEPTED, "the units pass together", commit)
    return failure_in(validated) or Judged(Result.ACCEPTED, validated.units[0].outcome, commit, shown=validated.shown)


def failure_in(validated: Validated) -> Judged | None:
    failures = [finding for finding in validated.findings if finding.fails]
    if not failures:
        return None
    reason = "; ".join(f"{finding.kind}: {finding.text}" for finding in failures)
    details = "\n".join(f"{finding.remedy}\n{finding.tail}" for finding in failures)
    return Judged(Result.UNPROVEN, reason, details=details)


def _why_strayed(run: Run, attempt: Attempt, changes: list[Change]) -> str | None:
    is_new = newness(Bindings(run.store), run.scope, attempt.start)
    strays = []
    for change in changes:
        if rule := run.evidence.seal.bounds.objection(change.path, is_new):
            strays.append(f"{change.path} ({rule})")
    return f"outside the bounds: {some(strays)}" if strays else None


def _why_leaking(run: Run, attempt: Attempt, changes: list[Change]) -> str | None:
    paths = [change.path for change in changes if leaks.holds_new_secret(run.store.git, change, attempt.start)]
    if not paths:
        return None
    advice = "read it from the environment, or use a plain placeholder such as 'password'"
    return f"{secrets.redact(some(paths))} holds a key or a password; {advice}"


def commit_of(run: Run, attempt: Attempt, is_joined: bool = False) -> str:
    unit = attempt.unit
    trailers = {names.SCOPE_TRAILER: run.scope.name, names.UNIT_TRAILER: unit.id, names.AUTHOR_TRAILER: attempt.agent}
    trailers[names.RUN_TRAILER] = run.id
    if is_joined:
        trailers[names.JOINED_TRAILER] = "true"
    parents = [attempt.start] if attempt.start else []
    return commit_tree(run.store.git, attempt.tree, parents, message(f"{unit.id}: {unit.title}", trailers))


def _validated(run: Run, attempt: Attempt, commit: str, progress: Progress) -> Validated:
    """Judged as if it were all the work, so that an earlier unit's tests cannot speak for it."""
    since = None if attempt.is_for_all else attempt.start
    work = Work(Bindings(run.store), run.scope, commit, since=since)
    with open_workbench(run, work, progress) as on:
        return validator.examine(run, on, run.plan.in_order() if attempt.is_for_all else [attempt.unit])
