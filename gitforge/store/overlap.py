"""What a scope claims as its own, and which scopes claim the same files."""

from collections.abc import Iterable

from gitforge.model import bounds
from gitforge.model.names import MERGED
from gitforge.store.list_cache import Row


def claimed_patterns(allow: Iterable[object]) -> list[str]:
    """The patterns that are a scope's own, as opposed to the tests and docs that every scope admits."""
    from gitforge.languages import file_kinds  # a cached row needs no language

    valid = [pattern for pattern in allow if isinstance(pattern, str) and not bounds.problem(pattern)]
    own = [pattern for pattern in valid if file_kinds.kind(bounds.example(pattern)) not in ("test", "doc")]
    return own or valid


def shared_claims(claims: list[str], others: Iterable[Row]) -> dict[str, list[str]]:
    """For each scope that is still under way and claims some of the same files, the patterns that both hold."""
    by_scope = {}
    for other in others:
        if other.closed or other.stage in ("published", MERGED):
            continue
        if shared := bounds.overlap(claims, other.claims):
            by_scope[other.scope] = shared
    return by_scope
