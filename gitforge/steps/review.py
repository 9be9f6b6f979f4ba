"""Step 7: findings, and the verdict that follows from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, item
from gitforge.model import names
from gitforge.model.seal import Source, Trio
from gitforge.steps import checks, review_rules
from gitforge.steps.step import Context, Step
from gitforge.text import count

BLOCKING = "Blocking"
WARNINGS = "Warnings"


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"


def draft(context: Context) -> Document:
    # This loads pydantic, which a command that only looks at a draft must not pay for.
    from gitforge.model import contract

    trio = Trio(
        context.files[names.GOAL],
        Source(names.CONTRACT, context.files[names.CONTRACT]),
        Source(names.PLAN, context.files[names.PLAN]),
    )
    terms, plan = contract.load(trio)
    questions = review_rules.open_questions(context.document(names.GRILL))
    return report([*questions, *review_rules.review(terms, plan, context.facts.paths.files)])


def report(all_findings: Iterable[review_rules.Finding]) -> Document:
    blocking = []
    warnings = []
    for number, finding in enumerate(all_findings, 1):
        entry = item(f"F{number}", finding.text)
        if finding.blocks:
            blocking.append(entry)
        else:
            warnings.append(entry)
    return _with_verdict(markdown.document("", Section(BLOCKING, tuple(blocking)), Section(WARNINGS, tuple(warnings))))


def with_warnings(document: Document, texts: Iterable[str]) -> Document:
    first = len(findings(document)) + 1
    added = (item(f"F{number}", text) for number, text in enumerate(texts, first))
    warnings = Section(WARNINGS, (*document.items(WARNINGS), *added))
    return markdown.document(document.title, document.section(BLOCKING), warnings)


def verdict(document: Document) -> Verdict:
    """Any blocking finding fails the review, whatever its title says."""
    return Verdict.FAIL if document.items(BLOCKING) else Verdict.PASS


def findings(document: Document) -> tuple[Item, ...]:
    return document.items(BLOCKING, WARNINGS)


def _with_verdict(document: Document) -> Document:
    return replace(document, title=f"Review: {verdict(document)}")


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    return checks.lost_items(draft, answer, BLOCKING, WARNINGS)


def _subject(document: Document) -> str:
    if number := len(findings(document)):
        return f"{verdict(document)}, {count(number, 'finding')}"
    return verdict(document).value


STEP = Step(
    name="review",
    inputs=(names.GRILL, names.GOAL, names.CONTRACT, names.PLAN),
    output=names.REVIEW,
    draft=draft,
    subject=_subject,
    shape={BLOCKING: {}, WARNINGS: {}},
    keeps=_keeps,
    settle=_with_verdict,
)
