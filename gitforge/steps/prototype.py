"""Step 3: the smallest sketch that tests the approach."""

import re
from collections.abc import Sequence

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, item, span, span_list
from gitforge.model import bounds
from gitforge.model.facts import Place
from gitforge.model.names import SPIKE
from gitforge.steps import research
from gitforge.steps.step import Context, Problems, Step, lost_items
from gitforge.text import count, some

FILE = "prototype.md"
MOST_SIGNATURES = 3


def _definitions(entries: Sequence[Item], context: Context) -> list[Place]:
    found = (context.facts.definition_at(*research.cited(entry)) for entry in entries)
    return list(dict.fromkeys(filter(None, found)))


def _spiked(patch: str) -> list[str]:
    """The paths of a patch made with `--no-renames`, less those that git had to quote."""
    return re.findall(r"(?m)^diff --git a/(.+) b/\1$", patch)


def draft(context: Context) -> Document:
    found = context.document(research.FILE)
    signatures = (
        item(
            f"S{number}",
            f"{research.cite(place)} {span(place.text)}",
            callers=", ".join(f"{research.cite(c)} {span(c.name)}" for c in context.facts.callers(place)),
        )
        for number, place in enumerate(
            _definitions(research.principal(found.items("Leads")), context)[:MOST_SIGNATURES], 1
        )
    )
    copy = (item("T1", f"{research.cite(p)} {span(p.name)}") for p in _definitions(found.items("Tests"), context)[:1])
    spiked = (
        item(f"K{number}", span(bounds.escape(path)))
        for number, path in enumerate(_spiked(context.files.get(SPIKE, "")), 1)
    )
    sketch = markdown.document(
        "Prototype",
        Section("Signatures", tuple(signatures)),
        Section("Test to copy", tuple(copy)),
        Section("Spike", tuple(spiked)),
    )
    if sketch.sections:
        return sketch
    leads = span_list(research.cited(lead)[0] for lead in found.items("Leads")[:3])
    return markdown.document("Prototype", intro=f"No existing code to sketch in {leads}.")


def _check(document: Document, context: Context) -> Problems:
    return research.citation_problems(document.items("Signatures", "Test to copy", "Spike"), context)


def _subject(document: Document) -> str:
    if spiked := document.items("Spike"):
        return f"a spike in {count(len(spiked), 'file')}"
    places = [research.cited(entry) for entry in document.items("Signatures")]
    return f"start at {some((f'{path}:{line}' for path, line in places[:1]), 1)}" if places else "no code to sketch"


STEP = Step(
    "prototype",
    (research.FILE, SPIKE),
    FILE,
    draft,
    _subject,
    shape={"Signatures": {"callers": False}, "Test to copy": {}, "Spike": {}},
    check=_check,
    keeps=lambda draft, answer: lost_items(draft, answer, "Spike"),
)
