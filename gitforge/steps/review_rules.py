"""The review's rules for a contract and a plan."""

from __future__ import annotations

import graphlib
from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages import file_kinds
from gitforge.markdown import Document
from gitforge.model import bounds, names, proof_commands, unit_rules
from gitforge.steps import grill

if TYPE_CHECKING:
    from gitforge.model.contract import Contract, Plan


class File(StrEnum):
    """The file that a finding is about, whatever its extension."""

    CONTRACT = names.CONTRACT_STEM
    PLAN = names.PLAN_STEM
    GRILL = names.GRILL


class Finding(NamedTuple):
    file: File
    message: str
    blocks: bool = True

    @property
    def text(self) -> str:
        return f"{self.file}: {self.message}"


def review(contract: Contract, plan: Plan, paths: Collection[str]) -> list[Finding]:
    """What is wrong, blocking findings first. `paths` are the base commit's files."""
    limits = bounds.Bounds(contract.bounds.allow, contract.bounds.deny, contract.bounds.create)
    findings = [
        *_coverage(contract, plan),
        *_order(plan),
        *_proofs(plan),
        *_tests_outside(plan, limits, paths),
        *_paths_outside(plan, limits, paths),
        *_wide_open(limits, paths),
        *_unmatched_patterns(limits, paths),
    ]
    return sorted(dict.fromkeys(findings), key=lambda finding: not finding.blocks)


def _coverage(contract: Contract, plan: Plan) -> Iterator[Finding]:
    requirement_ids = dict.fromkeys(requirement.id for requirement in contract.requirements)
    for name in unit_rules.uncovered(requirement_ids, plan.units):
        yield Finding(File.PLAN, f"no unit covers {name}; add it to a unit's covers")
    for unit in plan.units:
        for name in unit_rules.unknown_covers(unit, requirement_ids):
            yield Finding(File.PLAN, f"{unit.id} covers {name}, which is no requirement; remove it from covers")


def _order(plan: Plan) -> Iterator[Finding]:
    unit_ids = {unit.id for unit in plan.units}
    for unit in plan.units:
        for name in unit_rules.unknown_needs(unit, unit_ids):
            yield Finding(File.PLAN, f"{unit.id} needs {name}, which is no unit; remove it from needs")
    try:
        plan.levels()
    except graphlib.CycleError as error:
        cycle = " -> ".join(error.args[1])
        yield Finding(File.PLAN, f"needs has a cycle, {cycle}; remove one of these needs")


def _proofs(plan: Plan) -> Iterator[Finding]:
    for unit in plan.units:
        if unit_rules.cannot_fail(unit):
            message = f"{unit.id}'s proof ({unit.proof[0]}) cannot fail; run a test, or make the unit manual"
            yield Finding(File.PLAN, message)


def _tests_outside(plan: Plan, limits: bounds.Bounds, paths: Collection[str]) -> Iterator[Finding]:
    """An old test can be run from anywhere. One that is still to be written has to be admitted."""
    for unit in plan.units:
        named = (path for command in unit.proof for path in sorted(proof_commands.operands(command)))
        for path in filter(file_kinds.is_runnable_test, named):
            is_plain = bounds.is_literal(path) and not bounds.problem(path)
            if is_plain and path not in paths and (reason := limits.objection(path, lambda _: True)):
                fault = f"{unit.id}'s proof runs {path}, which does not exist and is {reason}"
                yield Finding(File.PLAN, f"{fault}; change it or the bounds")


def open_questions(grilled: Document) -> list[Finding]:
    remedy = "add '  - answer: ...' below it"
    return [Finding(File.GRILL, f"{each.id} is open, so {remedy}. {each.text}") for each in grill.unanswered(grilled)]


def _paths_outside(plan: Plan, limits: bounds.Bounds, paths: Collection[str]) -> Iterator[Finding]:
    for unit in plan.units:
        for pattern in unit.paths:
            reason = limits.objection(bounds.example(pattern), lambda path: path not in paths)
            if reason and not any(map(limits.admits, bounds.matching(pattern, paths))):
                yield Finding(File.PLAN, f"{unit.id}'s path {pattern} is {reason}; change it or the bounds")


def _wide_open(limits: bounds.Bounds, paths: Collection[str]) -> Iterator[Finding]:
    admits_everything = limits.admits("any-name") and limits.admits("any-folder/any-name")
    if admits_everything and any(file_kinds.kind(path) == "source" for path in paths):
        # Bounds of "everything but" are a choice; bounds of "everything" check nothing.
        yield Finding(File.CONTRACT, "bounds.allow admits everything; name what may change", blocks=not limits.deny)


def _unmatched_patterns(limits: bounds.Bounds, paths: Collection[str]) -> Iterator[Finding]:
    if not paths:
        return
    # A wildcard in `allow` may well be meant for files to come.
    for pattern in filter(bounds.named_path, limits.allow):
        yield from _unmatched("allow", pattern, paths, "which does not exist yet")
    for pattern in limits.deny:
        yield from _unmatched("deny", pattern, paths, "which matches no file; check its spelling")


def _unmatched(key: str, pattern: str, paths: Collection[str], warning: str) -> Iterator[Finding]:
    if pattern in paths or bounds.matching(pattern, paths):
        return
    in_other_case = next((path for path in paths if bounds.matches(pattern.lower(), path.lower())), None)
    if in_other_case:
        yield Finding(File.CONTRACT, f"bounds.{key} has {pattern}, but the path is {in_other_case}; match its case")
    else:
        yield Finding(File.CONTRACT, f"bounds.{key} has {pattern}, {warning}", blocks=False)
