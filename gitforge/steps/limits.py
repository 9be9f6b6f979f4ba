"""Draws the bounds from the steps' files."""

from collections.abc import Mapping, Sequence

from gitforge import markdown
from gitforge.markdown import Document, Section, item, span_list
from gitforge.model import bounds, names, policy
from gitforge.steps import checks, grill, research, written_units
from gitforge.steps.step import Context

KEYS = ("allow", "create", "deny")

_SECTION = "Bounds"


def drawn(context: Context) -> dict[str, list[str]]:
    """A contract's `bounds`, less the keys that would be empty."""
    grilled = context.document(names.GRILL)
    researched = context.document(names.RESEARCH)
    planned = context.document(names.ISSUES)
    rules = policy.parse(context.facts.text(policy.FILE).encode())

    deny = grill.denied(grilled)
    for non_goal in context.document(names.PRD).items("Non-goals"):
        deny += non_goal.spans("paths")
    deny += rules.deny

    allow = _still_wanted(researched, planned)
    allow += map(research.pattern, context.document(names.PROTOTYPE).items("Spike"))
    allow += [pattern for unit in written_units.units(planned) for pattern in unit.paths]
    allow += rules.allow
    allow = grill.only(grilled) or allow

    off_limits = bounds.Bounds((), deny)
    not_denied = [pattern for pattern in allow if not off_limits.denied_by(bounds.example(pattern))]
    table = {
        "allow": research.without_needless(not_denied or allow),
        "create": research.creatable(researched),
        "deny": list(dict.fromkeys(deny)),
    }
    for amendment in context.document(names.AMENDMENTS).items(_SECTION):
        bounds.amend(table, {key: amendment.spans(key) for key in KEYS})
    return {key: table[key] for key in KEYS if table.get(key) or key == "allow"}


def amended(text: str, why: str, additions: Mapping[str, Sequence[str]]) -> str:
    """amendments.md, with one more item. No step writes that file, so no rerun can lose an amendment."""
    earlier = markdown.read(text, names.AMENDMENTS).items(_SECTION)
    entry = item(checks.free_id("A", earlier), why, **{key: span_list(patterns) for key, patterns in additions.items()})
    return markdown.write(markdown.document("Amendments", Section(_SECTION, (*earlier, entry))))


def _still_wanted(researched: Document, planned: Document) -> list[str]:
    """A lead that a requirement was given, and that no unit has now, was taken out by a later step."""
    units = written_units.units(planned)
    leads = researched.items("Leads")
    if all(unit.paths for unit in units) and not any(entry.value("from") for entry in planned.items("Units")):
        is_shared_out = any(lead.ids("for") for lead in leads)
        kept = {pattern for unit in units for pattern in unit.paths}
        leads = tuple(
            lead for lead in leads if research.pattern(lead) in kept or (is_shared_out and not lead.ids("for"))
        )
    return list(map(research.pattern, (*leads, *researched.items("Tests", "Companions"))))
