"""Step 6: the trio. GOAL.md alone briefs an agent."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import tomli_w

from gitforge import markdown
from gitforge.markdown import Document, Item, Section
from gitforge.model import bounds, brief, names, seal
from gitforge.steps import checks, grill, limits, research, written_units
from gitforge.steps.step import About, Context, Problems, Step, without_keys
from gitforge.text import count

MOST_LEADS = 5

_SOURCES = (names.GRILL, names.RESEARCH, names.PROTOTYPE, names.PRD, names.ISSUES)
_REQUIRED_UNIT_KEYS = ("id", "title", "covers")
_LINE_WIDTH = 120
_SPREAD_LIST = re.compile(
    r'^(?P<key>\w+) = \[\n(?P<values>(?:    "[ -~]*",\n)+)\]', re.MULTILINE
)  # as tomli_w writes it


def draft(context: Context) -> Document:
    prd = context.document(names.PRD)
    return markdown.document(
        prd.title or context.outline.title,
        Section(brief.REQUIREMENTS, without_keys(prd.items("Requirements"), "paths")),
        Section("Non-goals", without_keys(prd.items("Non-goals"), "paths")),
        Section("Decisions", _answered(context, "Decisions")),
        Section("Assumptions", _answered(context, "Assumptions", grill.OPEN)),
        Section(brief.BOUNDS, prose=brief.bounds_sentence(limits.drawn(context))),
        Section("Where to start", _starts(context)),
        Section(brief.UNITS, brief.units(context.document(names.ISSUES).items("Units"), _units(context))),
        Section("Notes", prose=_notes(context)),
        Section("Background", prose=_background(context)),
    )


def _answered(context: Context, *sections: str) -> tuple[Item, ...]:
    """What shows that it is done is left out, since each requirement and unit says it."""
    asked = context.document(names.GRILL).items(*sections)
    return without_keys((question for question in asked if grill.about(question) is not About.DONE), "about")


def _starts(context: Context) -> tuple[Item, ...]:
    """The sketch, and the first leads that it leaves out. Research that an author has written up is all passed on."""
    sketch = context.document(names.PROTOTYPE)
    researched = context.document(names.RESEARCH)
    if _prose_of(researched):
        found = researched.items("Leads", research.NEW_FILES, "Tests", "Companions")
        return sketch.items("Signatures") + without_keys(found, "for", "match")
    starts = sketch.items("Signatures", "Test to copy")
    if not starts:
        return ()
    sketched = {research.cited(entry).path for entry in starts}
    others = [lead for lead in researched.items("Leads")[:MOST_LEADS] if research.cited(lead).path not in sketched]
    return starts + without_keys(others, "for", "match")


def _notes(context: Context) -> str:
    """The prose that a person or an author added to earlier artifacts."""
    notes = []
    for name in _SOURCES:
        source = context.document(name)
        is_empty_sketch = name == names.PROTOTYPE and not source.sections
        if source.intro and not is_empty_sketch:
            notes.append(source.intro)
        notes += _prose_of(source)
    return markdown.quoted("\n\n".join(notes)) if notes else ""


def _prose_of(source: Document) -> list[str]:
    written = [section for section in source.sections if section.prose and section.title != "Owners"]
    return [f"{section.title}:\n\n{section.prose}" for section in written]


def _background(context: Context) -> str:
    passages = (
        markdown.fenced(passage.text) if passage.code else markdown.quoted(passage.text)
        for passage in context.outline.background
    )
    return "\n\n".join(passages)


# The contract and the plan


def _contract(context: Context) -> str:
    requirements = context.document(names.PRD).items("Requirements")
    contract: dict[str, object] = {"version": seal.FORMAT}
    if adopted := context.document(names.ADOPTED).items("Commits"):
        contract["adopts"] = [key for entry in adopted for key in entry.spans("key")]
    contract["bounds"] = limits.drawn(context)
    contract["requirements"] = [{"id": entry.id, "text": entry.text} for entry in requirements]
    return as_toml(contract)


def _units(context: Context) -> list[dict[str, Any]]:
    """A path that an amendment denies is no unit's any more."""
    off_limits = bounds.Bounds((), limits.drawn(context).get("deny", ()))
    tables = []
    for unit in written_units.units(context.document(names.ISSUES)):
        unit = unit._replace(paths=[path for path in unit.paths if not off_limits.denied_by(bounds.example(path))])
        tables.append({key: value for key, value in unit._asdict().items() if value or key in _REQUIRED_UNIT_KEYS})
    return tables


def _plan(context: Context) -> str:
    return as_toml({"version": seal.FORMAT, "units": _units(context)})


def as_toml(data: Mapping[str, Any]) -> str:
    """Each row is a table of its own, so that edits to neighbouring rows merge."""
    arrays = [key for key in ("requirements", "checks", "units") if data.get(key)]
    text = tomli_w.dumps({key: value for key, value in data.items() if key not in arrays})
    text += "".join(f"\n[[{array}]]\n{tomli_w.dumps(row)}" for array in arrays for row in data[array])
    return _SPREAD_LIST.sub(_on_one_line_if_short, text)


def _on_one_line_if_short(spread: re.Match[str]) -> str:
    values = [line.strip().removesuffix(",") for line in spread["values"].splitlines()]
    line = f"{spread['key']} = [{', '.join(values)}]"
    return line if len(line) <= _LINE_WIDTH else spread[0]


# What must hold for the file


def _check(document: Document, context: Context) -> Problems:
    if not (document.title or document.intro or document.sections):
        yield 1, "the goal is empty; write what should be done"


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    yield from checks.lost_items(draft, answer, "Requirements", "Non-goals", "Units")
    if draft.section("Bounds").prose not in answer.section("Bounds").prose:
        yield "keep the prose under Bounds unchanged"


def _subject(document: Document) -> str:
    requirements = count(len(document.items("Requirements")), "requirement")
    units = count(len(document.items("Units")), "unit")
    return f"{requirements} in {units}"


STEP = Step(
    name="goal",
    inputs=(names.OUTLINE, names.ADOPTED, names.AMENDMENTS, *_SOURCES),
    output=names.GOAL,
    draft=draft,
    subject=_subject,
    check=_check,
    keeps=_keeps,
    data={names.CONTRACT: _contract, names.PLAN: _plan},
)
