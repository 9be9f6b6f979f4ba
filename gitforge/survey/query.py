"""What a request gives a search to go on."""

import heapq
import math
import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from gitforge.languages import file_kinds, mentions
from gitforge.languages.known import MODULE_SUFFIXES
from gitforge.model.facts import Request
from gitforge.model.paths import Paths
from gitforge.survey import spots, words
from gitforge.survey.corpus import Corpus

END_CHARACTERS = 10_000  # of a long text, only this much of each end is read
OPENING_CHARACTERS = 400
MAX_TERMS = 150
MAX_NAMES = 60
MAX_FRAMES = 100
MAX_PATHS = 200
MAX_MESSAGES = 40
SPOT_TERMS = 14
IN_HEADLINE = 3  # how many times a term or a name counts there

_LINK = re.compile(r"https?://\S+?(?:/blob/\w+/|(?=\s|$))")  # up to the path, if it links to a file
_AREA = re.compile(r"\w+\((?P<scope>[^)]+)\)!?:|(?P<prefix>[\w/.-]+):")  # "fix(css):" or "printer:"
_PYTHON_FRAME = r'File "(?P<quoted>[^"\n]+)", line (?P<quoted_line>\d+)'
_OTHER_FRAME = r"(?<![\w/.~-])(?P<bare>[\w/.~-]+\.[a-z]{2,3})(?::(?P<bare_line>\d+)| in \S)"
_FRAME = re.compile(f"{_PYTHON_FRAME}|{_OTHER_FRAME}")
_ERROR_MESSAGE = r"(?:Error|Exception|Warning|error|panic): (?P<error>.{10,200})"
_QUOTED_MESSAGE = r'"(?P<quoted>\w+ \w+ [^"\n]{1,200})"'
_MESSAGE = re.compile(f"{_ERROR_MESSAGE}|{_QUOTED_MESSAGE}")
_ABOUT = {
    "doc": r"\b(docs?|documentation|document|readme|changelog|guide|tutorial|faq|typos?|spelling|wording)\b",
    "test": r"^\W*(tests?\b|(add|write|more|fix|update)\w* (\w+ ){0,2}tests?\b)|\b(flaky|coverage|test suite)\b",
    "config": r"\b(ci|workflows?|actions|bump|dependenc(y|ies)|deps|docker\w*|pre-commit|packaging|lint(er)?)\b",
}


class Frame(NamedTuple):
    line: int
    depth: float  # 1 for the last frame of the trace


class Query:
    """A request, taken apart for one corpus."""

    def __init__(self, request: Request, corpus: Corpus) -> None:
        headline = request.headline[:END_CHARACTERS]
        text = _searchable(f"{headline}\n{_both_ends(request.details)}")
        self.folder = request.folder
        self.topics = topics(headline)
        self.area = _area(headline)
        self.headline = words.terms(headline)
        self.weights = _term_weights(text, self.headline)
        self.spelled = words.spellings(text)
        self.names = _name_weights(text, headline)
        self.plain_names = _plain_names(headline)
        self.frames = _frames(text, corpus.paths)
        self.paths = _named_paths(text, request.folder, corpus.paths, self.frames)
        self.pairs = _word_pairs(text[:OPENING_CHARACTERS])
        self.messages = _message_pieces(text)

        corpus.load([*self.weights, *self.names, *self.plain_names])
        self._corpus = corpus
        self._rarest = _rarest(self.weights, corpus)
        self._spots: dict[str, spots.Spot] = {}

    def spot(self, path: str) -> spots.Spot:
        """The passage of a file that fits best."""
        if path not in self._spots:
            self._spots[path] = spots.best(self._corpus, path, self._rarest)
        return self._spots[path]


def topics(headline: str) -> set[str]:
    """The kinds of file, other than source, that a request seems to be about."""
    return {kind for kind, pattern in _ABOUT.items() if re.search(pattern, headline, re.IGNORECASE)}


def _both_ends(text: str) -> str:
    if len(text) < 2 * END_CHARACTERS:
        return text
    return f"{text[:END_CHARACTERS]}\n{text[-END_CHARACTERS:]}"


