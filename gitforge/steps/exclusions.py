"""Resolves a "don't touch" clause to paths. A wrong `deny` blocks real work, so only sure matches count."""

import re

from gitforge.languages import file_kinds, mentions
from gitforge.model import bounds
from gitforge.model.paths import Paths, name_of
from gitforge.steps.step import Context

MOST_MATCHES = 8

_OPENING = re.compile(
    r"""
    ^(?:
        (?:don.?t|do\ not|never|avoid|without|you\ must\ not)\ \w+
        | no\ changes?\ \w+
        | stay\ \w+\ \w+
        | leave
        | keep
    )[ ]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_PHRASES = re.compile(r",| n?or | and ")
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_FILLER = frozenset(
    (
        "the a an any crate library component feature anything our existing"
        " in under inside of code module package file folder directory"
        " layer logic alone untouched unchanged as is are must should not be stay remain touched changed"
        " modified edited at all off limit out scope itself"
    ).split()
)
_ALIASES = {"documentation": "doc", "ci": "workflow"}


def resolve(clause: str, context: Context) -> list[str]:
    paths = context.facts.paths
    patterns = []
    for word in mentions.path_like(clause):
        if "*" not in word:
            patterns += [paths.pattern(path) for path in paths.resolve(word, context.folder)]
        elif not bounds.problem(word):
            patterns.append(word if "/" in word else f"**/{word}")
    # "Don't break the parser" is about behaviour: the parser's files may well have to change.
    if not re.search(r"(?i)\bbreak", clause):
        for phrase in _BETWEEN_PHRASES.split(_OPENING.sub("", clause)):
            if "/" not in phrase:
                patterns += _named_by(phrase, paths)
    return list(dict.fromkeys(patterns))


def _named_by(phrase: str, paths: Paths) -> list[str]:
    """Folders and files that the phrase names: "the logger" is `logger/`, and `logger-factory.js` too."""
    keywords = _keywords(phrase)
    if not keywords:
        return []
    named = [path for path in (*sorted(paths.folders), *paths.files) if _is_named(path, keywords)]
    folders = tuple(f"{path}/" for path in named if path in paths.folders)
    outermost = [path for path in named if not path.startswith(folders)]
    distinct_names = {name_of(path) for path in outermost}
    if len(outermost) > MOST_MATCHES and len(distinct_names) == 1:
        return [f"**/{bounds.escape(distinct_names.pop())}"]
    return [paths.pattern(path) for path in outermost]


def _is_named(path: str, keywords: list[str]) -> bool:
    name = name_of(path)
    # Most names are ruled out by three letters, which is much quicker than taking them apart.
    might_match = keywords[0][:3] in name.lower()
    its_keywords = _keywords(name.partition(".")[0]) if might_match else []
    if "".join(its_keywords) == "".join(keywords):
        return True
    return its_keywords[: len(keywords)] == keywords and file_kinds.kind(path) == "source"


def _keywords(text: str) -> list[str]:
    """The words that tell one name from another, in the singular."""
    keywords = []
    for word in map(str.lower, _WORD.findall(text)):
        singular = word.removesuffix("s")
        if word not in _FILLER and singular not in _FILLER:
            keywords.append(_ALIASES.get(singular, singular))
    return keywords
