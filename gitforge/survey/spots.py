"""Finds the passage of a file that fits a request best: a definition, or a stretch of a page."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitforge.model.facts import Place
from gitforge.survey import words
from gitforge.survey.corpus import Corpus

MOST_LINES = 60
MOST_HITS = 400


class Spot(NamedTuple):
    line: int
    terms: list[str]
    worth: float


class _Passage(NamedTuple):
    definition: Place | None
    hits: dict[int, list[str]]  # the terms on each line that has any, first line first


class _Fit(NamedTuple):
    spot: Spot
    worth_of_name: float


def best(corpus: Corpus, path: str, worth: Mapping[str, float]) -> Spot:
    """`worth` has the terms to look for, and how much each counts."""
    hits = _hits(corpus.blob(path).lower().replace(b"_", b""), worth)
    if not hits:
        return Spot(1, [], 0.0)
    fits = [_fit(passage, worth) for passage in _passages(hits, corpus.definitions(path))]
    # Of equal passages, `max` takes the first.
    return max(fits, key=lambda fit: (fit.spot.worth, fit.worth_of_name)).spot


def _hits(text: bytes, terms: Iterable[str]) -> dict[int, list[str]]:
    hits: dict[int, list[str]] = defaultdict(list)
    for term in terms:
        needle = term.removesuffix("i").encode()  # "query" stems to "queri"
        for line in _lines_with(needle, text):
            hits[line].append(term)
    return hits


def _lines_with(needle: bytes, text: bytes) -> Iterator[int]:
    line = 1
    start = 0
    for _ in range(MOST_HITS):
        offset = text.find(needle, start)
        if offset < 0:
            return
        line += text.count(b"\n", start, offset)
        yield line
        start = text.find(b"\n", offset)
        if start < 0:
            return


def _passages(hits: Mapping[int, list[str]], definitions: Sequence[Place]) -> list[_Passage]:
    """The hits, cut at each definition and every `MOST_LINES` lines after it."""
    starts = [place.line for place in definitions]
    passages: dict[tuple[int, int], _Passage] = {}
    for line in sorted(hits):
        begun = bisect.bisect(starts, line)
        definition = definitions[begun - 1] if begun else None
        lines_in = line - definition.line if definition else line
        key = (begun, lines_in // MOST_LINES)
        if key not in passages:
            passages[key] = _Passage(definition, {})
        passages[key].hits[line] = hits[line]
    return list(passages.values())


def _fit(passage: _Passage, worth: Mapping[str, float]) -> _Fit:
    def total(terms: Iterable[str]) -> float:
        return math.fsum(worth[term] for term in terms)

    hits = passage.hits
    in_name = _name_terms(passage.definition) & worth.keys()
    present = in_name.union(*hits.values())
    length = max(hits) - min(hits)
    worth_of_name = total(in_name)
    # A long passage has many words by chance; a name has them on purpose.
    worth_of_passage = total(present) / (1 + length / 200) + worth_of_name / 2
    best_line = max(hits, key=lambda line: total(hits[line]))
    spot = Spot(best_line, [term for term in worth if term in present], worth_of_passage)
    return _Fit(spot, worth_of_name)


def _name_terms(definition: Place | None) -> set[str]:
    if definition is None:
        return set()
    return {*words.split(definition.name.encode()), *words.split(definition.owner.encode())}
