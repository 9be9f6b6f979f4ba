"""The measurements by which files are ranked. `weights.json` says how much each one counts."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache

from gitforge import kinds
from gitforge.survey import words
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query

K1, B = 4.0, 0.3
WINDOW = 1200

Signals = dict[str, float]

_ASIDE = re.compile(r"(?:^|/)(?:_?examples?|samples?|demos?|bench\w*|scripts?|tools|bin|fuzz|templates?[\w-]*)/")
_NOT_ALPHANUMERIC = bytes(b for b in range(128) if not chr(b).isalnum())


@lru_cache(maxsize=1 << 17)
def _terms(name: str) -> frozenset[str]:
    return frozenset(words.terms(name.replace("-", "_")))


def subject(path: str) -> str:
    """What a file is named after: `test_cli.py`, `cli.test.ts` and `cli/index.js` are all about `cli`."""
    stem = re.sub(r"^(?:unit)?test[_-]|[_-](?:test|spec)s?$|(?<=[a-z])Tests?$", "", kinds.stem_of(path))
    if stem in ("__init__", "index", "mod", "lib", "main"):
        return kinds.name_of(kinds.folder_of(path).removesuffix("/src")) or stem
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


def _defining(corpus: Corpus, names: Mapping[str, float]) -> dict[int, float]:
    """Each name's worth is shared among the files that define it."""
    scores = defaultdict[int, float](float)
    for name, weight in names.items():
        rows = corpus.postings(name).defining
        for row in rows:
            scores[row] += weight / len(rows) ** 0.7
    return scores


def _in_definitions(corpus: Corpus, query: Query) -> dict[int, float]:
    scores = defaultdict[int, float](float)
    for term, weight in query.weights.items():
        rows = corpus.postings(term).in_definitions
        worth = weight * math.log(1 + len(corpus.index.lengths) / (1 + len(rows)))
        for row in rows:
            scores[row] += worth
    return scores


def _covered(corpus: Corpus, query: Query) -> dict[int, float]:
    """How much of the headline a file has at all, however often."""
    scores = defaultdict[int, float](float)
    for term in query.headline.keys() & query.weights.keys():
        worth = corpus.rarity(term)
        for rows in corpus.postings(term).by_count.values():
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
        named = [p for p in paths if not _terms(kinds.stem_of(p)).isdisjoint(query.headline)]
        for pool, score in ((here, scores[0]), (named, scores[0]), *((paths, score) for score in scores)):
            found += [path for _, path in heapq.nlargest(most, ((score.get(corpus.ids[p], 0.0), p) for p in pool))]
    return sorted(set(found))


def from_index(corpus: Corpus, query: Query) -> dict[str, Signals]:
    """The signals that need no file to be read, for every file worth a look."""
    body, headline = _bm25(corpus, query)
    by_row = {
        "body": body,
        "defines": _defining(corpus, query.names),
        "in_definitions": _in_definitions(corpus, query),
        "headline": headline,
        "defines_word": _defining(corpus, dict.fromkeys(query.plain_names, 1)),
        "covered": _covered(corpus, query),
    }
    paths = _candidates(corpus, query, list(by_row.values())[:3])
    found = {path: {name: row.get(corpus.ids[path], 0.0) for name, row in by_row.items()} for path in paths}
    shared = Counter(term for path in paths for term in _terms(kinds.folder_of(path)) | _terms(subject(path)))
    worth = {t: w * math.log(1 + len(paths) / shared[t]) for t, w in query.weights.items() if t in shared}
    for path, signals in found.items():
        signals |= _of_path(path, corpus, query, worth)
    sources = [path for path in paths if corpus.kinds[path] == "source"] or paths
    for name in ("body", "headline", "in_definitions", "covered"):
        _scale(found, name, max((found[path][name] for path in sources), default=0))
    for name in ("name", "folder"):
        _scale(found, name, max(worth.values(), default=0))
    _add_neighbours(corpus, found)
    for signals in found.values():
        signals["defines"] = math.log1p(signals["defines"])
    return found


