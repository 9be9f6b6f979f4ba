"""Ranks a commit's files for a request: all by the index, then a shortlist by their content."""

import json
import math
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cache

from gitforge.files import data_text
from gitforge.languages import file_kinds
from gitforge.model.facts import Lead, Match, Place, Ranking, Request
from gitforge.survey import signals, words
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query
from gitforge.survey.signals import Signals

SHORTLIST = 20
MOST_EXPLAINED = 10
MOST_LIKELY = 9
MOST_TESTS = 5
LEAST_LIKELIHOOD = 0.015
TYPED_HERE = 4.0  # added to the score of a file in the folder where the request was typed
COMMON_NAME = 10  # a name that so many files define is only a word


class Stage(StrEnum):
    """The keys of `weights.json`."""

    INDEX = "index"
    CONTENT = "content"


def rank(corpus: Corpus, request: Request) -> Ranking:
    if not corpus.kinds:
        return Ranking([], [], [])
    query = Query(request, corpus)
    measured = signals.from_index(corpus, query)
    by_index = _scores(measured, Stage.INDEX, query)
    by_content = _scores(shortlist(corpus, query, measured), Stage.CONTENT, query)
    likelihoods = dict.fromkeys(measured, 0.0) | _softmax(by_content)

    best_first = dict.fromkeys([*by_content, *by_index])
    listed = [path for path in best_first if _is_listed(corpus, query, path)]
    matching_first = sorted(listed, key=lambda path: not _matches(measured[path]))[:SHORTLIST]
    likely = _likely(corpus, {path: likelihoods[path] for path in matching_first if _matches(measured[path])})

    files = []
    for position, path in enumerate(matching_first):
        if position < MOST_EXPLAINED or path in likely:
            lead = _lead(corpus, query, path)
        else:
            lead = Lead(Place(path, 1), Match.WEAK)
        files.append(lead._replace(likelihood=likelihoods[path]))
    tests = [_lead(corpus, query, path) for path in _tests(corpus, measured, likely)]
    return Ranking(files, tests, [lead for lead in files if lead.place.path in likely])


def shortlist(corpus: Corpus, query: Query, measured: Mapping[str, Signals]) -> dict[str, Signals]:
    """The best files by the index, with the signals of their content added."""
    best = list(_scores(measured, Stage.INDEX, query))[:SHORTLIST]
    of_content = signals.from_content(corpus, query, best)
    return {path: measured[path] | of_content[path] for path in best}


@cache
def _weights() -> dict[str, dict[str, float]]:
    """Fitted by benchmarks/fit_ranking.py."""
    weights: dict[str, dict[str, float]] = json.loads(data_text("weights.json"))
    return weights


def _scores(measured: Mapping[str, Signals], stage: Stage, query: Query) -> dict[str, float]:
    """Best first."""
    weights = _weights()[stage]
    scores = {}
    for path, its_signals in measured.items():
        weighted = (weights.get(name, 0.0) * value for name, value in its_signals.items())
        scores[path] = round(math.fsum(weighted), 6)
        if path.startswith(f"{query.folder}/"):
            scores[path] += TYPED_HERE
    return {path: scores[path] for path in _best_first(scores)}


def _best_first(scores: Mapping[str, float]) -> list[str]:
    """Equal scores go by path, so the order is the same on every machine."""
    return sorted(scores, key=lambda path: (-scores[path], path))


def _softmax(scores: Mapping[str, float]) -> dict[str, float]:
    top = max(scores.values(), default=0.0)
    odds = {path: math.exp(score - top) for path, score in scores.items()}
    total = math.fsum(odds.values())
    return {path: round(odds[path] / total, 4) for path in odds}


def _is_listed(corpus: Corpus, query: Query, path: str) -> bool:
    """Tests are listed apart, unless they are what the request is about."""
    return corpus.kinds[path] != "test" or "test" in query.topics or path in query.paths


def _matches(its_signals: Signals) -> bool:
    return any(its_signals[name] for name in ("body", "name", "folder", "named", "traced"))


