"""The record of an agent's attempts, and which units need no more."""

from typing import Any

from gitforge import secrets
from gitforge.agents.attempts import Attempt, Judged, Result
from gitforge.gates import links
from gitforge.gates.run import Run
from gitforge.model import names
from gitforge.model.contract import Unit
from gitforge.model.seal import Seal
from gitforge.store.binding import Bindings
from gitforge.store.evidence import Record
from gitforge.store.history import Commit
from gitforge.store.work import Work
from gitforge.text import one_line


def finished_units(run: Run, tip: str | None) -> set[str]:
    """A unit is finished once its commit is on the work branch, or an earlier version accepted it without one."""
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


def record(run: Run, attempt: Attempt, judged: Judged) -> Run:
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
