"""Every scope in a row."""

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE
from gitforge.model import names
from gitforge.store import history, overlap
from gitforge.store.binding import Bindings
from gitforge.store.evidence import Evidence
from gitforge.store.list_cache import NO_STAMPS, Key, ListCache, Row, Stamps
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, preload
from gitforge.store.stage import measure
from gitforge.store.work import find_work
from gitforge.store.work_places import Places
from gitforge.text import title_of

MOST_COMMITS = 20_000
_FIRST_STAGE = LIFECYCLE.names[0]
_BEFORE_ANY_WORK = LIFECYCLE.names[:2]


def title(scope: Snapshot) -> str:
    return title_of(scope.header.prompt, 100)


def claims(scope: Snapshot) -> list[str]:
    """From the seal, or from the draft of the contract, which may hold anything."""
    if scope.run:
        return overlap.claimed_patterns(scope.seal().bounds.allow)
    match scope.data(names.CONTRACT):
        case {"bounds": {"allow": list(allow)}}:
            return overlap.claimed_patterns(allow)
    return []


def overlaps(store: Store, scope: Snapshot) -> dict[str, list[str]]:
    """The other open scopes that claim some of the same files, and which."""
    return overlap.shared_claims(claims(scope), listing(store, without=scope.name))


def listing(store: Store, without: str | None = None) -> list[Row]:
    """Every scope that has a branch, closed or not. A row is computed again only once its commits have moved."""
    tips = store.tips()
    wanted = [name for name in tips if name != without]
    if not wanted:
        return []
    cache = ListCache(store.git)
    lister = _Lister(store, tips, cache.stamps)
    cache.put_stamps(lister.stamps)
    outdated = [name for name in wanted if not cache.is_fresh(name, lister.key(name, cache.row(name)))]
    stale = [Snapshot(store.git, name, tips[name][0]) for name in outdated]
    preload(store.git, stale)
    for scope in stale:
        row = lister.row(scope)
        cache.put(scope.name, lister.key(scope.name, row), row)
    cache.save(tips)
    rows = map(cache.row, wanted)
    return [row for row in rows if row]


def with_the_archive(store: Store) -> list[Row]:
    rows = {each.scope: Row(each.scope, each.stage, each.run, each.title, True, []) for each in store.archive.all()}
    rows |= {row.scope: row for row in listing(store)}
    return [rows[name] for name in sorted(rows)]


class _Lister:
    """Knows where every scope's work is, and so what its row depends on."""

    def __init__(self, store: Store, tips: dict[str, list[str]], last_stamps: Stamps) -> None:
        self._store = store
        self._tips = tips
        self._bindings = Bindings(store)
        self._places = Places(self._bindings)
        self._on_remotes = self._places.on_remotes()
        self._archive = store.archive
        self._trunk_tips = [store.git.commit(ref) for ref in self._bindings.trunks]
        self.stamps = self._updated(last_stamps)
        self._stamped = set(self.stamps.scopes)

    def _updated(self, last: Stamps) -> Stamps:
        """Only what is new since the last look is read."""
        tips = sorted({tip for tip in (self._places.head, *self._trunk_tips) if tip})
        if not tips:
            return NO_STAMPS
        if tips == last.tips:
            return last
        scopes = set(last.scopes)
        for commit in history.commits(self._store.git, *tips, "--not", *last.tips, most=MOST_COMMITS):
            scopes.update(commit.scopes)
        return Stamps(tips, sorted(scopes))

    def key(self, name: str, row: Row | None) -> Key:
        """`row` tells whether there is work that the trunk may take with no stamp."""
        key: Key = [*self._tips[name], self._archive.fingerprint(name), self._on_remotes.get(name)]
        if place := self._places.bound.get(name):
            key += [place.branch, place.tip]
        if name in self._stamped:
            key.append(self._places.head)
        if self._may_have_work(name) or (row and row.stage not in _BEFORE_ANY_WORK):
            key += self._trunk_tips
        return key

    def _may_have_work(self, name: str) -> bool:
        return name in self._places.bound or name in self._on_remotes or name in self._stamped

    def row(self, at_first_tip: Snapshot) -> Row | None:
        """None for an ordinary branch under the prefix. A broken scope gets a row that says what is wrong."""
        name = at_first_tip.name
        tips = self._tips[name]
        try:
            is_plain = len(tips) == 1 and not self._archive.fingerprint(name)
            scope = at_first_tip if is_plain else self._store.among(name, tips)
            if scope is None or not scope.entry(names.HEADER):
                return None
            return Row(name, self._stage(scope), scope.run, title(scope), scope.closed, claims(scope))
        except ForgeError as error:
            return Row(name, _FIRST_STAGE, None, "", False, [], problem=f"{error.message}. {error.hint}")

    def _stage(self, scope: Snapshot) -> str:
        may_have_work = self._may_have_work(scope.name)
        work = find_work(self._bindings, scope, places=self._places) if may_have_work and scope.run else None
        may_be_merged = may_have_work or (scope.run is not None and Evidence(scope).last_published is not None)
        return measure(self._bindings, scope, work, may_be_merged).stage
