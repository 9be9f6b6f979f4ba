"""Path patterns, and the bounds that they draw."""

import re
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from functools import lru_cache
from itertools import product

from gitforge.errors import ForgeError

MAX_PATTERN_LENGTH = 1000

_SPECIAL = frozenset("*?[\\")
# Hooks load this module, so its regular expressions are compiled only when they are used.
_ESCAPED = r"\\."
_CLASS = r"\[[!^]?+\]?+[^\]]*\]"
_TOKEN = rf"(?s){_ESCAPED}|{_CLASS}|."
_RANGE_IN_CLASS = r"(?s)\\?(.)(?:-\\?(.))?"
_NEEDS_ESCAPE = r"[*?\[\]{}\\]|^[! ]| $"


def escape(path: str) -> str:
    """The pattern for exactly this path."""
    return re.sub(_NEEDS_ESCAPE, r"\\\g<0>", path)


def is_literal(pattern: str) -> bool:
    return _SPECIAL.isdisjoint(pattern)


def named_path(pattern: str) -> str | None:
    """The one path that a pattern with no wildcard names."""
    if is_literal(pattern):
        return pattern.rstrip("/")
    tokens = re.findall(_TOKEN, pattern)
    if any(token in ("*", "?") or token.startswith("[") for token in tokens):
        return None
    return "".join(token[-1] for token in tokens).rstrip("/")


def example(pattern: str) -> str:
    """A path that the pattern matches, or comes close to."""
    return named_path(pattern) or re.sub(r"\*+|\?", "x", pattern)


def problem(pattern: str) -> str | None:
    """Why a pattern is refused, with the right spelling; None for a good one."""
    names = pattern.rstrip("/").split("/")
    unescaped = re.sub(f"(?s){_ESCAPED}", "_", pattern) if "\\" in pattern else pattern
    if not pattern.strip():
        return "a pattern cannot be empty; name a path from the repository's root"
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"a pattern may have at most {MAX_PATTERN_LENGTH} characters"
    if unescaped != unescaped.strip():
        return f"{pattern!r} has space around it; write {pattern.strip()!r}"
    if pattern.startswith("!"):
        return f"{pattern!r} starts with '!'; put {pattern[1:]!r} in deny"
    if ".." in names:
        return f"{pattern!r} holds '..'; write the path from the repository's root"
    if "" in names or "." in names:
        right = "/".join(name for name in names if name not in ("", ".")) or "**"
        return f"{pattern!r} is not a plain path from the repository's root; write {right!r}"
    if "{" in unescaped or "}" in unescaped:
        return f"{pattern!r} has braces; write a pattern for each choice {_choices(pattern) or ''}, or escape them"
    if is_literal(pattern):
        return None
    if any(token.startswith("\\") and token[1:].isalnum() for token in re.findall(_TOKEN, pattern)):
        right = pattern.replace("\\", "/")
        return f"{pattern!r} has a backslash between folders; write {right!r}"
    if any("**" in name and name != "**" for name in unescaped.split("/")):
        return f"{pattern!r} has '**' inside a name; write {_with_globstars_apart(pattern)!r}"
    return None


def require_sound(patterns: Iterable[str]) -> None:
    for pattern in patterns:
        if reason := problem(pattern):
            raise ForgeError(reason)


def _choices(pattern: str) -> list[str]:
    """What a shell would make of the first pair of braces."""
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if braces is None:
        return []
    return [pattern.replace(braces[0], word) for word in braces[1].split(",")]


def _with_globstars_apart(pattern: str) -> str:
    """`a**` becomes `a*`, and `**a` becomes `**/*a`."""
    pattern = re.sub(r"(?<=[^/*])\*\*+", "*", pattern)
    return re.sub(r"\*\*+(?=[^/])", "**/*", pattern)


def _class_regex(token: str) -> str:
    inside = token[1:-1]
    is_negated = inside[0] in "!^"
    if is_negated:
        inside = inside[1:]
    ranges = ""
    for low, high in re.findall(_RANGE_IN_CLASS, inside):
        high = high or low
        if low <= high:
            ranges += f"{re.escape(low)}-{re.escape(high)}"
    if is_negated:
        return f"[^/{ranges}]"
    return f"(?!/)[{ranges}]" if ranges else "(?!)"


