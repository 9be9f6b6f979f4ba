"""Ranks a commit's files for a request."""

import json
import math
from collections.abc import Mapping
from functools import cache

from gitforge.files import data_text
from gitforge.languages import file_kinds
from gitforge.markdown import span_list
from gitforge.model.facts import BY_PATH, Lead, Place, Ranking, Request
from gitforge.survey import signals, words
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query
from gitforge.survey.signals import Signals

SHORTLIST = 20
LEAST_LIKELIHOOD, MOST_LIKELY = 0.015, 9
TYPED_HERE = 4.0


@cache
def _weights() -> dict[str, dict[str, float]]:
    """Fitted by benchmarks/fit_ranking.py."""
    return json.loads(data_text("weights.json"))  # type: ignore[no-any-return]


def _scores(found: Mapping[str, Signals], stage: str, query: Query) -> dict[str, float]:
    """Best first; equal scores go by path, so the order is the same on every machine."""
    weights = _weights()[stage]
    scores = {
        path: round(math.fsum(weights.get(name, 0.0) * value for name, value in measured.items()), 6)
        + TYPED_HERE * path.startswith(f"{query.folder}/")
        for path, measured in found.items()
    }
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0])))


def shortlist(corpus: Corpus, query: Query, found: Mapping[str, Signals]) -> dict[str, Signals]:
    """The best files by the index, with the signals of their content added."""
    best = list(_scores(found, "index", query))[:SHORTLIST]
    return {path: found[path] | more for path, more in signals.from_content(corpus, query, best).items()}


def rank(corpus: Corpus, request: Request) -> Ranking:
    if not corpus.kinds:
        return Ranking([], [], [])
    query = Query(request, corpus)
    found = signals.from_index(corpus, query)
    scores = _scores(shortlist(corpus, query, found), "content", query)
    top = max(scores.values(), default=0.0)
    total = math.fsum(math.exp(score - top) for score in scores.values())
    likelihood = {path: round(math.exp(score - top) / total, 4) for path, score in scores.items()}
    # Tests are listed apart, unless they are what the request is about.
    pool = dict.fromkeys([*scores, *_scores(found, "index", query)])
    listed = [path for path in pool if corpus.kinds[path] != "test" or "test" in query.topics or path in query.paths]
    ordered = sorted(listed, key=lambda path: not _matches(found[path]))[:SHORTLIST]
    likely = _likely(corpus, {path: likelihood.get(path, 0.0) for path in ordered if _matches(found[path])})
    files = [
        _lead(corpus, query, path, likelihood.get(path, 0.0))
        if at < 10 or path in likely
        else Lead(Place(path, 1), "is a weaker match", likelihood.get(path, 0.0))
        for at, path in enumerate(ordered)
    ]
    tests = [_lead(corpus, query, path, 0.0) for path in _tests(corpus, found, likely)]
    return Ranking(files, tests, [lead for lead in files if lead.place.path in likely])


def _likely(corpus: Corpus, likelihood: Mapping[str, float]) -> list[str]:
    """The files for the bounds, which so widen as confidence falls.

    A file that is much of the code must be likelier, since admitting it would admit many strays too.
    """
    length = {path: corpus.index.lengths[row] for path, row in corpus.ids.items()}
    total = sum(size for path, size in length.items() if corpus.kinds[path] == "source") or 1
    needed = {path: max(LEAST_LIKELIHOOD, min(length[path] / total / 2, 0.1)) for path in likelihood}
    return [path for at, path in enumerate(likelihood) if not at or likelihood[path] >= needed[path]][:MOST_LIKELY]


def _matches(measured: Signals) -> bool:
    return any(measured[name] for name in ("body", "name", "folder", "named", "traced"))


def _tests(corpus: Corpus, found: Mapping[str, Signals], leads: list[str]) -> list[str]:
    """Tests that match the request, or are named after a lead and lie near it."""
    place = {words.exact(signals.subject(path)): at for at, path in reversed(list(enumerate(leads[:3])))}
    language = file_kinds.language(leads[0]) if leads else None
    tests = [
        path for path, kind in corpus.kinds.items() if kind == "test" and language in (None, file_kinds.language(path))
    ]
    scores = {}
    for path in tests:
        at = place.get(words.exact(signals.subject(path)))
        if (at is not None or (path in found and _matches(found[path]))) and file_kinds.is_runnable_test(path):
            near = len({*path.split("/")[:-1]} & {*leads[at or 0].split("/")[:-1]}) if leads else 0
            matched = found[path]["body"] + found[path]["name"] / 2 if path in found else 0.0
            scores[path] = round(matched + near / 5 + (0 if at is None else 0.7 / (1 + at)), 6)
    return sorted(scores, key=lambda path: (-scores[path], path))[:5]


def _lead(corpus: Corpus, query: Query, path: str, likelihood: float) -> Lead:
    spot = query.spot(path)
    named = {
        place.name: place for place in reversed(corpus.definitions(path)) if words.exact(place.name) in query.names
    }
    # A name that many files define is only a word.
    defined = [place for name, place in named.items() if len(corpus.postings(words.exact(name)).defining) < 10]
    order = {name: (-weight, at) for at, (name, weight) in enumerate(query.names.items())}
    defined.sort(key=lambda p: (order[words.exact(p.name)][0], not p.name[0].islower(), order[words.exact(p.name)]))
    spelled = list(dict.fromkeys(query.spelled.get(term, term) for term in spot.terms))[:4]
    line, reason = (spot.line, f"has the word{'s' * (len(spelled) > 1)} {', '.join(spelled)}" if spelled else BY_PATH)
    if path in query.frames:
        line, reason = min(query.frames[path][0], corpus.blob(path).count(b"\n")), "is in the stack trace"
    elif defined and corpus.kinds[path] == "source":
        around = corpus.definition_at(path, line)
        inside = around and defined[0].name in (around.name, around.owner)
        line, reason = line if inside else defined[0].line, f"defines {span_list(place.name for place in defined[:3])}"
    elif path in query.paths:
        reason = "is named in the request"
    around = corpus.definition_at(path, line)
    return Lead(Place(path, max(line, 1), around.full_name if around else ""), reason, likelihood)
