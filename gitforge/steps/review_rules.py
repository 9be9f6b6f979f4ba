"""The review's rules for a contract and a plan."""

from __future__ import annotations

import graphlib
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.file_kinds import kind
from gitforge.model import bounds, proof_commands

if TYPE_CHECKING:
    from gitforge.model.contract import Contract, Plan


class Finding(NamedTuple):
    text: str
    blocks: bool = True


def review(contract: Contract, plan: Plan, paths: Collection[str]) -> list[Finding]:
    """What is wrong, blocking findings first. `paths` are the base commit's files."""
    found = [*_coverage(contract, plan), *_order(plan), *_proofs(plan), *_bounds(contract, plan, paths)]
    return sorted(dict.fromkeys(found), key=lambda finding: not finding.blocks)


def _coverage(contract: Contract, plan: Plan) -> Iterator[Finding]:
    covered = {name for unit in plan.units for name in unit.covers}
    known = {requirement.id for requirement in contract.requirements}
    for requirement in contract.requirements:
        if requirement.id not in covered:
            yield Finding(f"plan: no unit covers {requirement.id}; add it to a unit's covers")
    for unit in plan.units:
        for name in unit.covers:
            if name not in known:
                yield Finding(f"plan: {unit.id} covers {name}, which is no requirement; remove it from covers")


def _order(plan: Plan) -> Iterator[Finding]:
    known = {unit.id for unit in plan.units}
    for unit in plan.units:
        for name in unit.needs:
            if name not in known:
                yield Finding(f"plan: {unit.id} needs {name}, which is no unit; remove it from needs")
    try:
        plan.levels()
    except graphlib.CycleError as error:
        yield Finding(f"plan: needs has a cycle, {' -> '.join(error.args[1])}; remove one of these needs")


def _proofs(plan: Plan) -> Iterator[Finding]:
    for unit in plan.units:
        if unit.proof and all(map(proof_commands.cannot_fail, unit.proof)):
            yield Finding(f"plan: {unit.id}'s proof ({unit.proof[0]}) cannot fail; run a test, or make the unit manual")


def _bounds(contract: Contract, plan: Plan, paths: Collection[str]) -> Iterator[Finding]:
    limits = bounds.Bounds(contract.bounds.allow, contract.bounds.deny)
    for unit in plan.units:
        for pattern in unit.paths:
            reason = limits.objection(bounds.example(pattern))
            if reason and not any(map(limits.admits, bounds.matching(pattern, paths))):
                yield Finding(f"plan: {unit.id}'s path {pattern} is {reason}; change it or the bounds")
    wide_open = all(map(limits.admits, ("any-name", "any-folder/any-name")))
    if wide_open and any(kind(path) == "source" for path in paths):
        # Bounds of "everything but" are a choice; bounds of "everything" check nothing.
        yield Finding("contract: bounds.allow admits everything; name what may change", not limits.deny)
    for key, patterns in (("allow", limits.allow), ("deny", limits.deny)):
        for pattern in patterns:
            if pattern not in paths and (key == "deny" or bounds.named_path(pattern)):
                yield from _unmatched(key, pattern, paths)


def _unmatched(key: str, pattern: str, paths: Collection[str]) -> Iterator[Finding]:
    if not paths or bounds.matching(pattern, paths):
        return
    if other_case := next((path for path in paths if bounds.matches(pattern.lower(), path.lower())), None):
        yield Finding(f"contract: bounds.{key} has {pattern}, but the path is {other_case}; match its case")
    elif key == "deny":
        yield Finding(f"contract: bounds.deny has {pattern}, which matches no file; check its spelling", False)
    else:
        yield Finding(f"contract: bounds.allow has {pattern}, which does not exist yet", False)
