"""The write-up of a run for its reviewer: one HTML page, and a pull request's text."""

from gitforge.gates import council, reports, unit_graph
from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.gates.workbench import patch_of
from gitforge.model import names
from gitforge.pages import change, templates
from gitforge.store.amendments import amendments
from gitforge.store.evidence import RULES
from gitforge.store.stage import measure
from gitforge.store.work import Work
from gitforge.text import title_of
from gitforge.verdict.findings import Judgement


def _evidence(run: Run, validated: Validated) -> dict[str, list[str]]:
    """Each requirement's tests. The first rules knew only those of its units."""
    if validated.rules == RULES:
        return {name: list(tests) for name, tests in validated.evidence.items()}
    flipped = {verdict.unit: verdict.flipped for verdict in validated.units}
    evidence: dict[str, list[str]] = {}
    for unit in run.plan.units:
        for name in unit.covers:
            evidence.setdefault(name, []).extend(flipped.get(unit.id, ()))
    return evidence


def _values(run: Run, work: Work | None, with_diff: bool = False) -> dict[str, object]:
    """What both templates are given."""
    tree = work.tree if work else run.evidence.last_published
    validated = reports.recorded(run, tree) if tree else None
    approval = run.evidence.read(run.evidence.tree_path(names.APPROVALS_DRAWER, tree)) if tree else {}
    judgement = validated.judgement if validated else Judgement([])
    verdicts = {verdict.unit: verdict for verdict in validated.units} if validated else {}
    decision = council.recorded(run)
    position, metrics = measure(run.scope, work)
    # Proven work lacks only its approval, which is no concern for a reviewer.
    blockers = position.blocked.failures if position.blocked and position.stage != "proven" else ()
    covering = [
        (requirement, [unit for unit in run.plan.units if requirement.id in unit.covers])
        for requirement in run.contract.requirements
    ]
    return {
        "scope": run.scope.name,
        "seal": run.evidence.seal,
        "title": title_of(run.evidence.seal.goal, 160),
        "stage": position.stage,
        "blockers": [failure.in_words for failure in blockers],
        "metrics": metrics,
        "tree": tree,
        "approver": approval.get("by"),
        "requirements": covering,
        "units": run.plan.in_order(),
        "problems": validated.problems if validated else [],
        **change.values(patch_of(work) if work and with_diff else None, judgement),
        "evidence": _evidence(run, validated) if validated else {},
        "validated": validated,
        "is_first_rules": validated is not None and validated.rules != RULES,
        "verdicts": verdicts,
        "tones": {unit: verdict.tone for unit, verdict in verdicts.items()},
        "files": work.touched() if work else [],
        "amendments": amendments(run.scope),
        "votes": decision.votes,
        "overruled": decision.overruled,
    }


def page(run: Run, work: Work | None) -> str:
    """Where the work is not to be found, the page tells what was published last, without its code."""
    values = _values(run, work, with_diff=True)
    return templates.render(names.REPORT_PAGE, **values, graph=unit_graph.graph(run.plan))


def pull_request(run: Run, work: Work) -> str:
    return templates.render(names.PULL_REQUEST, **_values(run, work))
