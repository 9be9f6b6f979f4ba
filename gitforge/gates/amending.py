"""Proposes a successor run: with wider or narrower bounds, with other proofs, or with what the work has needed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import tomlkit

from gitforge import markdown, secrets
from gitforge.drafting import staleness
from gitforge.drafting.pipeline import Pipeline, context_for
from gitforge.errors import ForgeError
from gitforge.gates.run import no_such_unit
from gitforge.model import bounds, brief, contract, names
from gitforge.model.seal import Source, Trio, run_id
from gitforge.scope import Proposal, reviewed
from gitforge.steps import goal, limits, review, written_units
from gitforge.store import asks
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import find_work
from gitforge.survey import Survey


class Wishes(NamedTuple):
    allow: Sequence[str] = ()
    create: Sequence[str] = ()
    deny: Sequence[str] = ()
    proofs: Mapping[str, list[str]] = {}  # by the unit's id


def propose(pipeline: Pipeline, scope: Snapshot, why: str, wishes: Wishes) -> Proposal:
    """Edits of the steps' files flow into the trio first. With no edit and no wish, the work's needs are offered."""
    scope = pipeline.resume(scope, until=goal.STEP.name)
    trio = scope.trio()
    if not any(wishes) and scope.run == run_id(trio.values()):
        wishes, reason = _needs(pipeline.store, scope)
        why = why or reason
    if not why.strip():
        raise ForgeError("an amendment needs a reason", "Give one: --why 'the fix belongs in the parser'")
    why = secrets.redact(why)
    amended = _amended(trio, wishes)
    proposal = reviewed(pipeline.store, scope.name, amended, scope)._replace(why=why)
    root = amended.copies(names.PLAN_STEM)
    if not staleness.has_steps(scope):
        return proposal._replace(root=root)
    proposal = proposal._replace(review=review.with_warnings(proposal.review, _own_warnings(scope)))
    root[names.REVIEW] = markdown.write(proposal.review)
    sources = {}
    if any(_bounds_wished(wishes).values()):
        sources[names.AMENDMENTS] = limits.amended(scope.text(names.AMENDMENTS) or "", why, _bounds_wished(wishes))
    if wishes.proofs:
        sources[names.ISSUES] = written_units.with_proofs(scope.text(names.ISSUES) or "", wishes.proofs)
    return proposal._replace(root=root, preceding=pipeline.with_edits(scope, sources, goal.STEP) if sources else ())


def _own_warnings(scope: Snapshot) -> list[str]:
    """Those of the last review that a person or an author wrote, and no rule."""
    last = staleness.last_runs(scope).get(review.STEP.name)
    if last is None:
        return []
    by_rule = review.draft(context_for(review.STEP, last, Survey(scope.git, scope.header.base)))
    ruled = {finding.text for finding in review.findings(by_rule)}
    written = markdown.read(scope.text(names.REVIEW) or "", names.REVIEW).items(review.WARNINGS)
    return [warning.text for warning in written if warning.text not in ruled]


def _needs(store: Store, scope: Snapshot) -> tuple[Wishes, str]:
    """The open asks and the work's strays, and a reason. What is denied takes a person's own --allow."""
    asked = asks.open_asks(scope)
    work = find_work(Bindings(store), scope)
    patterns = [pattern for each in asked for pattern in each.allow]
    requested = bounds.Bounds(patterns)
    strays = sorted({stray.path for stray in work.strays()}) if work else []
    patterns += [bounds.escape(path) for path in strays if not requested.admits(path)]
    denied = [pattern for pattern in patterns if _denied_by(scope.seal().bounds.deny, pattern)]
    allow = [pattern for pattern in dict.fromkeys(patterns) if pattern not in denied]
    if denied and not allow:
        rule = _denied_by(scope.seal().bounds.deny, denied[0])
        raise ForgeError(f"{denied[0]} is denied by {rule}", f"To lift that: --allow '{rule}' --why '...'")
    if not allow:
        raise ForgeError(
            "there is nothing to amend: no edit, no stray and no request for a path",
            f"Give --allow, --create, --deny or --proof, or first: git forge edit {scope.name} issues.md",
        )
    return Wishes(allow), "; ".join(each.why for each in asked if each.allow) or "the work needs these files"


def _bounds_wished(wishes: Wishes) -> dict[str, Sequence[str]]:
    return {"allow": wishes.allow, "create": wishes.create, "deny": wishes.deny}


def _amended(trio: Trio, wishes: Wishes) -> Trio:
    contract.load(trio)  # what follows relies on the shape that this checks
    terms = _editable(trio.contract)
    plan = _editable(trio.plan)
    _check(terms["bounds"], wishes)
    bounds.amend(terms["bounds"], _bounds_wished(wishes))
    _change_units(plan["units"], wishes)
    return brief.in_step(Trio(trio.goal, _written(trio.contract, terms), _written(trio.plan, plan)))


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


def _check(table: Any, wishes: Wishes) -> None:
    bounds.require_sound([*wishes.allow, *wishes.create, *wishes.deny])
    still_denied = [pattern for pattern in table.get("deny", ()) if pattern not in wishes.allow]
    for pattern in (*wishes.allow, *wishes.create):
        if wider := _denied_by([*still_denied, *wishes.deny], pattern):
            raise ForgeError(f"{pattern} would stay denied by {wider}", f"To lift that: --allow '{wider}'")


def _change_units(units: Any, wishes: Wishes) -> None:
    known = [unit["id"] for unit in units]
    for name in wishes.proofs:
        if name not in known:
            raise no_such_unit(name, known)
    for unit in units:
        if unit["id"] in wishes.proofs:
            unit.pop("manual", None)
            unit["proof"] = wishes.proofs[unit["id"]]
            if unit.get("behaviour") == "docs":
                del unit["behaviour"]
        denied_paths = [pattern for pattern in unit.get("paths", ()) if _denied_by(wishes.deny, pattern)]
        for pattern in denied_paths:
            unit["paths"].remove(pattern)
