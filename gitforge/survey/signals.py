"""The measurements by which files are ranked. `weights.json` says how much each one counts."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitforge.languages import file_kinds
from gitforge.languages.known import ENTRY_STEMS
from gitforge.model.paths import folder_of, name_of, stem_of
from gitforge.survey import words
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query

# BM25's parameters: how slowly a repeated term stops counting, and how much a file's length counts against it.
K1 = 4.0
B = 0.3
SOURCE_CANDIDATES = 40
OTHER_CANDIDATES = 12

Signals = dict[str, float]
"""One file's measurements, by the names that `weights.json` uses."""

RowScores = dict[int, float]
"""A measurement of many files, by their rows in the index."""

_ASIDE = re.compile(r"(?:^|/)(?:_?examples?|samples?|demos?|bench\w*|scripts?|tools|bin|fuzz|templates?[\w-]*)/")
_TEST_AFFIX = re.compile(r"^(?:unit)?test[_-]|[_-](?:test|spec)s?$|(?<=[a-z])Tests?$")
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())


class _Bm25(NamedTuple):
    whole: RowScores
    headline: RowScores


def subject(path: str) -> str:
    """What a file is named after: `test_cli.py`, `cli.test.ts` and `cli/index.js` are all about `cli`."""
    stem = _TEST_AFFIX.sub("", stem_of(path))
    if stem in ENTRY_STEMS:
        return name_of(folder_of(path).removesuffix("/src")) or stem
    return stem.strip("_")


def exact_subject(path: str) -> str:
    """The same for a source file and its test, however each spells its name."""
    return words.exact(subject(path))


def from_index(corpus: Corpus, query: Query) -> dict[str, Signals]:
    """The signals that need no file to be read, for every file worth a look."""
    bm25 = _bm25(corpus, query)
    defines = _shared_out((weight, corpus.postings(name).defining) for name, weight in query.names.items())
    in_definitions = _in_definitions(corpus, query)
    rare_words = _shared_out((1, corpus.postings(word).rows) for word in query.plain_names)
    paths = _candidates(corpus, query, bm25.whole, defines, in_definitions)
    worth_in_paths = _worth_in_paths(query, paths)

    measured = {}
    for path in paths:
        row = corpus.ids[path]
        measured[path] = {
            "body": bm25.whole.get(row, 0.0),
            "defines": defines.get(row, 0.0),
            "in_definitions": in_definitions.get(row, 0.0),
            "headline": bm25.headline.get(row, 0.0),
            "rare_words": rare_words.get(row, 0.0),
            **_of_path(path, corpus, query, worth_in_paths),
        }

    sources = [path for path in paths if corpus.kinds[path] == "source"] or paths
    for name in ("body", "headline", "in_definitions"):
        _scale(measured, name, best=max((measured[path][name] for path in sources), default=0))
    for name in ("name", "folder"):
        _scale(measured, name, best=max(worth_in_paths.values(), default=0))
    _credit_tested_sources(corpus, measured)
    return measured


def from_content(corpus: Corpus, query: Query, paths: list[str]) -> dict[str, Signals]:
    """The signals that need the text: one passage that fits, and the request's own phrases."""
    squeezed = {path: corpus.blob(path).lower().translate(None, _NOT_ALPHANUMERIC) for path in paths}
    pairs = _phrase_scores(query.pairs, squeezed)
    messages = _phrase_scores(query.messages, squeezed)
    measured = {
        path: {"pairs": pairs[path], "messages": messages[path], "spot": query.spot(path).worth} for path in paths
    }
    _scale(measured, "spot", best=max((signals["spot"] for signals in measured.values()), default=0))
    return measured


@lru_cache(maxsize=1 << 17)
def _terms(name: str) -> frozenset[str]:
    return frozenset(words.terms(name.replace("-", "_")))


def _bm25(corpus: Corpus, query: Query) -> _Bm25:
    lengths = corpus.index.lengths
    scale = K1 * B * len(lengths) / (sum(lengths.values()) or 1)
    damping = {row: K1 * (1 - B) + scale * length for row, length in lengths.items()}
    whole: RowScores = defaultdict(float)
    headline: RowScores = defaultdict(float)
    for term, weight in query.weights.items():
        worth = weight * corpus.rarity(term)
        scores = headline if term in query.headline else whole
        for times, rows in corpus.postings(term).by_count.items():
            for row in rows:
                scores[row] += worth * times / (times + damping[row])
    for row, score in headline.items():
        whole[row] += score
    return _Bm25(whole, headline)