def _name_regex(name: str) -> str:
    """Matches one name of a path, and the slash after it."""
    runs = [""]  # what stands between the stars
    for token in re.findall(_TOKEN, name):
        if token == "*":
            runs.append("")
        elif token == "?":
            runs[-1] += "[^/]"
        elif token.startswith("[") and len(token) > 2:
            runs[-1] += _class_regex(token)
        else:
            runs[-1] += re.escape(token[-1])
    if len(runs) == 1:
        return f"{runs[0]}/"
    first, *middle, last = runs
    return first + "".join(f"(?>[^/]*?{run})" for run in middle) + f"[^/]*{last}/"


@lru_cache(maxsize=4096)
def _regex(pattern: str) -> re.Pattern[str]:
    """Matches the start of `path + "/"`.

    The earliest match after a wildcard is always as good as a later one, so the groups are atomic and no
    pattern can make matching slow.
    """
    names = pattern.split("/")
    if names[-1] == "**":
        names[-1] = "*"
    runs = [""]  # what stands between the globstars
    for name in names:
        if name == "**":
            runs.append("")
        else:
            runs[-1] += _name_regex(name)
    first, *later = runs
    return re.compile(first + "".join(f"(?>(?:[^/]+/)*?{run})" for run in later))


def matches(pattern: str, path: str) -> bool:
    """Whether the pattern matches the path or a folder above it, or is that path literally."""
    pattern = pattern.rstrip("/")
    if f"{path}/".startswith(f"{pattern}/"):
        return True
    if is_literal(pattern):
        return False
    if pattern.endswith("/**") and is_literal(pattern[:-2]):
        return path.startswith(pattern[:-2])
    return _regex(pattern).match(f"{path}/") is not None


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    literal_start = re.split(r"[*?\[\\]", pattern.rstrip("/"), maxsplit=1)[0]
    return [path for path in paths if path.startswith(literal_start) and matches(pattern, path)]


def overlap(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """The narrower pattern of each pair in which one holds the other."""
    shared = set()
    for our, their in product(ours, theirs):
        if matches(our, example(their)):
            shared.add(their)
        elif matches(their, example(our)):
            shared.add(our)
    return sorted(shared - {""})


def amend(limits: MutableMapping[str, list[str]], additions: Mapping[str, Iterable[str]]) -> None:
    """Adds to a contract's `allow`, `create` and `deny`. To allow the very pattern that is denied lifts that."""
    for key, patterns in additions.items():
        for pattern in patterns:
            if key == "allow" and pattern in limits.get("deny", ()):
                limits["deny"].remove(pattern)
            limits.setdefault(key, [])
            if pattern not in limits[key]:
                limits[key].append(pattern)
    if "deny" in limits and not limits["deny"] and any(additions.values()):
        del limits["deny"]


IsNew = Callable[[str], bool]
"""Whether the code that some work builds on lacks a path."""


def _never(_path: str) -> bool:
    return False


class Bounds:
    """The paths that a run may change. `create` admits only files that are new, and `deny` beats both."""

    def __init__(self, allow: Iterable[str], deny: Iterable[str] = (), create: Iterable[str] = ()) -> None:
        self.allow = tuple(allow)
        self.deny = tuple(deny)
        self.create = tuple(create)

    def denied_by(self, path: str) -> str | None:
        return next((pattern for pattern in self.deny if matches(pattern, path)), None)

    def objection(self, path: str, is_new: IsNew = _never) -> str | None:
        """The rule that keeps a path out; None if it is inside."""
        if pattern := self.denied_by(path):
            return f"denied by {pattern}"
        if any(matches(pattern, path) for pattern in self.allow):
            return None
        if not any(matches(pattern, path) for pattern in self.create):
            return "not in allow"
        return None if is_new(path) else "not in allow, and not a new file"

    def admits(self, path: str, is_new: IsNew = _never) -> bool:
        return self.objection(path, is_new) is None
