"""Step 2: the files to change, their tests, how those are run, and what changes along with them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gitforge import markdown
from gitforge.languages import file_kinds, mentions
from gitforge.markdown import Document, Item, Section, item, span, span_list
from gitforge.model import bounds, outline
from gitforge.model.facts import BY_PATH, Lead, Place, Ranking, Request
from gitforge.model.names import IMPORTED
from gitforge.model.paths import name_of
from gitforge.steps import grill
from gitforge.steps.step import Context, Problems, Step, pattern_problems, risky_commands
from gitforge.text import count, some

FILE = "research.md"
RANKED_DEMANDS = 25


def cite(place: Place) -> str:
    return span(f"{place.path}:{place.line}")


def cited(entry: Item) -> tuple[str, int]:
    """The path or pattern in an item's first code span, and its line; 0 if it has none."""
    first = next(iter(markdown.spans(entry.text)), "")
    found = re.fullmatch(r"(.+):(\d{1,9})(?:-\d+)?", first)
    return (found[1], int(found[2])) if found else (first, 0)


def pattern(entry: Item) -> str:
    path, line = cited(entry)
    return bounds.escape(path) if line else path


def allowed(document: Document) -> list[str]:
    """The bounds that the research proposes, less any pattern that a wider one makes needless."""
    return without_needless(map(pattern, document.items("Leads", "Tests", "Companions")))


def principal(leads: Sequence[Item]) -> list[Item]:
    """The first lead, the first for each demand, and those that are more than a word match."""
    firsts = {name: lead for lead in reversed(leads) for name in ("", *lead.ids("for"))}
    return [lead for lead in leads if lead in firsts.values() or " has the word" not in lead.text]


def without_needless(patterns: Iterable[str]) -> list[str]:
    unique = list(dict.fromkeys(patterns))
    wide = [p for p in unique if bounds.named_path(p) is None]

    def holds(outer: str, inner: str) -> bool:
        if path := bounds.named_path(inner):
            return bounds.matches(outer, path)
        return outer != inner and outer.endswith("/**") and inner.startswith(outer[:-2])

    return [p for p in unique if not any(holds(outer, p) for outer in wide)]


def ranking(context: Context) -> Ranking:
    demands = [entry.text for entry in context.document(grill.FILE).items("Demands")]
    return context.facts.rank(grill.request(demands, context.outline, context.folder))


def _describe(lead: Lead) -> str:
    name = f" {span(lead.place.name)}" if lead.place.name and span(lead.place.name) not in lead.reason else ""
    return f"{cite(lead.place)}{name} {lead.reason}"


def _found_for(demand: Item, context: Context, alone: bool) -> Iterator[tuple[str, str]]:
    """(pattern, description) of each lead for one demand, best first."""
    files = context.facts.paths.files
    # In "document it", the demands before say what "it" is.
    demands = context.document(grill.FILE).items("Demands")
    earlier = demands[: demands.index(demand)] if re.search(r"\b(it|them|both|this)\b", demand.text) else ()
    own = Request(demand.text, " ".join(entry.text for entry in earlier[-3:]), context.folder)
    found = ranking(context) if alone else context.facts.rank(own)
    ranked = {bounds.escape(lead.place.path): lead for lead in found.files}
    named = demand.spans("paths")
    for given in named:
        path = bounds.named_path(given)
        line = ranked[given].place.line if given in ranked else 1
        state = "is named in the request" if path is None or path in files else "is a new file"
        yield given, f"{cite(Place(path, line)) if path and path in files else span(given)} {state}"
    # A request that names the page or the settings file to change has said where the change goes.
    if named and all(file_kinds.kind(bounds.example(given)) in ("doc", "config") for given in named):
        return
    for name in mentions.code_names(demand.text) if re.match(r"(?i)(rename|move|remove|delete)\b", demand.text) else ():
        for place in context.facts.uses(name) if context.facts.definitions(name) else ():
            yield bounds.escape(place.path), f"{cite(place)} has {span(name)}"
    # Where the request names a path, its neighbours match by that alone.
    likely = [lead for lead in found.likely if not named or lead.reason != BY_PATH]
    best = likely[0].likelihood if likely else 0
    for lead in likely if alone else [lead for lead in likely[:3] if lead.likelihood >= best / 3]:
        yield bounds.escape(lead.place.path), _describe(lead)


def _leads(context: Context) -> list[Item]:
    decisions = context.document(grill.FILE)
    demands, whole = decisions.items("Demands"), ranking(context)
    texts, wanted_by = dict[str, str](), dict[str, list[str]]()
    tasks = context.document(IMPORTED).items("Tasks")
    # A spec that names its source files has done the research; word matches would only widen it.
    placed = any(file_kinds.kind(bounds.example(path)) == "source" for task in tasks for path in task.spans("paths"))
    for demand in () if placed else demands[:RANKED_DEMANDS]:
        for given, text in _found_for(demand, context, alone=len(demands) == 1):
            texts.setdefault(given, text)
            wanted_by.setdefault(given, []).append(demand.id)
    for lead in whole.likely[: 1 if placed else 4] if len(demands) > 1 or placed else ():
        texts.setdefault(bounds.escape(lead.place.path), _describe(lead))
    for given in grill.chosen_paths(decisions):
        exact = bounds.escape(given) if given in context.facts.paths.files else given
        texts.setdefault(exact, f"{span(exact)} is the answer in {grill.FILE}")
    for task in tasks:
        texts |= {given: f"{span(given)} is named by {task.id}" for given in task.spans("paths") if given not in texts}
    off_limits = bounds.Bounds((), [*grill.denied(decisions), *_passed_over(decisions)])
    kept = [given for given in texts if not off_limits.denied_by(bounds.example(given))]
    return [
        item(
            f"L{number}",
            texts[given],
            for_=", ".join(dict.fromkeys(wanted_by.get(given, []))) if len(demands) > 1 else "",
        )
        for number, given in enumerate(kept, 1)
    ]


