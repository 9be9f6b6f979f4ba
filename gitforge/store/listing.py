"""Every scope in a row."""

from functools import cached_property

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE
from gitforge.model import names
from gitforge.store import history, overlap
from gitforge.store.binding import Bindings
from gitforge.store.list_cache import NO_STAMPS, Key, ListCache, Row, Stamps
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, preload
from gitforge.store.stage import measure
from gitforge.store.work import find_work
from gitforge.store.work_places import Places
from gitforge.text import title_of

MOST_COMMITS = 20_000
_FIRST_STAGE = LIFECYCLE.names[0]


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
    """Every scope, closed ones too. Only the rows whose commits have moved are computed again."""
    tips = store.tips()
    wanted = [name for name in tips if name != without]
    if not wanted:
        return []
    cache = ListCache(store.git)
    lister = _Lister(store, tips, cache.stamps)
    cache.put_stamps(lister.stamps)
    stale = [Snapshot(store.git, name, tips[name][0]) for name in wanted if not cache.is_fresh(name, lister.key(name))]
    preload(store.git, stale)
    for scope in stale:
        cache.put(scope.name, lister.key(scope.name), lister.row(scope))
    cache.save(tips)
    rows = map(cache.row, wanted)
    return [row for row in rows if row]


class _Lister:
    """Knows where every scope's work is, and so what its row depends on."""

    def __init__(self, store: Store, tips: dict[str, list[str]], last_stamps: Stamps) -> None:
        self._store = store
        self._tips = tips
        self._bindings = Bindings(store)
        self._places = Places(self._bindings)
        self._on_remotes = self._places.on_remotes()
        self.stamps = self._updated(last_stamps)
        self._in_head = set(self.stamps.scopes)

    def _updated(self, last: Stamps) -> Stamps:
        """Only what is new since the last look is read."""
        head = self._places.head
        if head is None:
            return NO_STAMPS
        if head == last.head:
            return last
        scopes = set(last.scopes)
        for commit in history.commits_after(self._store.git, last.head, head, most=MOST_COMMITS):
            scopes.update(commit.scopes)
        return Stamps(head, sorted(scopes))

    @cached_property
    def _trunk_tips(self) -> list[str | None]:
        return [self._store.git.commit(ref) for ref in self._bindings.trunks]

    def key(self, name: str) -> Key:
        key: Key = [*self._tips[name]]
        if place := self._places.bound.get(name):
            key += [place.branch, place.tip, *self._trunk_tips]
        key.append(self._on_remotes.get(name))
        key.append(self._places.head if name in self._in_head else None)
        return key

    def row(self, at_first_tip: Snapshot) -> Row | None:
        """None for an ordinary branch under the prefix. A broken scope gets a row that says what is wrong."""
        name = at_first_tip.name
        tips = self._tips[name]
        try:
            scope = self._store.newest(name, tips) if len(tips) > 1 else at_first_tip
            if scope is None or not scope.entry(names.HEADER):
                return None
            return Row(name, self._stage(scope), scope.run, title(scope), scope.closed, claims(scope))
        except ForgeError as error:
            return Row(name, _FIRST_STAGE, None, "", False, [], problem=f"{error.message}. {error.hint}")

    def _stage(self, scope: Snapshot) -> str:
        name = scope.name
        may_have_work = name in self._places.bound or name in self._on_remotes or name in self._in_head
        work = find_work(self._bindings, scope, places=self._places) if may_have_work and scope.run else None
        return measure(scope, work).position.stage or _FIRST_STAGE
