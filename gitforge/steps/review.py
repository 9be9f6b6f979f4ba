"""Step 7: findings, and the verdict that follows from them."""

from collections.abc import Iterable

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, item
from gitforge.model.seal import Source, Trio
from gitforge.steps import goal, review_rules
from gitforge.steps.step import Context, Step, lost_items
from gitforge.text import count

FILE = "review.md"
BLOCKING, WARNINGS = "Blocking", "Warnings"


def report(findings: Iterable[review_rules.Finding]) -> Document:
    numbered = [(finding.blocks, item(f"F{n}", finding.text)) for n, finding in enumerate(findings, 1)]
    blocking, warnings = (tuple(entry for blocks, entry in numbered if blocks is wanted) for wanted in (True, False))
    return with_verdict(markdown.document("", Section(BLOCKING, blocking), Section(WARNINGS, warnings)))


def with_verdict(document: Document) -> Document:
    """The title only repeats the verdict: any blocking finding fails the review."""
    return Document(f"Review: {verdict(document)}", document.sections, document.intro)


def verdict(document: Document) -> str:
    return "fail" if document.items(BLOCKING) else "pass"


def findings(document: Document) -> tuple[Item, ...]:
    return document.items(BLOCKING, WARNINGS)


def draft(context: Context) -> Document:
    from gitforge.model import contract

    trio = Trio(context.files[goal.FILE], *(Source(name, context.files[name]) for name in (goal.CONTRACT, goal.PLAN)))
    return report(review_rules.review(*contract.load(trio), context.facts.paths.files))


def _subject(document: Document) -> str:
    return verdict(document) + (f", {count(len(found), 'finding')}" if (found := findings(document)) else "")


STEP = Step(
    "review",
    (goal.FILE, goal.CONTRACT, goal.PLAN),
    FILE,
    draft,
    _subject,
    shape={BLOCKING: {}, WARNINGS: {}},
    keeps=lambda draft, answer: lost_items(draft, answer, BLOCKING, WARNINGS),
    settle=with_verdict,
)
