"""The write-up of a run for its reviewer: one HTML page, and a pull request's text."""

import re

from gitforge.gates import council, reports, unit_graph
from gitforge.gates.run import Run
from gitforge.gates.workbench import patch_of
from gitforge.model import names
from gitforge.pages import change, templates
from gitforge.store import summaries
from gitforge.store.amendments import amendments
from gitforge.store.binding import Bindings
from gitforge.store.evidence import RULES
from gitforge.store.stage import measure
from gitforge.store.work import Work
from gitforge.text import title_of
from gitforge.verdict.findings import Judgement


def _as_judged(work: Work, tree: str) -> Work | None:
    """The work at the commit that has the tree. After a squash onto a trunk that had moved, there is none."""
    commit = next((commit for commit in work.commits if commit.tree == tree), None)
    return Work(work.bindings, work.scope, commit.oid) if commit else None


def _issue_of(run: Run) -> str:
    url = (run.scope.text(names.ISSUE) or "").strip()
    return url if re.fullmatch(r"https?://[\w.:/-]+", url) else ""


def title(run: Run) -> str:
    return title_of(run.evidence.seal.goal, 160)


def _values(run: Run, work: Work | None, with_diff: bool = False) -> dict[str, object]:
    """What both templates are given."""
    position, metrics, tree = measure(Bindings(run.store), run.scope, work)
    if work and tree and work.tree != tree:
        work = _as_judged(work, tree)
    validated = reports.recorded(run, tree) if tree else None
    approval = run.evidence.read(run.evidence.tree_path(names.APPROVALS_DRAWER, tree)) if tree else {}
    judgement = validated.judgement if validated else Judgement([])
    verdicts = {verdict.unit: verdict for verdict in validated.units} if validated else {}
    decision = council.recorded(run)
    # Proven work lacks only its approval, which is no concern for a reviewer.
    blockers = position.blocked.failures if position.blocked and position.stage != "proven" else ()
    covering = [
        (requirement, [unit for unit in run.plan.units if requirement.id in unit.covers])
        for requirement in run.contract.requirements
    ]
    return {
        "scope": run.scope.name,
        "issue": _issue_of(run),
        "seal": run.evidence.seal,
        "title": title(run),
        "stage": position.stage,
        "blockers": [failure.in_words for failure in blockers],
        "metrics": metrics,
        "tree": tree,
        "approver": approval.get("by"),
        "requirements": covering,
        "units": run.plan.in_order(),
        "problems": validated.problems if validated else [],
        **change.values(patch_of(work) if work and with_diff else None, judgement),
        "evidence": summaries.tests_by_requirement(run.evidence.seal, run.evidence.report(tree or "")),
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
