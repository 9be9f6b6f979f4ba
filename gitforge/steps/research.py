"""Step 2: the files to change, their tests, how those are run, and what changes along with them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitforge import markdown
from gitforge.languages import file_kinds
from gitforge.markdown import Document, Item, Section, item, span, span_list
from gitforge.model import bounds, names
from gitforge.model.facts import Match, Ranking
from gitforge.model.paths import name_of
from gitforge.model.proof_commands import Runner
from gitforge.steps import additions, checks, dependencies, first_tests, format_1, grill, leads, meanings
from gitforge.steps.step import Context, Problems, Step
from gitforge.text import count, some

MOST_TESTS = 2
NEW_FILES = "New files"

_PATH_AND_LINE = re.compile(r"(?P<path>.+):(?P<line>\d{1,9})(?:-\d+)?")


def ranking(context: Context) -> Ranking:
    demands = [entry.text for entry in context.document(names.GRILL).items("Demands")]
    return meanings.ranking(demands, context)


def draft(context: Context) -> Document:
    ranked = ranking(context)
    all_leads = leads.find(context, ranked)
    code = [pattern(lead) for lead in all_leads if _is_code(pattern(lead))]
    grilled = context.document(names.GRILL)
    off_limits = bounds.Bounds((), grill.denied(grilled))
    tests = _tests(ranked, off_limits) if code else ()
    companions = _companions(all_leads, code, off_limits, context)
    for checklist in context.document(names.IMPORTED).items("Checklist"):
        companions[pattern(checklist)] = "is where the spec's tasks are ticked"
    new_files = _new_files(all_leads, code, context)
    if grill.only(grilled):  # no other file may change, and yet a test must show the change
        new_files = {pattern: "tests" for pattern in companions if file_kinds.kind(bounds.example(pattern)) == "test"}
        tests = ()
        companions = {}
    return markdown.document(
        "Research",
        Section("Leads", tuple(all_leads)),
        Section(NEW_FILES, _with_roles("N", new_files)),
        Section("Tests", tests),
        Section("Companions", _with_roles("C", companions)),
        Section("Test commands", tuple(_test_commands(code, context))),
        Section("Owners", prose=_owners(all_leads, context)),
    )


def _with_roles(letter: str, roles: Mapping[str, str]) -> tuple[Item, ...]:
    return tuple(item(f"{letter}{number}", f"{span(each)} {roles[each]}") for number, each in enumerate(roles, 1))


def _sources(code: Sequence[str]) -> list[str]:
    paths = filter(None, map(bounds.named_path, code))
    return [path for path in paths if file_kinds.kind(path) == "source" and not dependencies.is_their_file(path)]


def _asks_to_add(context: Context) -> bool:
    plan = context.outline
    return names.ADOPTED not in context.files and additions.is_asked(" ".join([plan.title, *plan.demands]))


def _new_files(all_leads: Sequence[Item], code: Sequence[str], context: Context) -> dict[str, str]:
    """A mend may need a helper of its own too, unless the request has pointed at the very place."""
    is_pinpointed = bool(all_leads) and match(all_leads[0]) not in (Match.WORDS, Match.PATH)
    if is_pinpointed and not _asks_to_add(context):
        return {}
    homes = additions.homes(_sources(code), context.facts)
    return {pattern: f"beside {span(path)}" for pattern, path in homes.items()}


def _is_code(its_pattern: str) -> bool:
    is_wildcard_at_root = bounds.named_path(its_pattern) is None and "/" not in its_pattern
    if dependencies.is_their_file(its_pattern):
        return True
    return is_wildcard_at_root or file_kinds.kind(bounds.example(its_pattern)) not in ("doc", "config")


def _example(lead: Item) -> str:
    return bounds.example(pattern(lead))


def _tests(ranked: Ranking, off_limits: bounds.Bounds) -> tuple[Item, ...]:
    tests = [test for test in ranked.tests if not off_limits.denied_by(test.place.path)]
    return tuple(item(f"T{number}", leads.describe(test)) for number, test in enumerate(tests[:MOST_TESTS], 1))


def _companions(
    all_leads: Sequence[Item], code: Sequence[str], off_limits: bounds.Bounds, context: Context
) -> dict[str, str]:
    sources = [path for path in map(bounds.example, code) if file_kinds.kind(path) != "test"]
    if not sources or "**" in code:
        return {}
    principal_paths = {_example(lead) for lead in principal(all_leads)}
    principal_sources = [path for path in sources if path in principal_paths]
    roles = context.facts.companions(principal_sources or sources, context.folder)
    if _sources(code) and _asks_to_add(context):
        indexes = [path for path in additions.indexes(_sources(code)[0], context.facts) if path not in sources]
        roles |= dict.fromkeys(map(bounds.escape, indexes), "lists the modules")
    return {companion: role for companion, role in roles.items() if not off_limits.denied_by(bounds.example(companion))}


def _test_commands(code: Iterable[str], context: Context) -> Iterator[Item]:
    served: dict[Runner, list[str]] = defaultdict(list)
    for its_pattern in code:
        if runner := first_tests.runner(bounds.example(its_pattern), context):
            served[runner].append(its_pattern)
    for number, (runner, patterns) in enumerate(served.items(), 1):
        yield item(
            f"P{number}",
            f"{span(runner.changed)} from {span(runner.source)}",
            all=span(runner.everything),
            paths=span_list(patterns) if len(served) > 1 else "",
        )


def _owners(all_leads: Iterable[Item], context: Context) -> str:
    owned: dict[str, list[str]] = defaultdict(list)
    for path in map(_example, all_leads):
        if owners := context.facts.owners(path):
            owned[" ".join(owners)].append(path)
    return "\n\n".join(f"{span(owners)}: {span_list(paths)}" for owners, paths in owned.items())


# What later steps read from the file


class Citation(NamedTuple):
    path: str  # a pattern, if there is no line
    line: int = 0


def cited(entry: Item) -> Citation:
    """What an item's first code span cites."""
    spans = markdown.spans(entry.text)
    if not spans:
        return Citation("")
    if with_line := _PATH_AND_LINE.fullmatch(spans[0]):
        return Citation(with_line["path"], int(with_line["line"]))
    return Citation(spans[0])