def _likely(corpus: Corpus, likelihoods: Mapping[str, float]) -> list[str]:
    """The files for the bounds, which so widen as confidence falls. The first is always one.

    A file that is much of the code must be likelier, since admitting it would admit many strays too.
    """
    lengths = {path: corpus.index.lengths[row] for path, row in corpus.ids.items()}
    all_code = sum(length for path, length in lengths.items() if corpus.kinds[path] == "source") or 1
    likely: list[str] = []
    for path, likelihood in likelihoods.items():
        share_of_code = lengths[path] / all_code
        needed = max(LEAST_LIKELIHOOD, min(share_of_code / 2, 0.1))
        if not likely or likelihood >= needed:
            likely.append(path)
    return likely[:MOST_LIKELY]


def _tests(corpus: Corpus, measured: Mapping[str, Signals], leads: Sequence[str]) -> list[str]:
    """Tests that match the request, or are named after a lead and lie near it."""
    language = file_kinds.language(leads[0]) if leads else None
    subjects = [signals.exact_subject(lead) for lead in leads[:3]]
    scores = {}
    for path, kind in corpus.kinds.items():
        if kind != "test" or (language and file_kinds.language(path) != language):
            continue
        subject = signals.exact_subject(path)
        namesake = subjects.index(subject) if subject in subjects else None
        matches = path in measured and _matches(measured[path])
        if (matches or namesake is not None) and file_kinds.is_runnable_test(path):
            scores[path] = _test_score(path, measured.get(path), leads, namesake)
    return _best_first(scores)[:MOST_TESTS]


def _test_score(path: str, its_signals: Signals | None, leads: Sequence[str], namesake: int | None) -> float:
    """`namesake` is the position of the lead that the test is named after."""
    score = 0.0
    if its_signals:
        score += its_signals["body"] + its_signals["name"] / 2
    if leads:
        score += _folders_in_common(path, leads[namesake or 0]) / 5
    if namesake is not None:
        score += 0.7 / (1 + namesake)
    return round(score, 6)


def _folders_in_common(path: str, other: str) -> int:
    return len(set(path.split("/")[:-1]) & set(other.split("/")[:-1]))


def _lead(corpus: Corpus, query: Query, path: str) -> Lead:
    """The strongest reason to look at a file, and the line to look at."""

    def place(line: int) -> Place:
        around = corpus.definition_at(path, line)
        return Place(path, max(line, 1), around.full_name if around else "")

    if path in query.frames:
        last_line = corpus.blob(path).count(b"\n")
        return Lead(place(min(query.frames[path].line, last_line)), Match.TRACE)

    spot = query.spot(path)
    if defined := _requested_definitions(corpus, query, path):
        around = corpus.definition_at(path, spot.line)
        spot_is_inside = around is not None and defined[0].name in (around.name, around.owner)
        line = spot.line if spot_is_inside else defined[0].line
        return Lead(place(line), Match.DEFINITION, tuple(definition.name for definition in defined[:3]))
    if path in query.paths:
        return Lead(place(spot.line), Match.NAMED)
    if spot.terms:
        as_typed = tuple(dict.fromkeys(query.spelled.get(term, term) for term in spot.terms))
        return Lead(place(spot.line), Match.WORDS, as_typed[:4])
    return Lead(place(spot.line), Match.PATH)


def _requested_definitions(corpus: Corpus, query: Query, path: str) -> list[Place]:
    """A source file's first definition of each name in the request, the most telling first."""
    if corpus.kinds[path] != "source":
        return []
    first_by_name = {}
    for definition in reversed(corpus.definitions(path)):
        term = words.exact(definition.name)
        if term in query.names and len(corpus.postings(term).defining) < COMMON_NAME:
            first_by_name[definition.name] = definition

    def order(definition: Place) -> tuple[int, bool, int]:
        term = words.exact(definition.name)
        is_type = not definition.name[0].islower()
        return -query.names[term], is_type, list(query.names).index(term)

    return sorted(first_by_name.values(), key=order)
