"""Finds the files that a change must touch, for the research step."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitforge import markdown
from gitforge.languages import file_kinds, mentions
from gitforge.markdown import Document, Item, item, span
from gitforge.model import bounds, names
from gitforge.model.facts import Facts, Lead, Match, Place, Ranking, Request
from gitforge.model.paths import stem_of
from gitforge.steps import acceptance, dependencies, grill, meanings
from gitforge.steps.step import Context

RANKED_DEMANDS = 25
LINES_OF_A_TEST = 30
MOST_FOR_A_PART = 3  # for one demand of several
MOST_FOR_THE_WHOLE = 4  # for several demands taken together

_REFERS_BACK = re.compile(r"\b(it|them|both|this)\b")
_TOUCHES_EVERY_USE = re.compile(r"(?i)(rename|move|remove|delete)\b")


class _Candidate(NamedTuple):
    pattern: str
    match: Match
    text: str
    demand: str = ""  # the id of the one that it is for, if there are several


def find(context: Context, whole: Ranking) -> list[Item]:
    """The leads, best first. `whole` is the ranking for all the demands together."""
    grilled = context.document(names.GRILL)
    first_by_pattern: dict[str, _Candidate] = {}
    wanted_by: dict[str, list[str]] = defaultdict(list)
    for candidate in _within(grill.only(grilled), list(_candidates(grilled, whole, context))):
        first_by_pattern.setdefault(candidate.pattern, candidate)
        if candidate.demand and candidate.demand not in wanted_by[candidate.pattern]:
            wanted_by[candidate.pattern].append(candidate.demand)

    passed_over = map(bounds.escape, grill.passed_over_paths(grilled))
    off_limits = bounds.Bounds((), [*grill.denied(grilled), *passed_over])
    kept = [lead for lead in first_by_pattern.values() if not off_limits.denied_by(bounds.example(lead.pattern))]
    return [
        item(f"L{number}", lead.text, for_=", ".join(wanted_by[lead.pattern]), match=lead.match)
        for number, lead in enumerate(kept, 1)
    ]


def _within(only: Sequence[str], candidates: list[_Candidate]) -> list[_Candidate]:
    if not only:
        return candidates
    inside = [each for each in candidates if bounds.Bounds(only).admits(bounds.example(each.pattern))]
    return [*inside, *(_Candidate(pattern, Match.NAMED, f"{span(pattern)} is all that may change") for pattern in only)]


def describe(lead: Lead) -> str:
    place = lead.place
    reason_names_it = lead.match is Match.DEFINITION and place.name in lead.terms
    if place.name and not reason_names_it:
        return f"{span(place.location)} {span(place.name)} {lead.reason}"
    return f"{span(place.location)} {lead.reason}"


def _candidates(grilled: Document, whole: Ranking, context: Context) -> Iterator[_Candidate]:
    demands = grilled.items("Demands")
    tasks = context.document(names.IMPORTED).items("Tasks")
    in_tasks = list(_named_by_tasks(tasks))
    if adopted := context.document(names.ADOPTED).items("Files"):
        patterns = (pattern for entry in adopted for pattern in markdown.spans(entry.text)[:1])
        yield from (
            _Candidate(pattern, Match.NAMED, f"{span(pattern)} is changed by the branch") for pattern in patterns
        )
        return
    if any(file_kinds.kind(bounds.example(named.pattern)) == "source" for named in in_tasks):
        # A spec that names its source files has done the research; word matches would only widen it.
        yield from map(_from_lead, whole.likely[:1])
    elif len(demands) == 1:
        yield from _for_demand(demands[0], whole, context, is_alone=True)
    elif demands:
        yield from _for_each_demand(demands[:RANKED_DEMANDS], context)
        yield from map(_from_lead, whole.likely[:MOST_FOR_THE_WHOLE])
    yield from _chosen_in_answers(grilled, context.facts)
    if whole.likely and not tasks:
        plan = context.outline
        request = " ".join(
            [*plan.demands, *plan.expected, *(each.text for each in plan.background[:1] if not each.code)]
        )
        yield from _declaring(dependencies.files_beside(request, whole.likely[0].place.path, context.facts))
    yield from in_tasks


def _from_lead(lead: Lead) -> _Candidate:
    return _Candidate(bounds.escape(lead.place.path), lead.match, describe(lead))


def _for_each_demand(demands: Sequence[Item], context: Context) -> Iterator[_Candidate]:
    for position, demand in enumerate(demands):
        details = ""
        if _REFERS_BACK.search(demand.text):
            # In "document it", the demands before say what "it" is.
            details = " ".join(earlier.text for earlier in demands[:position][-3:])
        ranking = meanings.ranked(Request(demand.text, details, context.folder), context)
        for candidate in _for_demand(demand, ranking, context, is_alone=False):
            yield candidate._replace(demand=demand.id)


def _declaring(paths: Sequence[str]) -> Iterator[_Candidate]:
    for pattern in map(bounds.escape, paths):
        yield _Candidate(pattern, Match.NAMED, f"{span(pattern)} holds the dependencies")


def _for_demand(demand: Item, ranking: Ranking, context: Context, is_alone: bool) -> Iterator[_Candidate]:
    facts = context.facts
    if declaring := dependencies.files_alone(demand.text, context.folder, facts):
        yield from _declaring(declaring)
        return
    named = demand.spans("paths")
    if acceptance.mends_a_test(demand.text):
        yield from map(_from_lead, _under_test(demand.text, ranking, context))
    for pattern in named:
        yield _Candidate(pattern, Match.NAMED, _describe_named(pattern, ranking, facts))
    # A request that names the page or the settings file to change has said where the change goes.
    if named and all(file_kinds.kind(bounds.example(pattern)) in ("doc", "config") for pattern in named):
        return
    if _TOUCHES_EVERY_USE.match(demand.text):
        yield from map(_from_lead, _uses(demand.text, facts))

    likely = ranking.likely
    if named:
        # The neighbours of a named path match by that alone.
        likely = [lead for lead in likely if lead.match is not Match.PATH]
    if not is_alone:
        likely = [lead for lead in likely[:MOST_FOR_A_PART] if lead.likelihood >= likely[0].likelihood / 3]
    yield from map(_from_lead, likely)
    yield from map(_from_lead, _called(demand.text, facts))


def _called(demand: str, facts: Facts) -> Iterator[Lead]:
    """A function that it names with its brackets is meant, however its file ranks."""
    for name in re.findall(r"(\w+)\(\)", demand):
        places = facts.definitions(name)
        if len({place.path for place in places}) == 1:
            yield Lead(places[0], Match.DEFINITION, (name,))


def _under_test(demand: str, ranking: Ranking, context: Context) -> list[Lead]:
    """The source that a failing test is about, by the test's own words."""
    tests = [lead for lead in (*ranking.likely, *ranking.tests) if file_kinds.kind(lead.place.path) == "test"]
    if not tests:
        return []
    lines = context.facts.text(tests[0].place.path).split("\n")
    wanted = set(mentions.code_names(demand))
    named_at = (number for number, line in enumerate(lines) if not wanted.isdisjoint(re.findall(r"\w+", line)))
    start = max(named_at, default=0, key=lambda number: "test" in lines[number].lower())
    body = "\n".join(lines[start : start + LINES_OF_A_TEST])
    words = re.sub(r"(?i)\S*(test|spec)\S*", " ", demand)
    ranked = context.facts.rank(Request(f"{words} {stem_of(tests[0].place.path)}", body, context.folder))
    sources = [lead for lead in ranked.files if file_kinds.kind(lead.place.path) == "source"]
    return [lead for lead in sources if lead in ranked.likely] or sources[:MOST_FOR_A_PART]


