"""Step 6: the trio. GOAL.md alone briefs an agent."""

import re
from collections.abc import Iterator, Mapping, Sequence

import tomli_w

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, span_list
from gitforge.model import bounds, names, policy, seal
from gitforge.steps import checks, grill, issues, research
from gitforge.steps.step import About, Context, Problems, Step, without_keys
from gitforge.text import count

MOST_LEADS = 5

BoundsTable = Mapping[str, Sequence[str]]
"""A contract's `bounds`: `allow`, and perhaps `deny`."""

_SOURCES = (names.GRILL, names.RESEARCH, names.PROTOTYPE, names.PRD, names.ISSUES)
_REQUIRED_UNIT_KEYS = ("id", "title", "covers")
_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")
_PROOF_LINE = re.compile(r"(?P<bullet>[ \t]+[-*+] +)(?:proof|manual): .*?(?P<end>[\r\n]*)")


def draft(context: Context) -> Document:
    prd = context.document(names.PRD)
    return markdown.document(
        prd.title or context.outline.title,
        Section("Requirements", without_keys(prd.items("Requirements"), "paths")),
        Section("Non-goals", without_keys(prd.items("Non-goals"), "paths")),
        Section("Decisions", _decisions(context)),
        Section("Bounds", prose=_bounds_prose(_bounds(context))),
        Section("Where to start", _starts(context)),
        Section("Units", _units(context)),
        Section("Notes", prose=_notes(context)),
        Section("Background", prose=_background(context)),
    )


def _decisions(context: Context) -> tuple[Item, ...]:
    """What shows that it is done is left out, since each requirement and unit says it."""
    asked = context.document(names.GRILL).items("Decisions", "Assumptions")
    return without_keys((question for question in asked if grill.about(question) is not About.DONE), "about")


def _bounds_prose(limits: BoundsTable) -> str:
    never = f" Never change {span_list(limits['deny'])}." if limits.get("deny") else ""
    return f"Change only {span_list(limits['allow'])}.{never} If the work needs more, stop and ask."


def _starts(context: Context) -> tuple[Item, ...]:
    """The sketch, if there is one, and the first leads that it leaves out."""
    sketch = context.document(names.PROTOTYPE).items("Signatures", "Test to copy")
    if not sketch:
        return ()
    sketched = {research.cited(entry).path for entry in sketch}
    leads = context.document(names.RESEARCH).items("Leads")[:MOST_LEADS]
    others = [lead for lead in leads if research.cited(lead).path not in sketched]
    return sketch + without_keys(others, "for", "match")


def _units(context: Context) -> tuple[Item, ...]:
    """The paths of a lone unit would only repeat the bounds."""
    units = context.document(names.ISSUES).items("Units")
    return without_keys(units, "paths") if len(units) == 1 else units


def _notes(context: Context) -> str:
    """The prose that a person or an author added to earlier artifacts."""
    notes = []
    for name in _SOURCES:
        source = context.document(name)
        is_empty_sketch = name == names.PROTOTYPE and not source.sections
        if source.intro and not is_empty_sketch:
            notes.append(source.intro)
        for section in source.sections:
            if section.prose and section.title != "Owners":
                notes.append(f"{section.title}:\n\n{section.prose}")
    return markdown.quoted("\n\n".join(notes)) if notes else ""


def _background(context: Context) -> str:
    passages = (
        markdown.fenced(passage.text) if passage.code else markdown.quoted(passage.text)
        for passage in context.outline.background
    )
    return "\n\n".join(passages)


# The contract and the plan


def _bounds(context: Context) -> BoundsTable:
    deny = grill.denied(context.document(names.GRILL))
    for non_goal in context.document(names.PRD).items("Non-goals"):
        deny += non_goal.spans("paths")

    rules = policy.parse(context.facts.text(policy.FILE).encode())
    deny += rules.deny

    allow = research.allowed(context.document(names.RESEARCH))
    allow += map(research.pattern, context.document(names.PROTOTYPE).items("Spike"))
    for unit in context.document(names.ISSUES).items("Units"):
        allow += unit.spans("paths")
    allow += rules.allow

    off_limits = bounds.Bounds((), deny)
    not_denied = [pattern for pattern in allow if not off_limits.denied_by(bounds.example(pattern))]
    table = {"allow": research.without_needless(not_denied or allow)}
    if deny:
        table["deny"] = list(dict.fromkeys(deny))
    return table


def _contract(context: Context) -> str:
    head = tomli_w.dumps({"version": seal.FORMAT, "bounds": _bounds(context)})
    requirements = context.document(names.PRD).items("Requirements")
    return head + "".join(_table("requirements", {"id": entry.id, "text": entry.text}) for entry in requirements)


def _plan(context: Context) -> str:
    plan = tomli_w.dumps({"version": seal.FORMAT})
    for unit in issues.units(context.document(names.ISSUES)):
        row = {key: value for key, value in unit._asdict().items() if value or key in _REQUIRED_UNIT_KEYS}
        plan += _table("units", row)
    return plan


def _table(array: str, row: Mapping[str, object]) -> str:
    """A row as a table of its own, so that edits to neighbouring rows merge."""
    return f"\n[[{array}]]\n{tomli_w.dumps(row)}"


# Amending a goal that is already written


def amended(
    goal_text: str, old_bounds: BoundsTable, new_bounds: BoundsTable, proofs: Mapping[str, Sequence[str]]
) -> str:
    """The goal, with the bounds and proofs that this step wrote brought up to date, and every other byte kept.

    `proofs` has the new commands by unit id.
    """
    text = goal_text.replace(_bounds_prose(old_bounds), _bounds_prose(new_bounds))
    lines = _AFTER_LINE_END.split(text)
    pending = {name.upper(): commands for name, commands in proofs.items()}
    for entry in _items(lines):
        if entry.id in pending and _rewrite_proof(lines, entry, pending[entry.id]):
            del pending[entry.id]
    return "".join(lines)


def _items(lines: list[str]) -> Iterator[Item]:
    """The items of every section. A goal may be anyone's text, so it may end in a fence that is never closed."""
    blocks = markdown.blocks("".join(lines))
    if blocks and blocks[-1].type == "fence":
        lines = lines[: markdown.lines_of(blocks[-1]).start]
    for section in markdown.read("".join(lines), names.GOAL).sections:
        yield from section.items


def _rewrite_proof(lines: list[str], unit: Item, commands: Sequence[str]) -> bool:
    """Replaces the unit's `proof` or `manual` in `lines`, and says whether it had one."""
    for index in range(unit.line, len(lines)):
        line = lines[index]
        is_past_the_unit = not line[:1].isspace()
        if is_past_the_unit:
            break
        if old := _PROOF_LINE.fullmatch(line):
            lines[index] = f"{old['bullet']}proof: {span_list(commands)}{old['end']}"
            return True
    return False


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
    inputs=(names.OUTLINE, *_SOURCES),
    output=names.GOAL,
    draft=draft,
    subject=_subject,
    check=_check,
    keeps=_keeps,
    data={names.CONTRACT: _contract, names.PLAN: _plan},
)
