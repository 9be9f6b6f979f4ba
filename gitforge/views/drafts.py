"""A drafted scope in short, and what research alone has found."""

from typing import Any, NamedTuple

from gitforge import markdown
from gitforge.drafting import staleness
from gitforge.drafting.investigation import Research
from gitforge.model import names
from gitforge.model.facts import Lead
from gitforge.steps import DEFAULT_STEPS, grill, review
from gitforge.steps.review import Verdict
from gitforge.steps.step import About
from gitforge.store import listing
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


class Requirement(NamedTuple):
    id: str
    text: str


class Assumption(NamedTuple):
    question: str
    answer: str
    about: About | None


class Summary(NamedTuple):
    scope: str
    branch: str
    base: str
    run: str | None
    requirements: list[Requirement]
    leads: list[str]
    allow: list[str]
    create: list[str]
    deny: list[str]
    unresolved: list[str]  # exclusions that match no path
    units: list[dict[str, Any]]  # as the plan has them
    passed_over: list[str]  # commands that the request offers, and that were not drafted
    assumptions: list[Assumption]
    questions: list[str]  # those that are open, and block the seal
    unmapped: list[str]  # parts of an imported spec
    due: list[str]  # steps that are missing or stale
    review: Verdict | None  # None while a step is due
    findings: list[str]
    overlaps: dict[str, list[str]]  # by the other scope


class RankedFile(NamedTuple):
    path: str
    line: int
    name: str
    reason: str


class Findings(NamedTuple):
    files: list[RankedFile]
    tests: list[RankedFile]
    allow: list[str]
    create: list[str]
    deny: list[str]
    proof: list[str]


def _document(scope: Snapshot, name: str) -> markdown.Document:
    return markdown.read(scope.text(name) or "", name)


def summary(store: Store, scope: Snapshot) -> Summary:
    """As far as its steps have run."""
    due = staleness.due(DEFAULT_STEPS, scope)
    decisions = _document(scope, names.GRILL)
    reviewed = _document(scope, names.REVIEW)
    contract = scope.data(names.CONTRACT) or {}
    plan = scope.data(names.PLAN) or {}
    limits = contract.get("bounds", {})
    return Summary(
        scope=scope.name,
        branch=store.branch(scope.name),
        base=scope.header.base,
        run=scope.run,
        requirements=[Requirement(item.id, item.text) for item in _document(scope, names.PRD).items("Requirements")],
        leads=[item.text for item in _document(scope, names.RESEARCH).items("Leads")],
        allow=limits.get("allow", []),
        create=limits.get("create", []),
        deny=limits.get("deny", []),
        unresolved=[item.text for item in decisions.items("Exclusions") if not item.fields],
        units=plan.get("units", []),
        passed_over=grill.passed_over_proofs(decisions),
        assumptions=[
            Assumption(item.text, item.value("answer"), grill.about(item)) for item in decisions.items("Assumptions")
        ],
        questions=[item.text for item in grill.unanswered(decisions)],
        unmapped=[item.text for item in _document(scope, names.IMPORTED).items("Not mapped")],
        due=due,
        review=None if due else review.verdict(reviewed),
        findings=[] if due else [item.text for item in review.findings(reviewed)],
        overlaps=listing.overlaps(store, scope),
    )


def _ranked(leads: list[Lead]) -> list[RankedFile]:
    return [RankedFile(lead.place.path, lead.place.line, lead.place.name, lead.reason) for lead in leads]


def findings(research: Research) -> Findings:
    commands = [markdown.spans(item.text)[0] for item in research.document.items("Test commands")]
    ranking = research.ranking
    return Findings(
        _ranked(ranking.files), _ranked(ranking.tests), research.allow, research.create, research.deny, commands
    )