def _describe_named(pattern: str, ranking: Ranking, facts: Facts) -> str:
    path = bounds.named_path(pattern)
    if path is None:
        return f"{span(pattern)} is named in the request"
    if path not in facts.paths.files:
        return f"{span(pattern)} is a new file"
    lines = {bounds.escape(lead.place.path): lead.place.line for lead in ranking.files}
    return describe(Lead(Place(path, lines.get(pattern, 1)), Match.NAMED))


def _uses(demand: str, facts: Facts) -> Iterator[Lead]:
    for name in mentions.code_names(demand):
        if facts.definitions(name):
            for place in facts.uses(name):
                yield Lead(Place(place.path, place.line), Match.USE, (name,))


def _chosen_in_answers(grilled: Document, facts: Facts) -> Iterator[_Candidate]:
    for chosen in grill.chosen_paths(grilled):
        pattern = bounds.escape(chosen) if chosen in facts.paths.files else chosen
        yield _Candidate(pattern, Match.NAMED, f"{span(pattern)} is the answer in {names.GRILL}")


def _named_by_tasks(tasks: Sequence[Item]) -> Iterator[_Candidate]:
    for task in tasks:
        for pattern in task.spans("paths"):
            yield _Candidate(pattern, Match.NAMED, f"{span(pattern)} is named by {task.id}")
