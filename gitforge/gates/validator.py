"""The Validator gate: every requirement has evidence, and the change's tests fail without the change."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gitforge import markdown
from gitforge.gates import proof, tampering
from gitforge.gates.bench import Bench, open_bench
from gitforge.gates.case import Case
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.outcomes import FOR_A_PERSON, PASSING, Outcome, Validated, Verdict
from gitforge.gates.proof import Proof, Reuse
from gitforge.gates.run import Run
from gitforge.git import Change
from gitforge.languages import file_kinds
from gitforge.model import bounds, names, proof_commands
from gitforge.model.contract import Unit
from gitforge.store.evidence import Record
from gitforge.store.work import Work
from gitforge.text import Progress, one_line, path_on_one_line, quiet, some
from gitforge.verdict import output


def _to_put_back(changes: Iterable[Change], proofs: Iterable[Proof]) -> list[Change]:
    """All but the tests. A new script that a proof runs is its test: without it, any proof would fail."""
    commands = [command for passed in proofs for command in passed.commands]
    scripts = {path for command in commands for path in proof_commands.scripts(command)}

    def is_test(change: Change) -> bool:
        return file_kinds.kind(change.path) == "test" or (change.old is None and change.path in scripts)

    return [change for change in changes if not is_test(change)]


def examine(on: Bench, units: Sequence[Unit], proofs: Sequence[Proof]) -> list[Verdict]:
    """Runs the passing proofs of new behaviour again, with the change's other files put back."""
    pairs = list(zip(units, proofs, strict=True))
    due = [(unit, found) for unit, found in pairs if found.outcome == Outcome.PASSED and unit.behaviour == "new"]
    undone = _to_put_back(on.work.changes, (found for _, found in due))
    if due and undone:
        on.checkout().put_back(undone)
    verdicts = []
    for unit, found in pairs:
        if (unit, found) not in due:
            outcome = Outcome.SAME if found.outcome in (Outcome.PASSED, Outcome.REUSED) else found.outcome
            verdicts.append(Verdict(unit.id, outcome, found.reason, tail=found.tail))
        elif undone:
            verdicts.append(_without_change(on, found))
        else:
            verdicts.append(Verdict(unit.id, Outcome.NOT_SHOWN, "the work changes nothing but tests"))
    return verdicts


def _without_change(on: Bench, passed: Proof) -> Verdict:
    runs = [on.run(command, f"{passed.unit} without the change") for command in passed.commands]
    failing = [ran for ran in runs if ran.code and not output.why_not_run(ran)]
    flipped = sorted({one_line(name, 200) for ran in failing for name in output.failed_tests(ran)})[:50]
    if flipped or any(not output.could_not_load(ran) for ran in failing):
        return Verdict(passed.unit, Outcome.CONFIRMED, "fails without the change", flipped)
    if failing:
        return Verdict(
            passed.unit, Outcome.WEAK, "without the change its tests do not import or compile, which shows little"
        )
    if stuck := next((ran for ran in runs if output.why_not_run(ran)), None):
        return Verdict(
            passed.unit, Outcome.COULD_NOT_RUN, f"without the change: {output.why_not_run(stuck)}", tail=stuck.tail()
        )
    if tampering.has_inline_tests(on.work):
        return Verdict(passed.unit, Outcome.INSEPARABLE, "its tests lie in the changed source files; read them")
    return Verdict(
        passed.unit, Outcome.NOT_SHOWN, "its proof passes without the change too; add a test that fails without it"
    )


def _attributed(on: Bench, units: Sequence[Unit], unit: Unit, found: Proof, verdict: Verdict) -> Verdict:
    """A proof that units share speaks for one of them only if it also fails without that unit's own files."""
    others = [other for other in units if other.proof == unit.proof and other.id != unit.id]
    if verdict.outcome not in PASSING or not others:
        return verdict
    if not unit.paths:
        return verdict._replace(reason=f"{verdict.reason} (a proof shared with {some(o.id for o in others)})".strip())
    theirs = [pattern for other in others for pattern in other.paths[:1] if pattern != unit.paths[0]]
    own = [change for change in on.work.changes if bounds.Bounds(unit.paths, theirs).admits(change.path)]
    if not own:
        return Verdict(
            unit.id, Outcome.UNATTRIBUTED, f"its proof is shared, and the work changes none of {some(unit.paths, 3)}"
        )
    undone = _to_put_back(own, [found])
    if verdict.outcome == Outcome.SAME or not undone:
        return verdict
    on.checkout().put_back(undone)
    if (alone := _without_change(on, found)).outcome in PASSING:
        return alone
    return Verdict(
        unit.id, Outcome.UNATTRIBUTED, f"its proof is shared, and does not fail without {some(c.path for c in undone)}"
    )


def _with_sign_off(run: Run, work: Work, verdict: Verdict) -> Verdict:
    """A sign-off on the scope's newest commit also holds for a merge of it, such as CI checks out."""
    if verdict.outcome not in FOR_A_PERSON:
        return verdict
    for tree in (work.tree, work.commits[-1].tree):
        if run.evidence.passed(path := run.evidence.sign_off_path(tree, verdict.unit)):
            return Verdict(verdict.unit, Outcome.SIGNED_OFF, f"by {one_line(str(run.evidence.read(path).get('by')))}")
    return verdict


