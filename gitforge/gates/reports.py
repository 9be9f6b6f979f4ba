"""Stores the Validator's reports on the scope's branch, and reads them back."""

from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from gitforge import markdown
from gitforge.gates.outcomes import Outcome, Validated
from gitforge.gates.run import Run
from gitforge.model import names
from gitforge.store import landing
from gitforge.store.evidence import MEASURED, RULES, Record
from gitforge.store.work import Work
from gitforge.text import as_data, one_line


def metrics(work: Work, validated: Validated) -> dict[str, int]:
    return work.metrics() | {
        "units_weak": 0,
        "tests_deleted": len(validated.deleted_tests),
        "tests_skipped": len(validated.skipped_tests),
    }


def record(run: Run, work: Work, validated: Validated, beside: Mapping[str, Record] = {}) -> Run:
    """What was published stays published, under the report that it had then."""
    if run.reaches("published", work).passed:
        return run
    stored = as_data(validated._replace(findings=[finding._replace(tail="") for finding in validated.findings]))
    files: dict[str, Record | str] = dict(beside)
    manual = {unit.id for unit in run.plan.units if unit.manual}
    for verdict in validated.units:
        if verdict.unit in manual:
            files[run.evidence.unit_path(work.tree, verdict.unit)] = {"passed": verdict.outcome is Outcome.SIGNED_OFF}
    stored |= {MEASURED: metrics(work, validated), **landing.marks_of(work)}
    files[run.evidence.tree_path(names.REPORTS_DRAWER, work.tree)] = stored
    files[f"{run.evidence.folder}/{names.REVIEW}"] = markdown.write(_review(run, validated))
    return run.record(f"validate: {validated.verdict} at {work.tree[:12]}", files)


def recorded(run: Run, tree: str) -> Validated | None:
    """The report stored for a tree. One that is malformed counts as none."""
    stored = run.evidence.report(tree)
    fields = {key: stored[key] for key in Validated._fields if key in stored}
    try:
        return TypeAdapter(Validated).validate_python(fields) if stored else None
    except ValidationError:
        return None


def waiting(run: Run, work: Work) -> Validated | None:
    """The report at this tree, if it lacks only a person's word. The tests need not run again for that."""
    validated = recorded(run, work.tree)
    return validated if validated and validated.rules == RULES and validated.waiting else None


def _review(run: Run, validated: Validated) -> markdown.Document:
    requirements = []
    for requirement in run.contract.requirements:
        met = "yes" if validated.requirements[requirement.id] else "no"
        tests = markdown.span_list(validated.evidence.get(requirement.id, ()))
        requirements.append(markdown.item(requirement.id, requirement.text, met=met, tests=tests))
    units = (markdown.item(verdict.unit, f"{verdict.outcome} {verdict.reason}") for verdict in validated.units)
    texts = [*validated.problems, *(f"{finding.kind}: {finding.text}" for finding in validated.findings)]
    findings = (markdown.item(f"F{number}", one_line(text)) for number, text in enumerate(texts, 1))
    return markdown.document(
        f"Validation: {validated.verdict} at {validated.tree[:12]}",
        markdown.Section("Requirements", tuple(requirements)),
        markdown.Section("Units", tuple(units)),
        markdown.Section("Findings", tuple(findings)),
    )
