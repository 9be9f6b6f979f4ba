"""Resolves a "don't touch" clause to paths. A wrong `deny` blocks real work, so only sure matches count."""

import re

from gitforge import bounds, kinds, mentions
from gitforge.steps.step import Context

_OPENING = re.compile(
    r"(?i)^(?:(?:don.?t|do not|never|avoid|without|you must not) \w+|no changes? \w+|stay \w+ \w+|leave|keep) "
)
_FILLER = frozenset(
    (
        "the a an any anything our existing in under inside of code module package file folder directory"
        " layer logic alone untouched unchanged as is are must should not be stay remain touched changed"
        " modified edited at all off limit out scope itself"
    ).split()
)
_ALIASES = {"documentation": "doc", "ci": "workflow"}
MOST_MATCHES = 8


def _key(text: str) -> str:
    words = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", text)
    singular = (word.lower() if word.lower() in _FILLER else word.lower().removesuffix("s") for word in words)
    return "".join(_ALIASES.get(word, word) for word in singular if word not in _FILLER)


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


def _by_name(key: str, context: Context) -> list[str]:
    """Folders and files whose whole name is the phrase: "shell completion" is `shell_completion.py`."""
    paths = context.facts.paths
    named = [path for path in (*sorted(paths.folders), *paths.files) if key and _key(kinds.stem_of(path)) == key]
    folders = [path for path in named if path in paths.folders]
    outermost = [path for path in named if not any(path.startswith(f"{folder}/") for folder in folders)]
    code = [p for p in outermost if kinds.kind(f"{p}/_.py" if p in folders else p) == "source"] or outermost
    if len(code) > MOST_MATCHES and len(names := {kinds.name_of(path) for path in code}) == 1:
        return [f"**/{bounds.escape(names.pop())}"]
    return [pattern_for(path, context) for path in code]
