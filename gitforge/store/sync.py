"""Exchanges scopes with a remote by plain fetches and pushes. No history is ever rewritten."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.model.names import ARCHIVE
from gitforge.store import archiving, closing, leaks, merging, name_clash, pushing, remote_tidying, remotes
from gitforge.store.archive import Summary
from gitforge.store.branch import Branch, kept_busy, refuse_checked_out, swap
from gitforge.store.merging import Side
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

ATTEMPTS = 20


class Synced(NamedTuple):
    remote: str
    received: list[str]
    sent: list[str]
    renamed: dict[str, str]
    problems: dict[str, str]
    drafts: list[str]  # never sealed and never sent, so they stay here until they are named
    removed: list[str]  # branches of closed scopes, here or on the remote


def fetch(store: Store, remote: str) -> None:
    """A scope that the remote has lost becomes a local one, and so is sent back, unless the archive has it."""
    git = store.git
    folder = store.tracking_ref(remote, "")
    before = git.refs(folder)
    options = ("-q", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    git.text("fetch", *options, "--", remote, f"+{store.ref('*')}:{folder}*")
    after = git.refs(folder)
    for ref, tip in before.items():
        name = ref.rpartition("/")[2]
        if ref not in after and git.commit(store.ref(name)) is None and not _is_archived(store, name, tip):
            swap(git, store.ref(name), tip, None)


def _is_archived(store: Store, name: str, tip: str) -> bool:
    archived = store.shared_archive.find(name)
    return archived is not None and store.git.is_ancestor(tip, archived.tip)


def lost_a_race(store: Store, remote: str, built_on: Mapping[str, str | None]) -> bool:
    """After a failed push: fetches again, and says whether someone else has moved one of these scopes meanwhile.

    `built_on` is the remote's tip of each scope as the push knew it, or None if it had none.
    """
    try:
        fetch(store, remote)
    except ForgeError:  # the push's own error is the one to report
        return False
    return any(store.tracking_tip(remote, name) != tip for name, tip in built_on.items())


def reconcile(store: Store, name: str, remote: str, keep: Side | None = None) -> Snapshot:
    """Makes the local branch hold all that the remote-tracking one has."""
    git = store.git
    ref = store.ref(name)
    for _ in range(ATTEMPTS):
        local = git.commit(ref)
        fetched = store.tracking_tip(remote, name)
        ours = Snapshot(git, name, local) if local else None
        if fetched is None:
            return ours or store.require(name)
        if ours and git.is_ancestor(fetched, ours.tip):
            return ours
        joined = _joined(store, ours, Snapshot(git, name, fetched), remote, keep)
        if swap(git, ref, joined.tip, local):
            return joined
    raise kept_busy(name)


def _joined(store: Store, ours: Snapshot | None, theirs: Snapshot, remote: str, keep: Side | None) -> Snapshot:
    """Their tip if it holds ours, or else a merge. It has every run of ours, and all its seals are confirmed."""
    theirs.verify()
    if ours is None or store.git.is_ancestor(ours.tip, theirs.tip):
        refuse_checked_out(store.git, store.ref(theirs.name))
        joined = theirs
    else:
        joined = merging.merge(Branch(store, ours.name), ours, theirs, remote, keep)
    if ours is not None:
        kept = joined.verify()
        for run in ours.runs:
            if run not in kept:
                hint = "Restore it there from the branch's history."
                raise Refusal(f"{remote} has dropped {run} from {ours.name}", hint)
    return joined


def sync(
    store: Store, remote: str | None = None, only: str | None = None, keep: str | None = None, push: bool = True
) -> Synced:
    """One scope's trouble does not hold up the others. `keep` is a `Side`, or its name."""
    remote = remotes.choose(store.git, remote, store.git.head_branch())
    exchange = _Exchange(store, remote, only, Side(keep) if keep else None)
    fetch(store, remote)
    _send(store, remote, exchange, push)
    result = exchange.result
    result.removed.extend(closing.tidy(store).removed)
    if push:
        gone, problems = remote_tidying.tidy(store, remote, only and store.resolve_name(only))
        result.removed.extend(f"{remote}/{branch}" for branch in gone)
        result.problems.update(problems)
    return result


def _send(store: Store, remote: str, exchange: "_Exchange", push: bool) -> None:
    for _ in range(ATTEMPTS):
        outgoing = exchange.take_in()
        if not push or not outgoing:
            return
        pushed = pushing.push(store.git, remote, {store.ref(scope.name): scope.tip for scope in outgoing})
        unsent = {}
        for scope in outgoing:
            if pushed.accepted(store.ref(scope.name)):
                exchange.result.sent.append(scope.name)
            else:
                unsent[scope.name] = scope.remote_tip
        if pushed.succeeded:
            return
        if not lost_a_race(store, remote, unsent):
            break
    raise pushed.error()


