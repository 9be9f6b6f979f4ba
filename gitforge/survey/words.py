"""Turns code and prose into the same search terms."""

import re
from collections import Counter
from functools import lru_cache

import Stemmer

_stem = Stemmer.Stemmer("english", 0).stemWord
_WORD_BYTES = bytes(b if b > 127 or chr(b).isalnum() or b == 95 else 32 for b in range(256))
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")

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


@lru_cache(maxsize=1 << 18)
def split(word: bytes) -> tuple[str, ...]:
    """An identifier's stemmed parts and, if it has several, the whole as well."""
    if len(word) > 80 and word.isascii():
        return ()
    parts = [part.lower() for part in _PART.findall(word.decode(errors="ignore"))]
    found = [joined(parts)] if len(parts) > 1 and word.isascii() else []
    for part in parts:
        if part[0] >= "\u3000":  # scripts without spaces
            found += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
        elif len(part) > 1 and (not part.isdigit() or len(part) == 3):
            found.append(_stem(part))
    return tuple(term for term in found if term not in STOP)


def spellings(text: str) -> dict[str, str]:
    """The word, or part of a name, that each term came from."""
    whole = list(dict.fromkeys(word.decode() for word in in_order(text.encode())))
    parts = [part.lower() for word in whole for part in _PART.findall(word)]
    return {found[0]: word for word in (*whole, *parts) if (found := split(word.encode()))}


def joined(parts: list[str]) -> str:
    return "".join(parts).lower().replace("_", "")


def exact(name: str) -> str:
    """The term for a whole name, the same for `read_file` and `readFile`."""
    return joined(re.findall(r"\w+", name))


def in_order(data: bytes) -> list[bytes]:
    return data.translate(_WORD_BYTES).split()


def terms(text: str | bytes) -> dict[str, int]:
    """How often each term occurs."""
    counts: dict[str, int] = {}
    data = text if isinstance(text, bytes) else text.encode(errors="ignore")
    for word, times in Counter(in_order(data)).items():
        for term in split(word):
            counts[term] = counts.get(term, 0) + times
    return counts
