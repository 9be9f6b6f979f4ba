"""Turns code and prose into the same search terms."""

import re
from collections import Counter
from functools import lru_cache

import Stemmer

LONGEST_WORD = 80  # anything longer is data, such as a hash
FIRST_UNSPACED = "\u3000"  # the scripts from here on have no spaces between words

_stem = Stemmer.Stemmer("english", 0).stemWord
_PART = re.compile(
    r"""
    [A-Z]+(?![a-z])    # the HTTP of HTTPServer
    | [A-Z]?[a-z]+     # its Server
    | \d+
    | [^\W\da-zA-Z_]+  # letters of other scripts
    """,
    re.VERBOSE,
)

STOP = frozenset(
    _stem(word)
    for word in (
        "a about after all also am an and any are as at be because been before being but by can could did do"
        " does doesn don for from get had has have here how i if in instead into is isn it its just like may"
        " me more my no not now of on one only or other our out please same see self should so some such than"
        " that the their them then there these they this those to too up us use very via want was we were what"
        " when where which while who why will with without would you your fix bug issue feat chore add make"
    ).split()
)


def _is_in_words(byte: int) -> bool:
    return byte > 127 or chr(byte).isalnum() or chr(byte) == "_"


_PUNCTUATION_TO_SPACE = bytes(byte if _is_in_words(byte) else ord(" ") for byte in range(256))


@lru_cache(maxsize=1 << 18)
def split(word: bytes) -> tuple[str, ...]:
    """An identifier's stemmed parts and, if it has several, the whole before them."""
    if len(word) > LONGEST_WORD and word.isascii():
        return ()
    parts = [part.lower() for part in _PART.findall(word.decode(errors="ignore"))]
    pieces = []
    if len(parts) > 1 and word.isascii():
        pieces.append(joined(parts))
    for part in parts:
        if part[0] >= FIRST_UNSPACED:
            pieces += _character_pairs(part)
        elif len(part) == 3 or (len(part) > 1 and not part.isdigit()):  # a number of three digits may be a status
            pieces.append(_stem(part))
    return tuple(piece for piece in pieces if piece not in STOP)


def _character_pairs(text: str) -> list[str]:
    return [text[start : start + 2] for start in range(max(1, len(text) - 1))]


def spellings(text: str) -> dict[str, str]:
    """The word, or part of a name, that each term came from."""
    whole_words = list(dict.fromkeys(word.decode() for word in in_order(text.encode())))
    parts = [part.lower() for part in _PART.findall(" ".join(whole_words))]
    spelled = {}
    for word in (*whole_words, *parts):
        if its_terms := split(word.encode()):
            spelled[its_terms[0]] = word
    return spelled


def joined(parts: list[str]) -> str:
    return "".join(parts).lower().replace("_", "")


def exact(name: str) -> str:
    """The term for a whole name, the same for `read_file` and `readFile`."""
    return joined(re.findall(r"\w+", name))


def in_order(data: bytes) -> list[bytes]:
    return data.translate(_PUNCTUATION_TO_SPACE).split()


def terms(text: str | bytes) -> dict[str, int]:
    """How often each term occurs."""
    counts: dict[str, int] = {}
    data = text if isinstance(text, bytes) else text.encode(errors="ignore")
    for word, times in Counter(in_order(data)).items():
        for term in split(word):
            counts[term] = counts.get(term, 0) + times
    return counts