def pattern(entry: Item) -> str:
    citation = cited(entry)
    return bounds.escape(citation.path) if citation.line else citation.path


def match(lead: Item) -> Match | None:
    """How a lead was found; None for one that a person or an author vouches for."""
    stored = checks.word(lead, "match")
    return Match(stored) if stored in list(Match) else format_1.match(lead)


def principal(all_leads: Iterable[Item]) -> list[Item]:
    """The first lead, the first for each demand, and those that are more than a word match."""
    chosen: list[Item] = []
    served: set[str] = set()
    for lead in all_leads:
        is_first = not chosen or not served.issuperset(lead.ids("for"))
        if is_first or match(lead) is not Match.WORDS:
            chosen.append(lead)
        served.update(lead.ids("for"))
    return chosen


def allowed(document: Document) -> list[str]:
    """The bounds that the research proposes."""
    return without_needless(map(pattern, document.items("Leads", "Tests", "Companions")))


def creatable(document: Document) -> list[str]:
    """The patterns that it proposes for new files alone."""
    return list(dict.fromkeys(map(pattern, document.items(NEW_FILES))))


def without_needless(patterns: Iterable[str]) -> list[str]:
    """Drops each pattern that a wider one holds."""
    unique = list(dict.fromkeys(patterns))
    wide = [outer for outer in unique if bounds.named_path(outer) is None]
    return [inner for inner in unique if not any(_holds(outer, inner) for outer in wide)]


def _holds(outer: str, inner: str) -> bool:
    if path := bounds.named_path(inner):
        return bounds.matches(outer, path)
    return outer != inner and outer.endswith("/**") and inner.startswith(outer.removesuffix("**"))


# What must hold for the file


def citation_problems(items: Iterable[Item], context: Context) -> Problems:
    for entry in items:
        if problem := _citation_problem(entry, context):
            yield entry.line, problem


def _citation_problem(entry: Item, context: Context) -> str | None:
    path, line = cited(entry)
    if not path:
        return f"{entry.id} names no path; start its text with one in backticks"
    if not line:
        return bounds.problem(path)
    if path not in context.facts.paths.files:
        return f"{entry.id} cites {path}, which is not in the base commit; a new file has no line"
    if line > context.facts.text(path).count("\n") + 1:
        return f"{entry.id} cites line {line} of {path}, which is shorter; cite a real line"
    return None


def _check(document: Document, context: Context) -> Problems:
    if not document.items("Leads"):
        yield 1, "there is no file to change; name one in the prompt, or add '- L1 `path` why' under '## Leads'"
    yield from citation_problems(document.items("Leads", NEW_FILES, "Tests", "Companions"), context)
    yield from checks.word_problems(document.items("Leads"), "match", Match)
    yield from checks.pattern_problems(document.items("Test commands"))
    for entry in document.items("Test commands"):
        if not markdown.spans(entry.text):
            yield entry.line, f"{entry.id} names no command; put it in backticks"


def _commands(document: Document) -> list[str]:
    commands = []
    for entry in document.items("Test commands"):
        commands += markdown.spans(entry.text)[:1] + entry.spans("all")
    return commands


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    return checks.risky_commands(_commands(draft), _commands(answer))


def _subject(document: Document) -> str:
    files = [name_of(cited(lead).path) for lead in document.items("Leads")]
    return f"{count(len(files), 'lead')}: {some(files, 3)}"


STEP = Step(
    name="research",
    inputs=(names.OUTLINE, names.GRILL, names.IMPORTED, names.ADOPTED),
    output=names.RESEARCH,
    draft=draft,
    subject=_subject,
    shape={
        "Leads": {"for": False, "match": False},
        NEW_FILES: {},
        "Tests": {},
        "Companions": {},
        "Test commands": {"all": True, "paths": True},
    },
    check=_check,
    keeps=_keeps,
)
