"""What a request gives a search to go on."""

import heapq
import math
import re
from functools import cache
from itertools import pairwise

from gitforge.languages import file_kinds, mentions
from gitforge.model.facts import Request
from gitforge.survey import spots, words
from gitforge.survey.corpus import Corpus

MAX_CHARACTERS = 20_000
MAX_TERMS = 150
SPOT_TERMS = 14

_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)|(?<![\w/.~-])([\w/.~-]+\.[a-z]{2,3})(?::(\d+)| in \S)')
_MESSAGE = re.compile(r'(?:Error|Exception|Warning|error|panic): (.{10,200})|"(\w+ \w+ [^"\n]{1,200})"')
_ABOUT = {
    "doc": r"\b(docs?|documentation|document|readme|changelog|guide|tutorial|faq|typos?|spelling|wording)\b",
    "test": r"^\W*(tests?\b|(add|write|more|fix|update)\w* (\w+ ){0,2}tests?\b)|\b(flaky|coverage|test suite)\b",
    "config": r"\b(ci|workflows?|actions|bump|dependenc(y|ies)|deps|docker\w*|pre-commit|packaging|lint(er)?)\b",
}


def topics(headline: str) -> set[str]:
    """The kinds of file, other than source, that a request seems to be about."""
    return {kind for kind, pattern in _ABOUT.items() if re.search(pattern, headline, re.IGNORECASE)}


class Query:
    def __init__(self, request: Request, corpus: Corpus) -> None:
        half = MAX_CHARACTERS // 2
        headline, details = request.headline[:half], request.details
        details = details if len(details) < 2 * half else f"{details[:half]}\n{details[-half:]}"
        text = re.sub(r"https?://\S+?(?:/blob/\w+/|(?=\s|$))", " /", mentions.without_blobs(f"{headline}\n{details}"))
        self.folder, self.topics = request.folder, topics(headline)
        self.headline = words.terms(headline)
        area = re.match(r"\w+\(([^)]+)\)!?:|([\w/.-]+):", headline)  # as in "fix(css):" or "printer:"
        self.area = frozenset(words.terms(area[1] or area[2]) if area else ())
        counts = words.terms(text)
        kept = sorted(counts, key=lambda term: (term not in self.headline, -counts[term]))[:MAX_TERMS]
        self.weights = {t: (1 + math.log(counts[t])) * (3 if t in self.headline else 1) for t in kept}
        self.spelled = words.spellings(text)

        in_headline = set(map(words.exact, mentions.code_names(headline)))
        named = list(dict.fromkeys(map(words.exact, mentions.code_names(text))))[:60]
        self.names = {name: 3 if name in in_headline else 1 for name in named}
        plain = [word.decode().lower() for word in words.in_order(headline.encode())][:60]
        self.plain_names = [*plain, *(a + b for a, b in pairwise(plain))]

        self.frames: dict[str, tuple[int, float]] = {}  # path: its line, and how deep in the trace it is
        traced = _FRAME.findall(text)[-100:]
        for depth, (quoted, line, bare, bare_line) in enumerate(traced, 1):
            for path in corpus.paths.resolve((quoted or bare).replace("\\", "/"))[:2]:
                self.frames[path] = int((line or bare_line or "1")[:9]), depth / len(traced)
        self.paths: dict[str, float] = {}
        for word in mentions.path_like(text)[:200]:
            found = self._resolve(word, corpus)
            self.paths |= {path: 1 / len(found) for path in found if path not in self.frames}

        opening = (re.findall("[a-z0-9]+", line) for line in re.split(r"\n|\. ", text[:400].lower()))
        telling = (pair for run in opening for pair in pairwise(run) if all(words.split(w.encode()) for w in pair))
        self.pairs = list(dict.fromkeys(a + b for a, b in telling))
        # A message is built from pieces, so a few of its words in a row are all that the code may hold.
        said = (re.findall("[a-z0-9]+", "".join(groups).lower()) for groups in _MESSAGE.findall(text))
        self.messages = list(dict.fromkeys("".join(run[at : at + 3]) for run in said for at in range(len(run) - 2)))[
            :40
        ]
        corpus.load([*self.weights, *self.names, *self.plain_names])
        worth = {t: w * corpus.rarity(t) for t, w in self.weights.items() if len(t) > 2 and corpus.postings(t).by_count}
        rarest = {term: worth[term] for term in heapq.nlargest(SPOT_TERMS, worth, key=worth.__getitem__)}
        self.spot = cache(lambda path: spots.best(corpus, path, rarest))

    def _resolve(self, word: str, corpus: Corpus) -> list[str]:
        """A path, or a dotted name such as `flask.json.provider`."""
        if found := corpus.paths.resolve(word, self.folder):
            return found
        parts = word.split(".")
        for end in range(min(len(parts), 8), 1, -1):
            if not file_kinds.language(word) and (found := corpus.paths.resolve("/".join(parts[:end]) + ".py")):
                return found
        return []
