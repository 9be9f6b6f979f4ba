"""How a scope's run changed over time, and what each change widened."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gitforge.model.seal import Seal
from gitforge.store import history
from gitforge.store.snapshot import Snapshot


class Amendment(NamedTuple):
    run: str
    supersedes: str
    why: str
    by: str
    changes: list[str]


def amendments(scope: Snapshot) -> list[Amendment]:
    """Oldest first. Read from the commits that moved RUN, so one made by hand shows too."""
    if len(scope.runs) < 2:
        return []
    found = []
    for commit in reversed(history.commits(scope.git, "--full-history", "--no-merges", scope.tip, "--", "RUN")):
        run = Snapshot(scope.git, scope.name, commit.oid).run
        previous = Snapshot(scope.git, scope.name, commit.parents[0]).run if commit.parents else None
        if run and previous and run != previous:
            changes = list(differences(scope.seal(previous), scope.seal(run)))
            why = commit.trailer("Forge-Reason") or "no reason given"
            found.append(Amendment(run, previous, why, commit.committer, changes))
    return found


def differences(old: Seal, new: Seal) -> Iterator[str]:
    yield from (f"widened: allows {p}" for p in new.bounds.allow if p not in old.bounds.allow)
    yield from (f"widened: no longer denies {p}" for p in old.bounds.deny if p not in new.bounds.deny)
    yield from (f"narrowed: denies {p}" for p in new.bounds.deny if p not in old.bounds.deny)
    yield from (f"narrowed: no longer allows {p}" for p in old.bounds.allow if p not in new.bounds.allow)
    yield from _by_id("requirement", old.contract.get("requirements"), new.contract.get("requirements"))
    yield from _by_id("unit", old.plan["units"], new.plan["units"])
    if old.contract.get("checks") != new.contract.get("checks"):
        yield "changed the contract's checks"
    if old.plan.get("setup") != new.plan.get("setup"):
        yield f"changed setup to {new.plan.get('setup', [])}"
    if old.goal != new.goal:
        yield "changed the goal's text"


def _by_id(noun: str, *sides: Any) -> Iterator[str]:
    old, new = (
        {str(row.get("id")): row for row in side if isinstance(row, dict)} if isinstance(side, list) else {}
        for side in sides
    )
    yield from (f"dropped {noun} {name}" for name in old if name not in new)
    for name, row in new.items():
        if name not in old:
            yield f"added {noun} {name}"
        elif keys := [key for key in sorted({*row, *old[name]}) if row.get(key) != old[name].get(key)]:
            yield f"changed {noun} {name}: " + "; ".join(f"{key} is now {row.get(key)!r}" for key in keys)
