"""Finds the passage of a file that fits a request best: a definition, or a stretch of a page."""

import bisect
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from gitforge.survey import words
from gitforge.survey.corpus import Corpus

MOST_LINES = 60
MOST_HITS = 400


class Spot(NamedTuple):
    line: int
    terms: list[str]
    worth: float


def _hits(text: bytes, worth: Mapping[str, float]) -> dict[int, list[str]]:
    """The terms on each line that has any."""
    found: dict[int, list[str]] = defaultdict(list)
    for term in worth:
        needle = term.removesuffix("i").encode()  # "query" stems to "queri"
        line, counted, at = 1, 0, text.find(needle)
        for _ in range(MOST_HITS):
            if at < 0:
                break
            line, counted = line + text.count(b"\n", counted, at), at
            found[line].append(term)
            at = text.find(needle, text.find(b"\n", at) % (len(text) + 1))
    return found


def best(corpus: Corpus, path: str, worth: Mapping[str, float]) -> Spot:
    hits = _hits(corpus.blob(path).lower().replace(b"_", b""), worth)
    if not hits:
        return Spot(1, [], 0.0)
    defined = corpus.definitions(path)
    starts = [place.line for place in defined]
    passages: dict[tuple[int, int], list[int]] = defaultdict(list)
    for line in sorted(hits):
        at = bisect.bisect(starts, line) - 1
        passages[at, (line - (starts[at] if at >= 0 else 0)) // MOST_LINES].append(line)

    def total(terms: set[str] | list[str]) -> float:
        return math.fsum(worth.get(term, 0.0) for term in terms)

    def judged(at: int, lines: list[int]) -> tuple[float, float, int, set[str]]:
        names = (defined[at].name, defined[at].owner) if at >= 0 else ()
        in_name = {term for name in names for term in words.split(name.encode())} & worth.keys()
        terms = in_name.union(*(hits[line] for line in lines))
        # A long passage has many words by chance; a name has them on purpose.
        return total(terms) / (1 + (lines[-1] - lines[0]) / 200) + total(in_name) / 2, total(in_name), -lines[0], terms

    scores = {key: judged(key[0], lines) for key, lines in passages.items()}
    key = max(scores, key=lambda key: scores[key][:3])
    line = max(passages[key], key=lambda line: total(hits[line]))
    terms = [term for term in worth if term in scores[key][3]]
    return Spot(line, terms, scores[key][0])
