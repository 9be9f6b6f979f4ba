"""Proposes a successor run: the root trio with wider or narrower bounds, or other proofs."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from gitforge import markdown, secrets
from gitforge.drafting import staleness
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.model import bounds, contract
from gitforge.model.seal import Source, Trio
from gitforge.scope import Proposal, reviewed
from gitforge.steps import goal, review
from gitforge.store.snapshot import Snapshot
from gitforge.text import some


def _editable(source: Source) -> Any:
    """TOML keeps its comments and layout."""
    return tomlkit.parse(source.text) if source.extension == "toml" else source.data()


def _written(source: Source, data: Any) -> Source:
    if source.extension == "toml":
        return source._replace(text=tomlkit.dumps(data))
    return (
        source if data == source.data() else source._replace(text=json.dumps(data, indent=2, ensure_ascii=False) + "\n")
    )


def _widen(limits: Any, allow: Sequence[str], deny: Sequence[str]) -> None:
    for pattern in (*allow, *deny):
        if reason := bounds.problem(pattern):
            raise ForgeError(reason)
    for pattern in allow:
        if pattern in limits.get("deny", ()):
            limits["deny"].remove(pattern)
        if wider := bounds.Bounds((), [*limits.get("deny", ()), *deny]).denied_by(bounds.example(pattern)):
            raise ForgeError(f"{pattern} would stay denied by {wider}", f"To lift that: --allow '{wider}'")
    for key, patterns in (("allow", allow), ("deny", deny)):
        for pattern in patterns:
            if pattern not in limits.setdefault(key, []):
                limits[key].append(pattern)


def _replan(units: Any, deny: Sequence[str], proofs: Mapping[str, list[str]]) -> None:
    known = [unit["id"] for unit in units]
    if unknown := [name for name in proofs if name not in known]:
        raise ForgeError(f"the plan has no unit {unknown[0]}", f"Its units are {some(known, 20)}.")
    for unit in units:
        if unit["id"] in proofs:
            unit.pop("manual", None)
            unit["proof"] = proofs[unit["id"]]
        for pattern in [p for p in unit.get("paths", ()) if bounds.Bounds((), deny).denied_by(bounds.example(p))]:
            unit["paths"].remove(pattern)


def _rebriefed(trio: Trio, limits: Mapping[str, list[str]], proofs: Mapping[str, list[str]]) -> str:
    """The goal, with the bounds and proofs that its step wrote into it brought up to date."""
    text = trio.goal.replace(goal.bounds_prose(trio.contract.data()["bounds"]), goal.bounds_prose(limits))
    for name, commands in proofs.items():
        line = re.search(rf"(?m)^- {re.escape(name)} .*\n(?:  - .*\n)*?  - ((?:proof|manual): .*)", text)
        if line:
            text = f"{text[: line.start(1)]}proof: {markdown.span_list(commands)}{text[line.end(1) :]}"
    return text


def propose(
    pipeline: Pipeline,
    scope: Snapshot,
    why: str,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
    proofs: Mapping[str, list[str]] | None = None,
) -> Proposal:
    """Edits of earlier artifacts flow into the trio first."""
    if not why.strip():
        raise ForgeError("an amendment needs a reason", "Give one: --why 'the fix belongs in the parser'")
    scope = pipeline.resume(scope, until=goal.STEP.name)
    trio = scope.trio()
    contract.load(trio)
    terms, plan = _editable(trio.contract), _editable(trio.plan)
    _widen(terms["bounds"], allow, deny)
    _replan(plan["units"], deny, proofs or {})
    amended = Trio(
        _rebriefed(trio, terms["bounds"], proofs or {}), _written(trio.contract, terms), _written(trio.plan, plan)
    )
    proposal = reviewed(pipeline.store, scope.name, amended, scope)
    report = {review.FILE: markdown.write(proposal.review)} if staleness.has_steps(scope) else {}
    return proposal._replace(root=amended.copies("plan") | report, why=secrets.redact(why))