def _shared_out(weighted_rows: Iterable[tuple[float, list[int]]]) -> RowScores:
    """Each weight is shared among the files that hold its name, so a rare name says much."""
    scores: RowScores = defaultdict(float)
    for weight, rows in weighted_rows:
        for row in rows:
            scores[row] += weight / len(rows) ** 0.7
    return {row: math.log1p(score) for row, score in scores.items()}


def _in_definitions(corpus: Corpus, query: Query) -> RowScores:
    scores: RowScores = defaultdict(float)
    for term, weight in query.weights.items():
        rows = corpus.postings(term).in_definitions
        worth = weight * math.log(1 + len(corpus.index.lengths) / (1 + len(rows)))
        for row in rows:
            scores[row] += worth
    return scores


def _candidates(
    corpus: Corpus, query: Query, body: RowScores, defines: RowScores, in_definitions: RowScores
) -> list[str]:
    """The files that the request names, and the best few of each kind by each measure."""

    def best(most: int, paths: list[str], scores: RowScores) -> list[str]:
        scored = ((scores.get(corpus.ids[path], 0.0), path) for path in paths)
        return [path for _, path in heapq.nlargest(most, scored)]

    by_kind: dict[str, list[str]] = defaultdict(list)
    for path in corpus.ids:
        by_kind[corpus.kinds[path]].append(path)

    candidates = {path for path in (*query.paths, *query.frames) if path in corpus.ids}
    for kind, paths in by_kind.items():
        most = SOURCE_CANDIDATES if kind == "source" else OTHER_CANDIDATES
        typed_beside = [path for path in paths if path.startswith(f"{query.folder}/")]
        named_alike = [path for path in paths if not _terms(stem_of(path)).isdisjoint(query.headline)]
        candidates.update(best(most, typed_beside, body))
        candidates.update(best(most, named_alike, body))
        for scores in (body, defines, in_definitions):
            candidates.update(best(most, paths, scores))
    return sorted(candidates)


def _worth_in_paths(query: Query, paths: Sequence[str]) -> dict[str, float]:
    """What each of the request's terms says when a path has it: the fewer paths do, the more."""
    having: Counter[str] = Counter()
    for path in paths:
        having.update(_terms(folder_of(path)) | _terms(subject(path)))
    return {
        term: weight * math.log(1 + len(paths) / having[term])
        for term, weight in query.weights.items()
        if term in having
    }


def _of_path(path: str, corpus: Corpus, query: Query, worth: Mapping[str, float]) -> Signals:
    in_name = _terms(subject(path))
    in_folder = _terms(folder_of(path))
    frame = query.frames.get(path)
    signals = {
        "name": math.fsum(worth.get(term, 0.0) for term in in_name),
        "whole_name": len(in_name & query.weights.keys()) / (len(in_name) or 1),
        "folder": math.fsum(worth.get(term, 0.0) for term in in_folder - in_name),
        "area": len(query.area & (in_name | in_folder)) / (len(query.area) or 1),
        "named": query.paths.get(path, 0.0),
        "traced": frame.depth if frame else 0.0,
        "size": math.log(corpus.index.lengths[corpus.ids[path]]) / 5,
        "depth": math.log1p(path.count("/")),
        "aside": 1.0 if _ASIDE.search(path) else 0.0,
        "changelog": 1.0 if file_kinds.CHANGELOG.search(path) else 0.0,
    }
    kind = corpus.kinds[path]
    if kind in query.topics:
        signals[f"{kind}_wanted"] = 1.0
    elif kind != "source":
        signals[kind] = 1.0
    return signals


def _scale(measured: Mapping[str, Signals], name: str, best: float) -> None:
    """Makes one signal a share of the best, and at most twice that."""
    for signals in measured.values():
        signals[name] = min(signals[name] / best, 2.0) if best else 0.0


def _credit_tested_sources(corpus: Corpus, measured: Mapping[str, Signals]) -> None:
    """A test that matches points at the source file of its name."""
    by_subject: dict[str, float] = {}
    for path, signals in measured.items():
        if corpus.kinds[path] == "test":
            tested = exact_subject(path)
            by_subject[tested] = max(by_subject.get(tested, 0.0), signals["body"])
    best = max(by_subject.values(), default=0) or 1
    for path, signals in measured.items():
        if corpus.kinds[path] == "source":
            signals["its_test"] = (by_subject.get(exact_subject(path), 0.0) / best) ** 2


def _phrase_scores(phrases: Iterable[str], squeezed: Mapping[str, bytes]) -> dict[str, float]:
    """Each phrase is shared among the files that have it."""
    shares = dict.fromkeys(squeezed, 0.0)
    for phrase in map(str.encode, phrases):
        having = [path for path, text in squeezed.items() if phrase in text]
        for path in having:
            shares[path] += 1 / len(having)
    return {path: math.log1p(share) for path, share in shares.items()}
