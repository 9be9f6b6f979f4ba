"""Which tests are each requirement's own."""

import re
from collections.abc import Iterable, Mapping, Sequence

from gitforge.errors import ForgeError, Refusal
from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.model import proof_commands
from gitforge.model.contract import Unit
from gitforge.store.evidence import Record
from gitforge.text import some


def of(run: Run, requirement: str) -> list[str]:
    return run.evidence.linked(requirement, run.demands([requirement]))


def record(run: Run, requirement: str, tests: Iterable[str]) -> dict[str, Record]:
    return {run.evidence.link_path(requirement, run.demands([requirement])): {"tests": sorted(set(tests))}}


def in_need(units: Iterable[Unit]) -> list[str]:
    """The requirements of new behaviour."""
    tested = [unit for unit in units if unit.proof and unit.behaviour == "new"]
    return list(dict.fromkeys(requirement for unit in tested for requirement in unit.covers))


def find_requirement(run: Run, given: str) -> str:
    needy = in_need(run.plan.units)
    for requirement in needy:
        if requirement.lower() == given.lower():
            return requirement
    raise ForgeError(f"{given!r} is no requirement that needs a test", f"Those are: {some(needy, 20) or 'none'}.")


def find_tests(given: Iterable[str], shown: Sequence[str]) -> list[str]:
    """Each is a test's id, or its end, or its file. A function stands for all its cases."""
    tests = []
    for name in given:
        wanted = re.compile(rf"(?:^|::|/|[ .]){re.escape(name.removeprefix('./'))}(?:$|::|[\[/(])")
        fitting = [name] if name in shown else [test for test in shown if wanted.search(test)]
        if not fitting:
            raise Refusal(
                f"{name!r} is no test that fails without the change",
                f"Those are: {some(shown, 20) or 'none'}. Commit a test for this requirement first.",
            )
        tests += fitting
    return tests


def evidence(run: Run, units: Sequence[Unit], tested: Validated) -> dict[str, list[str]]:
    """A test that two requirements claim goes to the narrower claim. Of two equal claims, neither has it.

    Tests that are alike count as one.
    """
    needy = in_need(units)
    if len(needy) == 1:
        return {needy[0]: list(tested.shown)}
    first_of = {test: test for test in tested.shown} | {test: group[0] for group in tested.alike for test in group}
    claims = {}
    for requirement in needy:
        linked = set(of(run, requirement)).intersection(tested.shown)
        claims[requirement] = linked or _by_own_proof(requirement, units, tested.by_proof)
    counted = {requirement: {first_of.get(test) for test in claim} for requirement, claim in claims.items()}
    own = {}
    for requirement, claim in counted.items():
        rivals = [other for name, other in counted.items() if name != requirement and len(other) <= len(claim)]
        uncontested = claim.difference(*rivals)
        own[requirement] = sorted(test for test in claims[requirement] if first_of.get(test) in uncontested)
    return own


def unclaimed(shown: Sequence[str], owned: Mapping[str, Sequence[str]]) -> list[str]:
    """The tests that show the change, and are no requirement's yet."""
    taken = {test for tests in owned.values() for test in tests}
    return [test for test in shown if test not in taken]


def _by_own_proof(requirement: str, units: Sequence[Unit], by_proof: Mapping[str, Sequence[str]]) -> set[str]:
    """A command with a placeholder runs every unit's tests, so it is nobody's own."""
    tests: set[str] = set()
    for unit in units:
        is_shared = any(other.proof == unit.proof and other.covers != unit.covers for other in units)
        if unit.covers == [requirement] and not is_shared and not any(map(proof_commands.needs_tests, unit.proof)):
            tests.update(by_proof.get(unit.id, ()))
    return tests
