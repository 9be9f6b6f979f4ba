"""Path patterns, and the bounds that they draw."""

import re
from collections.abc import Iterable
from functools import lru_cache

MAX_PATTERN_LENGTH = 1000

_SPECIAL = frozenset("*?[\\")
_TOKEN = r"(?s)\\.|\[[!^]?+\]?+[^\]]*\]|."


def escape(path: str) -> str:
    """The pattern for exactly this path."""
    return re.sub(r"[*?\[\]{}\\]|^[! ]| $", r"\\\g<0>", path)


def is_literal(pattern: str) -> bool:
    return _SPECIAL.isdisjoint(pattern)


def named_path(pattern: str) -> str | None:
    """The one path that a pattern with no wildcard names."""
    if is_literal(pattern):
        return pattern.rstrip("/")
    tokens = re.findall(_TOKEN, pattern)
    if any(token in "*?" or token[0] == "[" for token in tokens):
        return None
    return "".join(token[-1] for token in tokens).rstrip("/")


def example(pattern: str) -> str:
    """A path that the pattern matches, or comes close to."""
    return named_path(pattern) or re.sub(r"\*+|\?", "x", pattern)


def problem(pattern: str) -> str | None:
    """Why a pattern is refused, with the right spelling; None for a good one."""
    names = pattern.rstrip("/").split("/")
    bare = re.sub(r"(?s)\\.", "_", pattern) if "\\" in pattern else pattern
    if not pattern.strip():
        return "a pattern cannot be empty; name a path from the repository's root"
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"a pattern may have at most {MAX_PATTERN_LENGTH} characters"
    if bare != bare.strip():
        return f"{pattern!r} has space around it; write {pattern.strip()!r}"
    if pattern[0] == "!":
        return f"{pattern!r} starts with '!'; put {pattern[1:]!r} in deny"
    if ".." in names:
        return f"{pattern!r} holds '..'; write the path from the repository's root"
    if "" in names or "." in names:
        right = "/".join(name for name in names if name not in ("", ".")) or "**"
        return f"{pattern!r} is not a plain path from the repository's root; write {right!r}"
    if "{" in bare or "}" in bare:
        choice = re.search(r"\{([^{}]*)\}", pattern)
        spelled = [pattern.replace(choice[0], word) for word in choice[1].split(",")] if choice else []
        return f"{pattern!r} has braces; write a pattern for each choice {spelled or ''}, or escape them"
    if is_literal(pattern):
        return None
    if any(token[0] == "\\" and token[1:].isalnum() for token in re.findall(_TOKEN, pattern)):
        return f"{pattern!r} has a backslash between folders; write {pattern.replace(chr(92), '/')!r}"
    if any("**" in name and name != "**" for name in bare.split("/")):
        right = re.sub(r"\*\*+(?=[^/])", "**/*", re.sub(r"(?<=[^/*])\*\*+", "*", pattern))
        return f"{pattern!r} has '**' inside a name; write {right!r}"
    return None


def _class_regex(token: str) -> str:
    negated = token[1] in "!^"
    spans = re.findall(r"(?s)\\?(.)(?:-\\?(.))?", token[1 + negated : -1])
    body = "".join(f"{re.escape(low)}-{re.escape(high or low)}" for low, high in spans if low <= (high or low))
    if not body:
        return "[^/]" if negated else "(?!)"
    return f"(?!/)[{'^' * negated}{body}]"


def _name_regex(name: str) -> str:
    runs = [""]
    for token in re.findall(_TOKEN, name):
        if token == "*":
            runs.append("")
        elif token[0] == "[" and len(token) > 2:
            runs[-1] += _class_regex(token)
        else:
            runs[-1] += "[^/]" if token == "?" else re.escape(token[-1])
    middle = "".join(f"(?>[^/]*?{run})" for run in runs[1:-1])
    return runs[0] + middle + (f"[^/]*{runs[-1]}" if len(runs) > 1 else "") + "/"


@lru_cache(maxsize=4096)
def _regex(pattern: str) -> re.Pattern[str]:
    """Matches the start of `path + "/"`.

    The earliest match after a wildcard is always as good as a later one, so the groups are atomic and no
    pattern can make matching slow.
    """
    names = pattern.split("/")
    if names[-1] == "**":
        names[-1] = "*"
    runs = [""]
    for name in names:
        if name == "**":
            runs.append("")
        else:
            runs[-1] += _name_regex(name)
    return re.compile(runs[0] + "".join(f"(?>(?:[^/]+/)*?{run})" for run in runs[1:]))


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
    start = re.split(r"[*?\[\\]", pattern.rstrip("/"), maxsplit=1)[0]
    return [path for path in paths if path.startswith(start) and matches(pattern, path)]


def overlap(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """The narrower pattern of each pair in which one holds the other."""
    pairs = [(a, b) for b in theirs for a in ours]
    shared = (b if matches(a, example(b)) else a if matches(b, example(a)) else None for a, b in pairs)
    return sorted(set(filter(None, shared)))


class Bounds:
    """The paths that a run may change. `deny` beats `allow`."""

    def __init__(self, allow: Iterable[str], deny: Iterable[str] = ()) -> None:
        self.allow = tuple(allow)
        self.deny = tuple(deny)

    def denied_by(self, path: str) -> str | None:
        return next((pattern for pattern in self.deny if matches(pattern, path)), None)

    def objection(self, path: str) -> str | None:
        """The rule that keeps a path out; None if it is inside."""
        if pattern := self.denied_by(path):
            return f"denied by {pattern}"
        return None if any(matches(pattern, path) for pattern in self.allow) else "not in allow"

    def admits(self, path: str) -> bool:
        return self.objection(path) is None
