"""The Validator gate: the change breaks nothing, and each requirement has a test that fails without it."""

from collections.abc import Collection, Iterator, Sequence

from gitforge.gates import conclusion, links, proof, reports, sign_offs
from gitforge.gates.case import Case
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.outcomes import Outcome, UnitVerdict, Validated
from gitforge.gates.proof import Proof
from gitforge.gates.run import Run
from gitforge.gates.workbench import Workbench, open_workbench
from gitforge.model.contract import Unit
from gitforge.model.unit_rules import Behaviour
from gitforge.specification import earlier
from gitforge.store.evidence import RULES
from gitforge.store.work import Work
from gitforge.text import Progress, quiet
from gitforge.verdict import engine
from gitforge.verdict.budget import budget_for
from gitforge.verdict.findings import Finding, Judgement, Kind, Verdict, finding


def _request(run: Run, on: Workbench, units: Sequence[Unit], budget: int | None, maps: bool) -> engine.Request:
    behaviours = {unit.behaviour for unit in units if unit.proof}
    behaviour: Behaviour | None = "new" if "new" in behaviours else next(iter(behaviours), None)
    return engine.Request(
        behaviour,
        proofs=[command for unit in units for command in unit.proof],
        goal=run.demands([name for unit in units for name in unit.covers]),
        wants_each=len(links.in_need(run.plan.units)) > 1,
        known_flaky=_known_flaky(run, on.work),
        budget=budget_for(on.work.git, budget),
        maps=maps,
    )


def _known_flaky(run: Run, work: Work) -> list[str]:
    """A test that was caught at this tree stays caught, or trying again would get a coin toss through."""
    recorded = reports.recorded(run, work.tree)
    findings = recorded.findings if recorded else ()
    return [test for each in findings if each.kind is Kind.FLAKY for test in each.tests]


def _of_proofs(on: Workbench, proofs: Sequence[Proof]) -> Iterator[Finding]:
    """One for each distinct failure, and one for each unit that a person must check."""
    failed: dict[tuple[str, ...], list[Proof]] = {}
    for each in proofs:
        if each.outcome is Outcome.FAILED:
            failed.setdefault((each.reason, *each.commands), []).append(each)
        elif each.outcome is Outcome.MANUAL:
            changed = [(path, on.patch.changed_lines(path)) for path in on.patch.changes]
            yield finding(
                Kind.MANUAL,
                Verdict.REVIEW,
                f"{each.unit} is for a person to check: {each.reason}",
                "Stop and tell a person, who can sign it off.",
                units=[each.unit],
                content=(each.unit, each.reason, changed),
            )
    for content, alike in failed.items():
        first = alike[0]
        yield finding(
            Kind.FAILING,
            Verdict.FAIL,
            f"the proof of {first.unit} fails: {first.reason}",
            first.remedy or "Mend the code or its test until the proof passes.",
            units=[each.unit for each in alike],
            tail=first.tail,
            content=content,
        )


def _tested(run: Run, on: Workbench, proofs: list[Proof], request: engine.Request) -> Validated:
    stopped = [UnitVerdict(each.unit, each.outcome, each.reason) for each in proofs if not each.stands]
    judgement = Judgement([]) if stopped else engine.judge(on.bench, on.patch, request)
    of_tests = earlier.named_in(judgement.findings, run.store, on.work.before, run.scope.name)
    findings = [*_of_proofs(on, proofs), *of_tests]
    caught = {test for each in findings if each.kind is Kind.FLAKY for test in each.tests}
    if caught_before := set(request.known_flaky) - caught:
        findings.append(finding(Kind.FLAKY, Verdict.PASS, "some tests differed in an earlier try", tests=caught_before))
    return Validated(
        passed=False,
        tree=on.work.tree,
        units=stopped,
        requirements={},
        problems=[],
        deleted_tests=list(judgement.gone),
        skipped_tests=list(judgement.skipped),
        rules=RULES,
        findings=findings,
        shown=judgement.shown,
        by_proof={each.unit: sorted(set(each.tests).intersection(judgement.shown)) for each in proofs},
        kept=judgement.kept,
        checks=judgement.checks,
        lines=judgement.lines,
        notes=judgement.notes,
        edited=judgement.edited,
        unmapped=judgement.unmapped,
        alike=judgement.alike,
    )


