"""Resolves a "don't touch" clause to paths. A wrong `deny` blocks real work, so only sure matches count."""

import re

from gitforge.languages import file_kinds, mentions
from gitforge.model import bounds
from gitforge.model.paths import name_of
from gitforge.steps.step import Context

_OPENING = re.compile(
    r"(?i)^(?:(?:don.?t|do not|never|avoid|without|you must not) \w+|no changes? \w+|stay \w+ \w+|leave|keep) "
)
_FILLER = frozenset(
    (
        "the a an any crate library component feature anything our existing"
        " in under inside of code module package file folder directory"
        " layer logic alone untouched unchanged as is are must should not be stay remain touched changed"
        " modified edited at all off limit out scope itself"
    ).split()
)
_ALIASES = {"documentation": "doc", "ci": "workflow"}
MOST_MATCHES = 8


def _key(text: str) -> tuple[str, ...]:
    words = map(str.lower, re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", text))
    singular = (word if word in _FILLER else word.removesuffix("s") for word in words)
    return tuple(_ALIASES.get(word, word) for word in singular if word not in _FILLER)


def pattern_for(path: str, context: Context) -> str:
    return bounds.escape(path) + "/**" * (path in context.facts.paths.folders)


def resolve(clause: str, context: Context) -> list[str]:
    paths, found = context.facts.paths, []
    for word in mentions.path_like(clause):
        if "*" in word:
            found += [word if "/" in word else f"**/{word}"] if bounds.problem(word) is None else []
        else:
            found += [pattern_for(path, context) for path in paths.resolve(word, context.folder)]
    # "Don't break the parser" is about behaviour: the parser's files may well have to change.
    if not re.search(r"(?i)\bbreak", clause):
        for phrase in re.split(r",| n?or | and ", _OPENING.sub("", clause)):
            found += _by_name(_key(phrase), context) if "/" not in phrase else []
    return list(dict.fromkeys(found))


def _by_name(key: tuple[str, ...], context: Context) -> list[str]:
    """Folders and files that the phrase names: "the logger" is `logger/`, and `logger-factory.js` too."""
    paths = context.facts.paths

    def is_named(path: str) -> bool:
        name = name_of(path)
        own = _key(name.partition(".")[0]) if key[0][:3] in name.lower() else ()
        return "".join(own) == "".join(key) or (own[: len(key)] == key and file_kinds.kind(path) == "source")

    named = list(filter(is_named, (*sorted(paths.folders), *paths.files))) if key else []
    folders = tuple(f"{path}/" for path in named if path in paths.folders)
    outermost = [path for path in named if not path.startswith(folders)]
    if len(outermost) > MOST_MATCHES and len(names := set(map(name_of, outermost))) == 1:
        return [f"**/{bounds.escape(names.pop())}"]
    return [pattern_for(path, context) for path in outermost]
