"""From what the tests showed to what may be said of each requirement and unit. Nothing runs here."""

from collections.abc import Iterator, Mapping, Sequence

from gitforge.gates import links, reports, sign_offs
from gitforge.gates.outcomes import Outcome, UnitVerdict, Validated
from gitforge.gates.run import Run
from gitforge.model import bounds, policy
from gitforge.model.contract import Unit
from gitforge.store import policies
from gitforge.store.work import Work
from gitforge.text import one_line, path_on_one_line, some
from gitforge.verdict.findings import Finding, Kind, Line, Verdict, finding, overall


def of_units(run: Run, units: Sequence[Unit], tested: Validated) -> Validated:
    """`tested` has the findings of the tests, and the units whose proofs failed. It may be an earlier conclusion."""
    findings = [each for each in tested.findings if each.kind is not Kind.UNLINKED]
    evidence = links.evidence(run, units, tested)
    if tested.shown and overall(findings) is not Verdict.FAIL:
        findings += _unlinked(run, units, evidence, tested)
    findings = [sign_offs.applied(run, each) for each in findings]
    stopped = {each.unit: each for each in tested.units if each.outcome in (Outcome.FAILED, Outcome.BLOCKED)}
    verdicts = [stopped.get(unit.id) or _verdict(unit, findings, evidence) for unit in units]
    met = {}
    for requirement in run.contract.requirements:
        covering = [unit.id for unit in units if requirement.id in unit.covers]
        against = [each for each in findings if _concerns(each, covering, requirement.id)]
        met[requirement.id] = bool(covering) and overall(against) is Verdict.PASS and not stopped
    verdict = overall(findings)
    return tested._replace(
        passed=verdict is Verdict.PASS,
        verdict=verdict,
        units=verdicts,
        requirements=met,
        findings=findings,
        evidence=evidence,
        lines=_with_requirements(tested.lines, evidence),
    )


def _with_requirements(lines: Sequence[Line], evidence: Mapping[str, Sequence[str]]) -> list[Line]:
    """A lone requirement has every pinned line. One of several has those that its own tests pin."""
    owners = {test: requirement for requirement, tests in evidence.items() for test in tests}
    lone = next(iter(evidence)) if len(evidence) == 1 else ""
    return [line._replace(requirement=owners.get(line.test, lone) if line.test else "") for line in lines]


def of_work(run: Run, work: Work, tested: Validated) -> Validated:
    """As `of_units`, for the whole plan and with what the contract and the policy demand."""
    validated = of_units(run, run.plan.in_order(), tested)
    problems = list(dict.fromkeys(_problems(run, work, validated)))
    if not problems:
        return validated._replace(problems=[])
    return validated._replace(passed=False, verdict=Verdict.FAIL, problems=problems)


def _problems(run: Run, work: Work, validated: Validated) -> Iterator[str]:
    strays = {stray.path: stray.rule for stray in work.strays()}
    for path, rule in strays.items():
        yield f"{path_on_one_line(path)} is outside the bounds ({rule}); undo that change, or ask a person to amend"
    off_limits = bounds.Bounds((), policies.for_work(work).deny)
    for change in work.changes:
        if change.path not in strays and off_limits.denied_by(change.path):
            yield f"{path_on_one_line(change.path)} is denied by {policy.FILE}; undo that change"
    assumed = run.evidence.metrics(work.tree) | reports.metrics(work, validated) | {"units_unproven": 0, "validated": 1}
    for failure in run.evidence.lifecycle.check("proven", assumed).failures:
        if failure.check.metric != "strays":
            yield failure.in_words
    for requirement in run.contract.requirements:
        if not any(requirement.id in unit.covers for unit in run.plan.units):
            yield f"no unit covers {requirement.id}"


def _unlinked(
    run: Run, units: Sequence[Unit], evidence: Mapping[str, Sequence[str]], tested: Validated
) -> Iterator[Finding]:
    free = links.unclaimed(tested.shown, evidence)
    for requirement, tests in evidence.items():
        if tests:
            continue
        text = run.demands([requirement])
        command = f"git forge link {requirement} TEST"
        remedy = f"Commit a test that fails without it, and name that: {command}"
        if free:
            remedy = f"Name its test: {command}. Still free: {some(free, 3)}. If none is for it, write one."
        if any(set(links.of(run, requirement)).intersection(group) for group in tested.alike):
            remedy += " Tests that differ only in their values, and check the same lines, count as one."
        yield finding(
            Kind.UNLINKED,
            Verdict.REVIEW,
            f"{requirement} has no test of its own: {one_line(text, 100)}",
            remedy,
            units=[unit.id for unit in units if requirement in unit.covers],
            content=(requirement, text),
        )._replace(requirement=requirement)


def _concerns(about: Finding, units: Sequence[str], requirement: str) -> bool:
    if about.requirement:
        return about.requirement == requirement
    return about.fails or not about.units or not set(about.units).isdisjoint(units)


def _verdict(unit: Unit, findings: Sequence[Finding], evidence: Mapping[str, Sequence[str]]) -> UnitVerdict:
    if failure := next((each for each in findings if each.fails), None):
        outcome = Outcome.NOT_SHOWN if failure.kind is Kind.NOT_SHOWN else Outcome.FAILED
        return UnitVerdict(unit.id, outcome, failure.text)
    is_new = bool(unit.proof) and unit.behaviour == "new"
    tests = sorted({test for name in unit.covers for test in evidence.get(name, ())}) if is_new else []
    own = [each for each in findings if unit.id in each.units or (each.kind is Kind.NOT_SHOWN and unit.proof)]
    if waiting := next((each for each in own if each.waits), None):
        outcome = Outcome.UNATTRIBUTED if waiting.kind is Kind.UNLINKED else Outcome.MANUAL
        return UnitVerdict(unit.id, outcome, unit.manual or waiting.text, tests)
    if own:
        return UnitVerdict(unit.id, Outcome.SIGNED_OFF, f"by {own[0].signed_by}", tests)
    if is_new:
        return UnitVerdict(unit.id, Outcome.CONFIRMED, "fails without the change", tests)
    return UnitVerdict(unit.id, Outcome.SAME, "only docs change" if unit.behaviour == "docs" else "")