def _scale(found: Mapping[str, Signals], name: str, best: float) -> None:
    for signals in found.values():
        signals[name] = min(signals[name] / best, 2.0) if best else 0.0


def _of_path(path: str, corpus: Corpus, query: Query, worth: Mapping[str, float]) -> Signals:
    kind, name = corpus.kinds[path], _terms(subject(path))
    size = math.log(corpus.index.lengths[corpus.ids[path]])
    signals = {
        "name": math.fsum(worth.get(term, 0.0) for term in name),
        "whole_name": len(name & query.headline.keys()) / (len(name) or 1),
        "name_mentioned": len(name & query.weights.keys()) / (len(name) or 1),
        "folder": math.fsum(worth.get(term, 0.0) for term in _terms(kinds.folder_of(path)) - name),
        "named": query.paths.get(path, 0.0),
        "traced": float(path in query.frames),
        "trace_depth": query.frames.get(path, (0, 0.0))[1],
        "size": size / 5,
        "depth": math.log1p(path.count("/")),
        "aside": float(bool(_ASIDE.search(path))),
        "declarations": float(path.endswith((".d.ts", ".pyi"))),
        "changelog": float(bool(kinds.CHANGELOG.search(path))),
    }
    if kind != "source":
        signals |= {kind: 1.0, f"{kind}_wanted": float(kind in query.topics)}
    return signals


def _add_neighbours(corpus: Corpus, found: dict[str, Signals]) -> None:
    """A test or a page that matches points at the source file of its name; so do a file's siblings."""
    best: dict[tuple[str, str], float] = defaultdict(float)
    for path, signals in found.items():
        key = (corpus.kinds[path], words.exact(subject(path)))
        best[key] = max(best[key], signals["body"])
    tops = {kind: max((v for (k, _), v in best.items() if k == kind), default=0) or 1 for kind in ("test", "doc")}
    for path, signals in found.items():
        if corpus.kinds[path] == "source":
            for kind, top in tops.items():
                signals[f"its_{kind}"] = (best.get((kind, words.exact(subject(path))), 0.0) / top) ** 2


def from_content(corpus: Corpus, query: Query, paths: list[str]) -> dict[str, Signals]:
    """The signals that need the text: words close together, and the request's own phrases."""
    squeezed = {path: corpus.blob(path).lower().translate(None, _NOT_ALPHANUMERIC) for path in paths}
    found = {path: {"close": densest(corpus, query, path)[0], "pairs": 0.0, "passages": 0.0} for path in paths}
    for name, phrases in (("pairs", query.pairs), ("passages", query.passages)):
        for phrase in map(str.encode, phrases):
            having = [path for path in paths if phrase in squeezed[path]]
            for path in having:
                found[path][name] += 1 / len(having)
    _scale(found, "close", max((signals["close"] for signals in found.values()), default=0))
    for signals in found.values():
        signals["pairs"], signals["passages"] = math.log1p(signals["pairs"]), math.log1p(signals["passages"])
    return found


def densest(corpus: Corpus, query: Query, path: str) -> tuple[float, int, list[str]]:
    """The stretch of a file with most of the request's rare terms: its worth, a line in it, and those terms."""
    worth = {term: weight * corpus.rarity(term) for term, weight in query.weights.items()}
    known = (term for term in worth if len(term) > 2 and corpus.postings(term).by_count)
    text = corpus.blob(path).lower().replace(b"_", b"")
    # Windows overlap by half, and each notes where it first has a term.
    windows: dict[int, dict[str, int]] = defaultdict(dict)
    half = WINDOW // 2
    for term in heapq.nlargest(14, known, key=worth.__getitem__):
        needle = term.removesuffix("i").encode()  # "query" stems to "queri"
        at = text.find(needle)
        while at >= 0:
            windows[at // half].setdefault(term, at)
            windows[at // half - 1].setdefault(term, at)
            at = text.find(needle, (at // half + 1) * half)
    if not windows:
        return 0.0, 1, []
    score, _, terms = max((math.fsum(map(worth.__getitem__, held)), -at, held) for at, held in windows.items())
    return score, text.count(b"\n", 0, next(iter(terms.values()))) + 1, list(terms)