def _searchable(text: str) -> str:
    return _LINK.sub(" /", mentions.without_blobs(text))


def _area(headline: str) -> frozenset[str]:
    """The terms of the part of the project that a headline starts with."""
    area = _AREA.match(headline)
    if area is None:
        return frozenset()
    return frozenset(words.terms(area["scope"] or area["prefix"]))


def _term_weights(text: str, in_headline: Collection[str]) -> dict[str, float]:
    counts = words.terms(text)
    weightiest_first = sorted(counts, key=lambda term: (term not in in_headline, -counts[term]))
    weights = {}
    for term in weightiest_first[:MAX_TERMS]:
        weights[term] = 1 + math.log(counts[term])
        if term in in_headline:
            weights[term] *= IN_HEADLINE
    return weights


def _name_weights(text: str, headline: str) -> dict[str, int]:
    """The names that are written as code, in their order."""
    in_headline = {words.exact(name) for name in mentions.code_names(headline)}
    names = list(dict.fromkeys(words.exact(name) for name in mentions.code_names(text)))
    return {name: IN_HEADLINE if name in in_headline else 1 for name in names[:MAX_NAMES]}


def _plain_names(headline: str) -> list[str]:
    """Each word, and each two joined: "read file" may mean `read_file`."""
    singles = [word.decode().lower() for word in words.in_order(headline.encode())[:MAX_NAMES]]
    return singles + [first + second for first, second in pairwise(singles)]


def _frames(text: str, paths: Paths) -> dict[str, Frame]:
    """The last frame of each of our files in a stack trace."""
    trace = list(_FRAME.finditer(text))[-MAX_FRAMES:]
    frames = {}
    for number, frame in enumerate(trace, 1):
        file = (frame["quoted"] or frame["bare"]).replace("\\", "/")
        digits = frame["quoted_line"] or frame["bare_line"] or "1"
        for path in paths.resolve(file)[:2]:
            frames[path] = Frame(int(digits[:9]), number / len(trace))
    return frames


def _named_paths(text: str, folder: str, paths: Paths, traced: Collection[str]) -> dict[str, float]:
    """The paths that are mentioned outside a stack trace, and how sure each is."""
    certainty = {}
    for word in mentions.path_like(text)[:MAX_PATHS]:
        meanings = paths.resolve(word, folder) or _module_paths(word, paths)
        for path in meanings:
            if path not in traced:
                certainty[path] = 1 / len(meanings)
    return certainty


def _module_paths(dotted: str, paths: Paths) -> list[str]:
    """The files that a name such as `flask.json.provider` may mean."""
    if file_kinds.language(dotted):
        return []
    parts = dotted.split(".")[:8]
    for end in range(len(parts), 1, -1):
        for suffix in MODULE_SUFFIXES:
            if files := paths.resolve("/".join(parts[:end]) + suffix):
                return files
    return []


def _bare_words(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", text.lower())


def _word_pairs(text: str) -> list[str]:
    """Each two neighbours in a sentence, joined, unless one is too common to be a term."""
    pairs = []
    for sentence in re.split(r"\n|\. ", text):
        for first, second in pairwise(_bare_words(sentence)):
            if words.split(first.encode()) and words.split(second.encode()):
                pairs.append(first + second)
    return list(dict.fromkeys(pairs))


def _message_pieces(text: str) -> list[str]:
    """A message is built from pieces, so three of its words in a row are all that the code may hold."""
    pieces = []
    for message in _MESSAGE.finditer(text):
        said = _bare_words(message["error"] or message["quoted"])
        pieces += ["".join(said[start : start + 3]) for start in range(len(said) - 2)]
    return list(dict.fromkeys(pieces))[:MAX_MESSAGES]


def _rarest(weights: dict[str, float], corpus: Corpus) -> dict[str, float]:
    """The terms that say most about a passage, and their worth."""
    worth = {}
    for term, weight in weights.items():
        if len(term) > 2 and corpus.postings(term).by_count:
            worth[term] = weight * corpus.rarity(term)
    return {term: worth[term] for term in heapq.nlargest(SPOT_TERMS, worth, key=worth.__getitem__)}
