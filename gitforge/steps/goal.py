"""Step 6: the trio. GOAL.md alone briefs an agent."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import tomli_w

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, span_list
from gitforge.model import bounds, outline, seal
from gitforge.steps import grill, issues, prd, prototype, research
from gitforge.steps.step import Context, Problems, Step, lost_items
from gitforge.text import count

FILE = "GOAL.md"
CONTRACT, PLAN = "contract.toml", "plan.toml"
_SOURCES = (grill.FILE, research.FILE, prototype.FILE, prd.FILE, issues.FILE)


def _bounds(context: Context) -> dict[str, list[str]]:
    non_goals = context.document(prd.FILE).items("Non-goals")
    deny = [*grill.denied(context.document(grill.FILE)), *(p for entry in non_goals for p in entry.spans("paths"))]
    allow = [
        *research.allowed(context.document(research.FILE)),
        *map(research.pattern, context.document(prototype.FILE).items("Spike")),
        *(path for unit in context.document(issues.FILE).items("Units") for path in unit.spans("paths")),
    ]
    off_limits = bounds.Bounds((), deny)
    allow = [p for p in allow if not off_limits.denied_by(bounds.example(p))] or allow
    return {"allow": research.without_needless(allow)} | ({"deny": list(dict.fromkeys(deny))} if deny else {})


def _contract(context: Context) -> str:
    requirements = [{"id": r.id, "text": r.text} for r in context.document(prd.FILE).items("Requirements")]
    return _toml({"bounds": _bounds(context)}, "requirements", requirements)


def _plan(context: Context) -> str:
    return _toml({}, "units", [issues.unit_data(unit) for unit in context.document(issues.FILE).items("Units")])


def _toml(head: dict[str, object], key: str, rows: list[dict[str, str]]) -> str:
    """Each row as a table of its own, so that edits to neighbouring rows merge."""
    tables = "".join(f"\n[[{key}]]\n{tomli_w.dumps(row)}" for row in rows)
    return tomli_w.dumps({"version": seal.FORMAT} | head) + tables


def bounds_prose(limits: Mapping[str, list[str]]) -> str:
    never = f" Never change {span_list(limits['deny'])}." if limits.get("deny") else ""
    return f"Change only {span_list(limits['allow'])}.{never} If the work needs more, stop and ask."


def _without(key: str, entries: tuple[Item, ...]) -> tuple[Item, ...]:
    return tuple(replace(entry, fields=tuple(f for f in entry.fields if f[0] != key)) for entry in entries)


def _notes(context: Context) -> Iterator[str]:
    """The prose that a person or an author added to earlier artifacts."""
    for name in _SOURCES:
        source = context.document(name)
        if source.intro and (source.sections or name != prototype.FILE):
            yield source.intro
        for section in source.sections:
            if section.prose and section.title != "Owners":
                yield f"{section.title}:\n\n{section.prose}"


def draft(context: Context) -> Document:
    decisions, found, sketch, wanted, units = map(context.document, _SOURCES)
    background = (
        markdown.fenced(passage.text) if passage.code else markdown.quoted(passage.text)
        for passage in context.outline.background
    )
    starts = (*sketch.items("Signatures"), *sketch.items("Test to copy"))
    sketched = {research.cited(entry)[0] for entry in starts}
    leads = [lead for lead in found.items("Leads")[:5] if starts and research.cited(lead)[0] not in sketched]
    settled = [entry for entry in decisions.items("Decisions", "Assumptions") if entry.text != grill.DONE]
    return markdown.document(
        wanted.title or context.outline.title,
        Section("Requirements", _without("paths", wanted.items("Requirements"))),
        Section("Non-goals", _without("paths", wanted.items("Non-goals"))),
        Section("Decisions", tuple(settled)),
        Section("Bounds", prose=bounds_prose(_bounds(context))),
        Section("Where to start", (*starts, *_without("for", tuple(leads)))),
        Section(
            "Units", _without("paths", units.items("Units")) if len(units.items("Units")) == 1 else units.items("Units")
        ),
        Section("Notes", prose=markdown.quoted(notes) if (notes := "\n\n".join(_notes(context))) else ""),
        Section("Background", prose="\n\n".join(background)),
    )


def _check(document: Document, context: Context) -> Problems:
    if not (document.title or document.intro or document.sections):
        yield 1, "the goal is empty; write what should be done"


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    yield from lost_items(draft, answer, "Requirements", "Non-goals", "Units")
    if draft.section("Bounds").prose not in answer.section("Bounds").prose:
        yield "keep the prose under Bounds unchanged"


def _subject(document: Document) -> str:
    return (
        f"{count(len(document.items('Requirements')), 'requirement')} in {count(len(document.items('Units')), 'unit')}"
    )


STEP = Step(
    "goal",
    (outline.FILE, *_SOURCES),
    FILE,
    draft,
    _subject,
    check=_check,
    keeps=_keeps,
    data={CONTRACT: _contract, PLAN: _plan},
)
