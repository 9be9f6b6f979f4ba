"""The measurements by which files are ranked. `weights.json` says how much each one counts."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from gitforge.languages import file_kinds
from gitforge.model.paths import folder_of, name_of, stem_of
from gitforge.survey import words
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query

K1, B = 4.0, 0.3

Signals = dict[str, float]

_ASIDE = re.compile(r"(?:^|/)(?:_?examples?|samples?|demos?|bench\w*|scripts?|tools|bin|fuzz|templates?[\w-]*)/")
_ENTRIES = ("__init__", "index", "mod", "lib", "main")
_NOT_ALPHANUMERIC = bytes(b for b in range(128) if not chr(b).isalnum())


@lru_cache(maxsize=1 << 17)
def _terms(name: str) -> frozenset[str]:
    return frozenset(words.terms(name.replace("-", "_")))


def subject(path: str) -> str:
    """What a file is named after: `test_cli.py`, `cli.test.ts` and `cli/index.js` are all about `cli`."""
    stem = re.sub(r"^(?:unit)?test[_-]|[_-](?:test|spec)s?$|(?<=[a-z])Tests?$", "", stem_of(path))
    if stem in _ENTRIES:
        return name_of(folder_of(path).removesuffix("/src")) or stem
    return stem.strip("_")


def _bm25(corpus: Corpus, query: Query) -> tuple[dict[int, float], dict[int, float]]:
    """Over the whole request, and over its headline."""
    lengths = corpus.index.lengths
    scale = K1 * B * len(lengths) / (sum(lengths.values()) or 1)
    damping = {row: K1 * (1 - B) + scale * length for row, length in lengths.items()}
    whole, headline = defaultdict[int, float](float), defaultdict[int, float](float)
    for term, weight in query.weights.items():
        worth, total = weight * corpus.rarity(term), headline if term in query.headline else whole
        for times, rows in corpus.postings(term).by_count.items():
            for row in rows:
                total[row] += worth * times / (times + damping[row])
    for row, score in headline.items():
        whole[row] += score
    return whole, headline


def _shared(holders: Iterable[tuple[float, list[int]]]) -> dict[int, float]:
    """Each weight is shared among the files that hold its name, so a rare name says much."""
    scores = defaultdict[int, float](float)
    for weight, rows in holders:
        for row in rows:
            scores[row] += weight / len(rows) ** 0.7
    return {row: math.log1p(score) for row, score in scores.items()}


def _in_definitions(corpus: Corpus, query: Query) -> dict[int, float]:
    scores = defaultdict[int, float](float)
    for term, weight in query.weights.items():
        rows = corpus.postings(term).in_definitions
        worth = weight * math.log(1 + len(corpus.index.lengths) / (1 + len(rows)))
        for row in rows:
            scores[row] += worth
    return scores


def _candidates(corpus: Corpus, query: Query, scores: list[dict[int, float]]) -> list[str]:
    by_kind: dict[str, list[str]] = defaultdict(list)
    for path in corpus.ids:
        by_kind[corpus.kinds[path]].append(path)
    found = [path for path in (*query.paths, *query.frames) if path in corpus.ids]
    for kind, paths in by_kind.items():
        most = 40 if kind == "source" else 12
        here = [path for path in paths if path.startswith(f"{query.folder}/")]
        named = [p for p in paths if not _terms(stem_of(p)).isdisjoint(query.headline)]
        for pool, score in ((here, scores[0]), (named, scores[0]), *((paths, score) for score in scores)):
            found += [path for _, path in heapq.nlargest(most, ((score.get(corpus.ids[p], 0.0), p) for p in pool))]
    return sorted(set(found))


def from_index(corpus: Corpus, query: Query) -> dict[str, Signals]:
    """The signals that need no file to be read, for every file worth a look."""
    body, headline = _bm25(corpus, query)
    by_row = {
        "body": body,
        "defines": _shared((weight, corpus.postings(name).defining) for name, weight in query.names.items()),
        "in_definitions": _in_definitions(corpus, query),
        "headline": headline,
        "rare_words": _shared((1, corpus.postings(word).rows) for word in query.plain_names),
    }
    paths = _candidates(corpus, query, list(by_row.values())[:3])
    found = {path: {name: row.get(corpus.ids[path], 0.0) for name, row in by_row.items()} for path in paths}
    shared = Counter(term for path in paths for term in _terms(folder_of(path)) | _terms(subject(path)))
    worth = {t: w * math.log(1 + len(paths) / shared[t]) for t, w in query.weights.items() if t in shared}
    for path, signals in found.items():
        signals |= _of_path(path, corpus, query, worth)
    sources = [path for path in paths if corpus.kinds[path] == "source"] or paths
    for name in ("body", "headline", "in_definitions"):
        _scale(found, name, max((found[path][name] for path in sources), default=0))
    for name in ("name", "folder"):
        _scale(found, name, max(worth.values(), default=0))
    _add_tests(corpus, found)
    return found


def _scale(found: Mapping[str, Signals], name: str, best: float) -> None:
    for signals in found.values():
        signals[name] = min(signals[name] / best, 2.0) if best else 0.0


def _of_path(path: str, corpus: Corpus, query: Query, worth: Mapping[str, float]) -> Signals:
    kind, name = corpus.kinds[path], _terms(subject(path))
    signals = {
        "name": math.fsum(worth.get(term, 0.0) for term in name),
        "whole_name": len(name & query.weights.keys()) / (len(name) or 1),
        "folder": math.fsum(worth.get(term, 0.0) for term in _terms(folder_of(path)) - name),
        "area": len(query.area & (name | _terms(folder_of(path)))) / (len(query.area) or 1),
        "named": query.paths.get(path, 0.0),
        "traced": query.frames.get(path, (0, 0.0))[1],
        "size": math.log(corpus.index.lengths[corpus.ids[path]]) / 5,
        "depth": math.log1p(path.count("/")),
        "aside": float(bool(_ASIDE.search(path))),
        "changelog": float(bool(file_kinds.CHANGELOG.search(path))),
    }
    if kind != "source":
        signals[f"{kind}_wanted" if kind in query.topics else kind] = 1.0
    return signals


def _add_tests(corpus: Corpus, found: dict[str, Signals]) -> None:
    """A test that matches points at the source file of its name."""
    best: dict[str, float] = defaultdict(float)
    for path in (path for path in found if corpus.kinds[path] == "test"):
        key = words.exact(subject(path))
        best[key] = max(best[key], found[path]["body"])
    top = max(best.values(), default=0) or 1
    for path in (path for path in found if corpus.kinds[path] == "source"):
        found[path]["its_test"] = (best.get(words.exact(subject(path)), 0.0) / top) ** 2


def from_content(corpus: Corpus, query: Query, paths: list[str]) -> dict[str, Signals]:
    """The signals that need the text: one passage that fits, and the request's own phrases."""
    squeezed = {path: corpus.blob(path).lower().translate(None, _NOT_ALPHANUMERIC) for path in paths}
    found = {path: {"pairs": 0.0, "messages": 0.0} for path in paths}
    for name, phrases in (("pairs", query.pairs), ("messages", query.messages)):
        for phrase in map(str.encode, phrases):
            having = [path for path in paths if phrase in squeezed[path]]
            for path in having:
                found[path][name] += 1 / len(having)
    for path, signals in found.items():
        signals |= {name: math.log1p(value) for name, value in signals.items()} | {"spot": query.spot(path).worth}
    _scale(found, "spot", max((signals["spot"] for signals in found.values()), default=0))
    return found
