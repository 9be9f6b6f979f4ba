"""The scopes whose work the trunk has, closed or not, and which of their requirements still stand."""

from collections.abc import Iterable

from gitforge.store import listing, summaries
from gitforge.store.archive import Summary, key_of
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


def merged(store: Store) -> list[Summary]:
    """In the order of their merging."""
    known = {summary.scope: summary for summary in store.shared_archive.all() if summary.commits}
    known |= {summary.scope: summary for summary in merged_but_unrecorded(store)}
    return sorted(known.values(), key=lambda summary: (summary.merged_at, summary.scope))


def merged_but_unrecorded(store: Store) -> list[Summary]:
    """Those that are still open, or were closed before the merge."""
    archive = store.shared_archive
    scopes = [Snapshot(store.git, each.scope, each.tip) for each in filter(None, map(archive.find, archive.awaited()))]
    scopes += [store.require(row.scope) for row in listing.listing(store) if row.is_merged]
    bindings = Bindings(store)
    return [summary for scope in scopes if (summary := summaries.of(bindings, scope)).commits]


def successors(known: Iterable[Summary]) -> dict[str, str]:
    """For the key of each superseded requirement, the scope that did away with it."""
    return {key: summary.scope for summary in known for key in summary.supersedes}


def successors_in(store: Store, scope: Snapshot) -> dict[str, str]:
    """As `successors`, by the ids of one scope's requirements, and without reading the whole archive."""
    unrecorded = successors(merged_but_unrecorded(store))
    keys = {each["id"]: key_of(scope.name, each["id"]) for each in scope.seal().contract["requirements"]}
    found = {name: store.shared_archive.successor_of(key) or unrecorded.get(key) for name, key in keys.items()}
    return {name: successor for name, successor in found.items() if successor}