def _passed_over(decisions: Document) -> list[str]:
    """The files that a person was offered and did not choose. An assumption rules nothing out."""
    chosen = grill.chosen_paths(decisions)
    asked = (entry.text for entry in decisions.items("Decisions") if entry.text.startswith("Which `"))
    return [bounds.escape(path) for text in asked for path in markdown.spans(text)[1:] if path not in chosen]


def _runners(paths: list[str], context: Context) -> Iterator[Item]:
    served: dict[tuple[str, str, str], list[str]] = {}
    for path in paths:
        if runner := context.facts.runner(bounds.example(path)):
            served.setdefault(runner, []).append(path)
    for number, ((changed, everything, source), own) in enumerate(served.items(), 1):
        paths_served = span_list(own) if len(served) > 1 else ""
        yield item(f"P{number}", f"{span(changed)} from {span(source)}", all=span(everything), paths=paths_served)


def _owners(paths: list[str], context: Context) -> str:
    owned: dict[str, list[str]] = {}
    for path in paths:
        if owners := context.facts.owners(path):
            owned.setdefault(" ".join(owners), []).append(path)
    return "\n\n".join(f"{span(owners)}: {span_list(own)}" for owners, own in owned.items())


def draft(context: Context) -> Document:
    leads, off_limits = _leads(context), bounds.Bounds((), grill.denied(context.document(grill.FILE)))
    paths = [bounds.example(pattern(lead)) for lead in leads]
    code = [pattern(lead) for lead, path in zip(leads, paths, strict=True) if _is_code(pattern(lead), path)]
    sources = [path for path in map(bounds.example, code) if file_kinds.kind(path) != "test"]
    tests = [lead for lead in ranking(context).tests if code and not off_limits.denied_by(lead.place.path)][:2]
    main = [bounds.example(pattern(lead)) for lead in principal(leads)]
    along = (
        context.facts.companions([p for p in sources if p in main] or sources, context.folder)
        if sources and "**" not in code
        else {}
    )
    along = {given: role for given, role in along.items() if not off_limits.denied_by(bounds.example(given))}
    return markdown.document(
        "Research",
        Section("Leads", tuple(leads)),
        Section("Tests", tuple(item(f"T{n}", _describe(lead)) for n, lead in enumerate(tests, 1))),
        Section("Companions", tuple(item(f"C{n}", f"{span(p)} {along[p]}") for n, p in enumerate(along, 1))),
        Section("Test commands", tuple(_runners(code, context))),
        Section("Owners", prose=_owners(paths, context)),
    )


def _is_code(given: str, path: str) -> bool:
    return file_kinds.kind(path) not in ("doc", "config") or (bounds.named_path(given) is None and "/" not in given)


def citation_problems(items: Iterable[Item], context: Context) -> Problems:
    for entry in items:
        path, line = cited(entry)
        if not path:
            yield entry.line, f"{entry.id} names no path; start its text with one in backticks"
        elif not line and (reason := bounds.problem(path)):
            yield entry.line, reason
        elif line and path not in context.facts.paths.files:
            yield (entry.line, f"{entry.id} cites {path}, which is not in the base commit; a new file has no line")
        elif line > context.facts.text(path).count("\n") + 1:
            yield entry.line, f"{entry.id} cites line {line} of {path}, which is shorter; cite a real line"


def _check(document: Document, context: Context) -> Problems:
    if not document.items("Leads"):
        yield (1, "there is no file to change; name one in the prompt, or add '- L1 `path` why' under '## Leads'")
    yield from citation_problems(document.items("Leads", "Tests", "Companions"), context)
    yield from pattern_problems(document.items("Test commands"))
    for entry in document.items("Test commands"):
        if not markdown.spans(entry.text):
            yield entry.line, f"{entry.id} names no command; put it in backticks"


def _commands(document: Document) -> list[str]:
    runners = document.items("Test commands")
    return [command for entry in runners for command in (*markdown.spans(entry.text)[:1], *entry.spans("all"))]


def _subject(document: Document) -> str:
    leads = document.items("Leads")
    return f"{count(len(leads), 'lead')}: {some((name_of(cited(lead)[0]) for lead in leads), 3)}"


STEP = Step(
    "research",
    (outline.FILE, grill.FILE, IMPORTED),
    FILE,
    draft,
    _subject,
    shape={"Leads": {"for": False}, "Tests": {}, "Companions": {}, "Test commands": {"all": True, "paths": True}},
    check=_check,
    keeps=lambda draft, answer: risky_commands(_commands(draft), _commands(answer)),
)
