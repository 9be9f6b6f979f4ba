"""Results as plain data: what `--json` prints and the MCP tools return."""

from typing import TYPE_CHECKING, Any

from gitforge import markdown
from gitforge.drafting import staleness
from gitforge.model.names import IMPORTED
from gitforge.steps import DEFAULT_STEPS, goal, grill, prd, research, review
from gitforge.store import listing
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

if TYPE_CHECKING:
    from gitforge.drafting.pipeline import Research


def summary(store: Store, scope: Snapshot) -> dict[str, Any]:
    """A drafted scope, as far as its steps have run."""

    def read(name: str) -> markdown.Document:
        return markdown.read(scope.text(name) or "", name)

    due, judged = staleness.due(DEFAULT_STEPS, scope), read(review.FILE)
    limits, units = (
        (scope.data(goal.CONTRACT) or {}).get("bounds", {}),
        (scope.data(goal.PLAN) or {}).get("units", []),
    )
    return {
        "scope": scope.name,
        "branch": store.branch(scope.name),
        "base": scope.header.base,
        "run": scope.run,
        "requirements": [{"id": r.id, "text": r.text} for r in read(prd.FILE).items("Requirements")],
        "leads": [lead.text for lead in read(research.FILE).items("Leads")],
        "allow": limits.get("allow", []),
        "deny": limits.get("deny", []),
        "unresolved": [entry.text for entry in read(grill.FILE).items("Exclusions") if not entry.spans("paths")],
        "units": units,
        "passed_over": grill.passed_over_proofs(read(grill.FILE)),
        "assumptions": [
            {"question": a.text, "answer": a.value("answer")} for a in read(grill.FILE).items("Assumptions")
        ],
        "unmapped": [entry.text for entry in read(IMPORTED).items("Not mapped")],
        "due": due,
        "review": None if due else review.verdict(judged),
        "findings": [] if due else [entry.text for entry in review.findings(judged)],
        "overlaps": listing.overlaps(store, scope),
    }


def findings(found: "Research") -> dict[str, Any]:
    files, tests = (
        [
            {"path": lead.place.path, "line": lead.place.line, "name": lead.place.name, "reason": lead.reason}
            for lead in leads
        ]
        for leads in (found.ranking.files, found.ranking.tests)
    )
    commands = [markdown.spans(entry.text)[0] for entry in found.document.items("Test commands")]
    return {"files": files, "tests": tests, "allow": found.allow, "deny": found.deny, "proof": commands}
