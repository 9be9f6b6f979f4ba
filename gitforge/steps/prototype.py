"""Step 3: the smallest sketch that tests the approach."""

import re
from collections.abc import Iterable, Iterator

from gitforge import markdown
from gitforge.markdown import Document, Item, Section, item, span, span_list
from gitforge.model import bounds, names
from gitforge.model.facts import Place
from gitforge.steps import checks, research
from gitforge.steps.step import Context, Problems, Step
from gitforge.text import count

MOST_SIGNATURES = 3

# The patch is made with `--no-renames`. A path that git had to quote is left out.
_PATCHED_PATH = re.compile(r"(?m)^diff --git a/(.+) b/\1$")


def draft(context: Context) -> Document:
    researched = context.document(names.RESEARCH)
    leads = researched.items("Leads")
    sketch = markdown.document(
        "Prototype",
        Section("Signatures", tuple(_signatures(research.principal(leads), context))),
        Section("Test to copy", tuple(_test_to_copy(researched.items("Tests"), context))),
        Section("Spike", tuple(_spiked(context.files.get(names.SPIKE, "")))),
    )
    if sketch.sections:
        return sketch
    paths = span_list(research.cited(lead).path for lead in leads[:3])
    return markdown.document("Prototype", intro=f"No existing code to sketch in {paths}.")


def _definitions(entries: Iterable[Item], context: Context) -> list[Place]:
    """The definition around each cited line, if it is in one."""
    definitions = []
    for citation in map(research.cited, entries):
        definition = context.facts.definition_at(citation.path, citation.line)
        if definition and definition not in definitions:
            definitions.append(definition)
    return definitions


def _by_name(place: Place) -> str:
    return f"{span(place.location)} {span(place.name)}"


def _signatures(leads: Iterable[Item], context: Context) -> Iterator[Item]:
    for number, place in enumerate(_definitions(leads, context)[:MOST_SIGNATURES], 1):
        callers = ", ".join(map(_by_name, context.facts.callers(place)))
        yield item(f"S{number}", f"{span(place.location)} {span(place.text)}", callers=callers)


def _test_to_copy(tests: Iterable[Item], context: Context) -> Iterator[Item]:
    if definitions := _definitions(tests, context):
        yield item("T1", _by_name(definitions[0]))


def _spiked(patch: str) -> Iterator[Item]:
    for number, path in enumerate(_PATCHED_PATH.findall(patch), 1):
        yield item(f"K{number}", span(bounds.escape(path)))


def _check(document: Document, context: Context) -> Problems:
    return research.citation_problems(document.items("Signatures", "Test to copy", "Spike"), context)


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    return checks.lost_items(draft, answer, "Spike")


def _subject(document: Document) -> str:
    if spiked := document.items("Spike"):
        return f"a spike in {count(len(spiked), 'file')}"
    if signatures := document.items("Signatures"):
        first = research.cited(signatures[0])
        return f"start at {first.path}:{first.line}"
    return "no code to sketch"


STEP = Step(
    name="prototype",
    inputs=(names.RESEARCH, names.SPIKE),
    output=names.PROTOTYPE,
    draft=draft,
    subject=_subject,
    shape={"Signatures": {"callers": False}, "Test to copy": {}, "Spike": {}},
    check=_check,
    keeps=_keeps,
)