class _Outgoing(NamedTuple):
    name: str
    tip: str
    remote_tip: str | None


class _Exchange:
    """One `sync`, over as many rounds as it takes."""

    def __init__(self, store: Store, remote: str, only: str | None, keep: Side | None) -> None:
        self._store = store
        self._git = store.git
        self._remote = remote
        self._only = only
        self._keep = keep
        self._known_before = {tip for tips in store.tips().values() for tip in tips}
        self.result = Synced(remote, received=[], sent=[], renamed={}, problems={}, drafts=[], removed=[])

    def take_in(self) -> list[_Outgoing]:
        """Merges what was fetched, and returns what the remote lacks."""
        with self._noting_problems(ARCHIVE):
            archiving.take_in(self._store, self._remote)
        names = [self._store.resolve_name(self._only)] if self._only else list(self._store.tips())
        outgoing: list[_Outgoing] = []
        for name in names:
            if name not in self.result.problems:
                with self._noting_problems(name):
                    outgoing += filter(None, [self._take_in_scope(name)])
        is_archive_wanted = not self._only or self._store.shared_archive.find(names[0])
        if is_archive_wanted and ARCHIVE not in self.result.problems:
            archiving.catch_up(self._store)
            tip = self._git.commit(self._store.ref(ARCHIVE))
            fetched = self._store.tracking_tip(self._remote, ARCHIVE)
            if tip and tip != fetched:
                outgoing.append(_Outgoing(ARCHIVE, tip, fetched))
        return outgoing

    @contextmanager
    def _noting_problems(self, name: str) -> Iterator[None]:
        try:
            yield
        except ForgeError as error:
            self.result.problems[name] = str(error)

    def _take_in_scope(self, name: str) -> _Outgoing | None:
        fetched = self._store.tracking_tip(self._remote, name)
        if fetched and fetched not in self._known_before and name not in self.result.received:
            self.result.received.append(name)
        if archived := self._store.shared_archive.find(name):
            name = self._settled_with(archived, fetched)
        local = self._git.commit(self._store.ref(name))
        tip = local or fetched
        if tip is None or not self._store.is_scope(name, tip):
            return None
        ours = Snapshot(self._git, name, tip)
        if local is None or local == fetched:
            if ours.closed and not _is_archived(self._store, name, tip):
                archiving.fold(self._store, [ours])
            return None
        fetched = self._store.tracking_tip(self._remote, name)
        if fetched and name_clash.clashes(ours, Snapshot(self._git, name, fetched)):
            name = self._make_way(ours)
            fetched = None
        tip = self._tip_to_send(name, fetched)
        return _Outgoing(name, tip, fetched) if tip else None

    def _make_way(self, ours: Snapshot) -> str:
        self.result.renamed[ours.name] = name_clash.make_way(self._store, ours, self._remote)
        return self.result.renamed[ours.name]

    def _settled_with(self, archived: Summary, fetched: str | None) -> str:
        """Drops a branch that the archive has overtaken, and merges one that went on meanwhile. Returns its name."""
        name = archived.scope
        closed = Snapshot(self._git, name, archived.tip)
        archiving.delete_local(self._store, name, closed.tip)
        local = self._git.commit(self._store.ref(name))
        tip = local or fetched
        if tip is None or not self._store.is_scope(name, tip) or len(self._git.independent([tip, closed.tip])) == 1:
            return name
        ours = Snapshot(self._git, name, tip)
        if name_clash.clashes(ours, closed):
            return name if fetched else self._make_way(ours)
        if not swap(
            self._git, self._store.ref(name), _joined(self._store, ours, closed, self._remote, self._keep).tip, local
        ):
            raise kept_busy(name)
        return name

    def _tip_to_send(self, name: str, fetched: str | None) -> str | None:
        scope = reconcile(self._store, name, self._remote, self._keep)
        scope.verify()
        if scope.closed:
            archiving.fold(self._store, [scope])
            return None
        is_private_draft = fetched is None and not scope.runs and not self._only
        if is_private_draft:
            if name not in self.result.drafts:
                self.result.drafts.append(name)
            return None
        if scope.tip == fetched:
            return None
        leaks.refuse_in_scope(self._git, self._store.branch(name), scope.tip, fetched)
        return scope.tip
