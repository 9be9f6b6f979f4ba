"""Proposes a successor run: the root trio with wider or narrower bounds, or other proofs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import tomlkit

from gitforge import markdown, secrets
from gitforge.drafting import staleness
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.gates.run import no_such_unit
from gitforge.model import bounds, contract, names
from gitforge.model.seal import Source, Trio
from gitforge.scope import Proposal, reviewed
from gitforge.steps import goal
from gitforge.store.snapshot import Snapshot


class Wishes(NamedTuple):
    allow: Sequence[str] = ()
    deny: Sequence[str] = ()
    proofs: Mapping[str, list[str]] = {}  # by the unit's id


def propose(pipeline: Pipeline, scope: Snapshot, why: str, wishes: Wishes) -> Proposal:
    """Edits of earlier artifacts flow into the trio first."""
    if not why.strip():
        raise ForgeError("an amendment needs a reason", "Give one: --why 'the fix belongs in the parser'")
    scope = pipeline.resume(scope, until=goal.STEP.name)
    amended = _amended(scope.trio(), wishes)
    proposal = reviewed(pipeline.store, scope.name, amended, scope)
    root = amended.copies(names.PLAN_STEM)
    if staleness.has_steps(scope):
        root[names.REVIEW] = markdown.write(proposal.review)
    return proposal._replace(root=root, why=secrets.redact(why))


def _amended(trio: Trio, wishes: Wishes) -> Trio:
    contract.load(trio)  # what follows relies on the shape that this checks
    terms = _editable(trio.contract)
    plan = _editable(trio.plan)
    _change_bounds(terms["bounds"], wishes)
    _change_units(plan["units"], wishes)
    brief = goal.amended(trio.goal, trio.contract.data()["bounds"], terms["bounds"], wishes.proofs)
    return Trio(brief, _written(trio.contract, terms), _written(trio.plan, plan))


def _editable(source: Source) -> Any:
    """TOML keeps its comments and layout."""
    return tomlkit.parse(source.text) if source.extension == "toml" else source.data()


def _written(source: Source, data: Any) -> Source:
    if source.extension == "toml":
        return source._replace(text=tomlkit.dumps(data))
    if data == source.data():
        return source
    return source._replace(text=json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def _denied_by(deny: Sequence[str], pattern: str) -> str | None:
    return bounds.Bounds((), deny).denied_by(bounds.example(pattern))


def _change_bounds(limits: Any, wishes: Wishes) -> None:
    for pattern in (*wishes.allow, *wishes.deny):
        if problem := bounds.problem(pattern):
            raise ForgeError(problem)
    for pattern in wishes.allow:
        if pattern in limits.get("deny", ()):
            limits["deny"].remove(pattern)
        if wider := _denied_by([*limits.get("deny", ()), *wishes.deny], pattern):
            raise ForgeError(f"{pattern} would stay denied by {wider}", f"To lift that: --allow '{wider}'")
    for key, patterns in (("allow", wishes.allow), ("deny", wishes.deny)):
        for pattern in patterns:
            limits.setdefault(key, [])
            if pattern not in limits[key]:
                limits[key].append(pattern)


def _change_units(units: Any, wishes: Wishes) -> None:
    known = [unit["id"] for unit in units]
    for name in wishes.proofs:
        if name not in known:
            raise no_such_unit(name, known)
    for unit in units:
        if unit["id"] in wishes.proofs:
            unit.pop("manual", None)
            unit["proof"] = wishes.proofs[unit["id"]]
        denied_paths = [pattern for pattern in unit.get("paths", ()) if _denied_by(wishes.deny, pattern)]
        for pattern in denied_paths:
            unit["paths"].remove(pattern)