def examine(run: Run, on: Workbench, units: Sequence[Unit]) -> Validated:
    """Judges the work as that of just these units, and records nothing."""
    request = _request(run, on, units, budget=None, maps=False)
    return conclusion.of_units(run, units, _tested(run, on, proof.run_units(run, on, units), request))


def try_out(run: Run, work: Work) -> Validated:
    """The verdict that `validate` would give, with no proof map. It records nothing."""
    with open_workbench(run, work, quiet) as on:
        return conclusion.of_work(run, work, examine(run, on, run.plan.in_order()))


def _validate_on(run: Run, on: Workbench, budget: int | None) -> tuple[Run, Validated]:
    units = run.plan.in_order()
    proofs = proof.run_units(run, on, units)
    request = _request(run, on, units, budget, maps=True)
    validated = conclusion.of_work(run, on.work, _tested(run, on, proofs, request))
    return reports.record(run, on.work, validated, proof.records(run, on.work.tree, proofs)), validated


def validate(run: Run, work: Work, progress: Progress = quiet, budget: int | None = None) -> tuple[Run, Validated]:
    """The tests always run afresh, so no report made elsewhere is trusted."""
    run.require_go()
    with open_workbench(run, work, progress) as on:
        return _validate_on(run, on, budget)


def current(run: Run, work: Work, progress: Progress = quiet, budget: int | None = None) -> tuple[Run, Validated]:
    """As `validate`, unless the report at this tree has passed, or lacks only a person's word."""
    validated = reports.recorded(run, work.tree)
    if validated and run.reaches("proven", work).passed:
        return run, validated
    if waiting := reports.waiting(run, work):
        return _again(run, work, waiting)
    return validate(run, work, progress, budget)


def _again(run: Run, work: Work, validated: Validated) -> tuple[Run, Validated]:
    """Draws the conclusion anew, after a sign-off or a link."""
    if validated.rules != RULES:
        return run, validated
    validated = conclusion.of_work(run, work, validated)
    return reports.record(run, work, validated), validated


def sign_off(run: Run, work: Work, validated: Validated, given: Collection[str]) -> tuple[Run, Validated]:
    """`given` are ids of findings or of units. Nothing is signed while the work itself has to change."""
    if not given or validated.verdict is Verdict.FAIL:
        return run, validated
    return _again(sign_offs.give(run, sign_offs.select(run, validated.findings, given)), work, validated)


def link(run: Run, work: Work, validated: Validated, requirement: str, tests: Sequence[str]) -> tuple[Run, Validated]:
    """Records that these tests are the requirement's, in place of any that it had."""
    requirement = links.find_requirement(run, requirement)
    claimed = links.find_tests(tests, validated.shown)
    run = run.record(f"link: {requirement}", links.record(run, requirement, claimed))
    return _again(run, work, validated)


def _ask(case: Case, validated: Validated) -> Validated:
    """Each finding in turn, until the person declines one."""
    requirements = {requirement.id: requirement for requirement in case.run.contract.requirements}
    for waiting in validated.waiting:
        free = links.unclaimed(validated.shown, validated.evidence)
        if waiting.requirement and free and (tests := case.person.links(requirements[waiting.requirement], free)):
            case.run, validated = link(case.run, case.work, validated, waiting.requirement, tests)
        elif case.person.signs_off(waiting):
            case.run, validated = sign_off(case.run, case.work, validated, [waiting.id])
        else:
            break
    return validated


def _rule(case: Case) -> Ruling:
    if case.bench:
        case.run, validated = _validate_on(case.run, case.bench, case.budget)
    else:
        case.run, validated = current(case.run, case.work, case.progress, case.budget)
    case.run, validated = sign_off(case.run, case.work, validated, case.sign_off)
    case.person.sees_verdict(validated)
    case.validated = _ask(case, validated) if case.may_push else validated
    if case.validated.passed:
        return Ruling(Standing.PASSED)
    return Ruling(Standing.WAITING if case.validated.waiting else Standing.FAILED)


GATE = Gate("validator", _rule)
