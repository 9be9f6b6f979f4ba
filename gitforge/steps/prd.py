"""Step 4: requirements in the user's words, each with an acceptance that can be observed."""

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, item, span_list
from gitforge.model import bounds, outline
from gitforge.model.names import IMPORTED
from gitforge.steps import grill, research
from gitforge.steps.step import Context, Problems, Step, lost_items, pattern_problems
from gitforge.text import count, one_line

FILE = "prd.md"


def _paths(demand: Item, leads: tuple[Item, ...]) -> list[str]:
    own = [lead for lead in leads if demand.id in lead.ids("for")] or leads
    return [research.pattern(lead) for lead in own]


def _acceptance(demand: Item, paths: list[str], decisions: Document, is_first: bool) -> str:
    stated = [entry.text for entry in decisions.items("Done when")] if is_first else []
    answer = grill.answers(decisions).get(grill.DONE, "")
    usual = grill.usual_proof(demand.text, bounds.example(paths[0]) if paths else "")
    # One answer serves the whole request, so a part that needs another kind of proof gets its own.
    if answer == grill.NEW_TEST or (usual == grill.BY_EYE and answer in grill.BY_TESTS):
        answer = usual
    return "; ".join(stated) or answer or "; ".join(e.text for e in decisions.items("Done when")) or grill.BY_EYE


def draft(context: Context) -> Document:
    decisions, leads = context.document(grill.FILE), context.document(research.FILE).items("Leads")
    imported = {entry.text: entry for entry in context.document(IMPORTED).items("Requirements")}
    requirements = []
    for number, demand in enumerate(decisions.items("Demands"), 1):
        paths, origin = _paths(demand, leads), imported.get(demand.text)
        accept = (origin and origin.value("accept")) or _acceptance(demand, paths, decisions, number == 1)
        source = origin.value("from") if origin else ""
        requirements.append(item(f"R{number}", demand.text, accept=accept, paths=span_list(paths), from_=source))
    non_goals = (
        item(f"N{number}", entry.text, paths=entry.value("paths"))
        for number, entry in enumerate(decisions.items("Exclusions"), 1)
    )
    return markdown.document(
        context.outline.title, Section("Requirements", tuple(requirements)), Section("Non-goals", tuple(non_goals))
    )


def _check(document: Document, context: Context) -> Problems:
    if not document.items("Requirements"):
        yield 1, "there is no requirement; add '- R1 what must hold' under '## Requirements'"
    yield from pattern_problems(document.items("Requirements", "Non-goals"))


def _keeps(draft: Document, answer: Document) -> list[str]:
    kept = {entry.id for entry in answer.items("Requirements")}
    lost = [f"keep {entry.id} ({entry.text})" for entry in draft.items("Requirements") if entry.id not in kept]
    bare = [f"give {entry.id} an accept" for entry in answer.items("Requirements") if not entry.value("accept")]
    return [*lost, *bare, *lost_items(draft, answer, "Non-goals")]


def _subject(document: Document) -> str:
    found = document.items("Requirements")
    return count(len(found), "requirement") if len(found) > 1 else one_line(found[0].text)


STEP = Step(
    "prd",
    (outline.FILE, grill.FILE, research.FILE, IMPORTED),
    FILE,
    draft,
    _subject,
    shape={"Requirements": {"accept": False, "paths": True, "from": False}, "Non-goals": {"paths": True}},
    check=_check,
    keeps=_keeps,
)
