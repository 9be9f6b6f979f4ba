"""Step 4: requirements in the user's words, each with an acceptance that can be observed."""

from collections.abc import Iterator, Sequence

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, item, span_list
from gitforge.model import bounds, names
from gitforge.steps import acceptance, checks, grill, research
from gitforge.steps.acceptance import Acceptance
from gitforge.steps.step import Context, Problems, Step
from gitforge.text import count, one_line


def draft(context: Context) -> Document:
    exclusions = context.document(names.GRILL).items("Exclusions")
    non_goals = [
        item(f"N{number}", entry.text, paths=entry.value("paths")) for number, entry in enumerate(exclusions, 1)
    ]
    return markdown.document(
        context.outline.title,
        Section("Requirements", tuple(_requirements(context))),
        Section("Non-goals", tuple(non_goals)),
    )


def _requirements(context: Context) -> Iterator[Item]:
    grilled = context.document(names.GRILL)
    leads = context.document(names.RESEARCH).items("Leads")
    imported = {entry.text: entry for entry in context.document(names.IMPORTED).items("Requirements")}
    for number, demand in enumerate(grilled.items("Demands"), 1):
        its_leads = [lead for lead in leads if demand.id in lead.ids("for")]
        paths = [research.pattern(lead) for lead in its_leads or leads]
        accept = _accept(demand, paths, grilled, is_first=number == 1)
        source = ""
        if origin := imported.get(demand.text):
            accept = origin.value("accept") or accept
            source = origin.value("from")
        yield item(f"R{number}", demand.text, accept=accept, paths=span_list(paths), from_=source)


def _accept(demand: Item, paths: Sequence[str], grilled: Document, is_first: bool) -> str:
    """What the request expects goes with its first demand, and with the others if nothing else was settled."""
    expected = "; ".join(entry.text for entry in grilled.items("Done when"))
    answer = grill.done_answer(grilled)
    if expected and (is_first or not answer):
        return expected
    if not answer:
        return Acceptance.BY_EYE.value
    chosen = acceptance.parse(answer)
    usual = acceptance.usual(demand.text, bounds.example(paths[0]) if paths else "")
    # One answer serves the whole request, so a part that needs another kind of proof gets its own.
    if chosen is Acceptance.NEW_TEST or (chosen in acceptance.BY_TESTS and usual is Acceptance.BY_EYE):
        return usual.value
    return answer


def _check(document: Document, context: Context) -> Problems:
    if not document.items("Requirements"):
        yield 1, "there is no requirement; add '- R1 what must hold' under '## Requirements'"
    yield from checks.pattern_problems(document.items("Requirements", "Non-goals"))


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    kept = {entry.id for entry in answer.items("Requirements")}
    for entry in draft.items("Requirements"):
        if entry.id not in kept:
            yield f"keep {entry.id} ({entry.text})"
    for entry in answer.items("Requirements"):
        if not entry.value("accept"):
            yield f"give {entry.id} an accept"
    yield from checks.lost_items(draft, answer, "Non-goals")


def _subject(document: Document) -> str:
    requirements = document.items("Requirements")
    if len(requirements) > 1:
        return count(len(requirements), "requirement")
    return one_line(requirements[0].text)


STEP = Step(
    name="prd",
    inputs=(names.OUTLINE, names.GRILL, names.RESEARCH, names.IMPORTED),
    output=names.PRD,
    draft=draft,
    subject=_subject,
    shape={"Requirements": {"accept": False, "paths": True, "from": False}, "Non-goals": {"paths": True}},
    check=_check,
    keeps=_keeps,
)