def sign_off(run: Run, work: Work, unit_ids: Collection[str]) -> Run:
    """Records a person's word for units at this tree. It counts only where no command can decide."""
    who = work.git.identity()
    units = proof.select(run, unit_ids)
    signed = {run.evidence.sign_off_path(work.tree, unit.id): {"passed": True, "by": who} for unit in units}
    return run.record(f"sign off: {some(u.id for u in units)} at {work.tree[:12]}", signed) if units else run


def validate(run: Run, work: Work, progress: Progress = quiet) -> tuple[Run, Validated]:
    """New behaviour is always run afresh, both ways, so no report made elsewhere is trusted."""
    run.require_go()
    with open_bench(run, work, progress) as on:
        return _validate_on(run, on)


def _validate_on(run: Run, on: Bench) -> tuple[Run, Validated]:
    work = on.work
    units = run.plan.in_order()
    proofs = proof.run_units(run, on, units, Reuse.REFACTORINGS)
    examined = zip(units, proofs, examine(on, units, proofs), strict=True)
    verdicts = [_with_sign_off(run, work, _attributed(on, units, *judged)) for judged in examined]
    good = {verdict.unit for verdict in verdicts if verdict.outcome in PASSING}
    covering = {r.id: {unit.id for unit in units if r.id in unit.covers} for r in run.contract.requirements}
    requirements = {name: bool(own) and own <= good for name, own in covering.items()}
    tampered = tampering.tampering(work)
    metrics = work.metrics() | {
        "units_weak": sum(verdict.outcome == Outcome.WEAK for verdict in verdicts),
        "tests_deleted": len(tampered.deleted),
        "tests_skipped": len(tampered.skipped),
    }
    assumed = run.evidence.metrics(work.tree) | metrics | {"units_unproven": 0, "validated": 1}
    problems = [f"{path_on_one_line(stray.path)} is outside the bounds ({stray.rule})" for stray in work.strays()]
    problems += [str(f) for f in run.evidence.lifecycle.check("proven", assumed).failures if f.check.metric != "strays"]
    problems += [f"no unit covers {name}" for name, own in covering.items() if not own]
    passed = len(good) == len(units) and not problems
    result = Validated(passed, work.tree, verdicts, requirements, list(dict.fromkeys(problems)), *tampered)
    files: dict[str, Record | str] = {**proof.records(run, work.tree, proofs)}
    files |= {run.evidence.unit_path(work.tree, u.id): {"passed": u.id in good} for u in units if u.manual}
    files[run.evidence.tree_path(names.REPORTS_DRAWER, work.tree)] = _record(result) | {"metrics": metrics}
    files[f"{run.evidence.folder}/{names.REVIEW}"] = markdown.write(_review(run, result))
    return run.record(f"validate: {'pass' if passed else 'fail'} at {work.tree[:12]}", files), result


def _record(result: Validated) -> dict[str, Any]:
    units = [{key: value for key, value in v._asdict().items() if key != "tail"} for v in result.units]
    return result._asdict() | {"units": units}


def recorded(run: Run, tree: str) -> Validated | None:
    """The report stored for a tree. One that is malformed counts as none."""
    stored = run.evidence.report(tree)
    fields = {key: stored.get(key) for key in Validated._fields}
    try:
        return TypeAdapter(Validated).validate_python(fields) if stored else None
    except ValidationError:
        return None


def _review(run: Run, result: Validated) -> markdown.Document:
    item = markdown.item
    section = markdown.Section
    requirements = (
        item(r.id, r.text, met="yes" if result.requirements[r.id] else "no") for r in run.contract.requirements
    )
    units = (item(v.unit, f"{v.outcome} {v.reason}", flipped=markdown.span_list(v.flipped)) for v in result.units)
    notes = [
        *result.problems,
        *(f"deleted {t}" for t in result.deleted_tests),
        *(f"skips {t}" for t in result.skipped_tests),
    ]
    return markdown.document(
        f"Validation: {'pass' if result.passed else 'fail'} at {result.tree[:12]}",
        section("Requirements", tuple(requirements)),
        section("Units", tuple(units)),
        section("Findings", tuple(item(f"F{number}", one_line(text)) for number, text in enumerate(notes, 1))),
    )


def _shown_verdict(case: Case) -> Validated:
    """Validates, unless that has passed at this tree, and shows the person the result."""
    validated = recorded(case.run, case.work.tree)
    if case.bench:
        case.run, validated = _validate_on(case.run, case.bench)
        case.bench = None  # its checkout no longer holds the change
    elif validated is None or not case.run.reaches("proven", case.work).passed:
        case.run, validated = validate(case.run, case.work, case.progress)
    case.validated = validated
    case.person.sees_verdict(validated)
    return validated


def _rule(case: Case) -> Ruling:
    validated = _shown_verdict(case)
    lacks_only_sign_offs = validated.needs_sign_off and not validated.problems
    if lacks_only_sign_offs and case.may_push and case.person.has_checked(validated.waiting):
        case.run = sign_off(case.run, case.work, validated.waiting)
        validated = _shown_verdict(case)
    if validated.passed:
        return Ruling(Standing.PASSED)
    return Ruling(Standing.WAITING if validated.needs_sign_off else Standing.FAILED)


GATE = Gate("validator", _rule)
