"""Writes the archive: folds closed scopes into it, and merges two clones' copies of it."""

from collections.abc import Callable, Sequence

from gitforge.errors import Refusal
from gitforge.model import names, scope_names, seal
from gitforge.objects import Content
from gitforge.store import archive, archive_rules, leaks, merging, name_clash, summaries
from gitforge.store.archive import Archive, Summary
from gitforge.store.binding import Bindings
from gitforge.store.branch import ATTEMPTS, Branch, Draft, kept_busy, refuse_checked_out, swap
from gitforge.store.merging import Side
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import as_data

_OPENING = Draft("open the archive", {names.ARCHIVE_HEADER: f"version = {seal.FORMAT}\n"})


def fold(store: Store, closed: Sequence[Snapshot]) -> None:
    """Puts these scopes into the archive, and then deletes their local branches.

    A draft that was never sent goes into an archive that stays in this clone, since it holds the prompt.
    """
    private = [scope for scope in closed if _is_private(store, scope)]
    shared = [scope for scope in closed if scope not in private]
    for scope in shared:  # once it is in the archive's history, a secret could not be taken out
        sent = [*store.tracking_tips(scope.name), *(known.tip for known in [store.archive.find(scope.name)] if known)]
        leaks.refuse_in_scope(store.git, store.branch(scope.name), scope.tip, next(iter(sent), None))
    _put(store, names.PRIVATE_ARCHIVE, private)
    _put(store, store.ref(names.ARCHIVE), shared)
    for scope in closed:
        delete_local(store, scope.name, scope.tip)


def _is_private(store: Store, scope: Snapshot) -> bool:
    is_known_elsewhere = store.tracking_tips(scope.name) or store.shared_archive.find(scope.name)
    return not scope.runs and not is_known_elsewhere


def delete_local(store: Store, name: str, archived_tip: str) -> None:
    """Unless the branch has moved past what the archive holds."""
    git = store.git
    ref = store.ref(name)
    tip = git.commit(ref)
    if tip and git.is_ancestor(tip, archived_tip):
        refuse_checked_out(git, ref)
        git.text("update-ref", "-d", ref, tip)


def catch_up(store: Store) -> None:
    """Records the merge of scopes that were closed before it was seen."""
    known = store.shared_archive
    awaited = filter(None, map(known.find, known.awaited()))
    bindings = Bindings(store)
    scopes = [Snapshot(store.git, summary.scope, summary.tip) for summary in awaited]
    _put(store, store.ref(names.ARCHIVE), [scope for scope in scopes if summaries.of(bindings, scope).commits])


def _put(store: Store, ref: str, scopes: Sequence[Snapshot]) -> None:
    def with_scopes(writer: _Writer) -> None:
        for scope in scopes:
            writer.add(scope)

    if scopes:
        _update(store, ref, with_scopes)


def take_in(store: Store, remote: str) -> None:
    """Makes the local archive hold all that the remote's has."""
    if theirs := store.tracking_tip(remote, names.ARCHIVE):
        _update(store, store.ref(names.ARCHIVE), lambda writer: writer.merge(theirs, remote))


def _update(store: Store, ref: str, change: Callable[["_Writer"], None]) -> None:
    git = store.git
    for _ in range(ATTEMPTS):
        old = git.commit(ref)
        writer = _Writer(store, old)
        if old is None and ref != names.PRIVATE_ARCHIVE:
            writer.tip = next(iter(store.tracking_tips(names.ARCHIVE)), None)
        change(writer)
        if writer.tip is None or writer.tip == old:
            return
        refuse_checked_out(git, ref)
        if swap(git, ref, writer.tip, old):
            return
    raise kept_busy(names.ARCHIVE)


class _Writer:
    """Builds commits of the archive, and moves no ref."""

    def __init__(self, store: Store, tip: str | None) -> None:
        self._store = store
        self._git = store.git
        self.tip = tip

    def _commit(self, draft: Draft) -> None:
        opening = [] if self.tip else [_OPENING]
        self.tip = Branch(self._store, names.ARCHIVE).commit(self.tip, [*opening, draft])

    def _find(self, name: str) -> Summary | None:
        return Archive(self._git, [self.tip]).find(name)

    def add(self, scope: Snapshot, known: Summary | None = None) -> None:
        """`known` is its summary in another clone, which may have seen more of the trunk."""
        name = scope.name
        earlier = self._find(name)
        if earlier and name_clash.clashes(scope, Snapshot(self._git, name, earlier.tip)):
            name = scope_names.distinct(name, scope.header.prompt)
            earlier = self._find(name)
        if earlier:
            scope = self._joined(scope, earlier.tip)
        is_known = known is not None and known.tip == scope.tip
        summary = known if known and is_known else summaries.of(Bindings(self._store), scope)
        landings = (each for each in (summary, earlier, known) if each and each.commits)
        if not summary.commits and (landed := next(landings, None)):
            summary = summary._replace(
                stage=landed.stage, commits=landed.commits, merged_at=landed.merged_at, paths=landed.paths
            )
        if earlier is None or earlier.tip != scope.tip or (summary.commits and not earlier.commits):
            is_held = earlier is not None and earlier.tip == scope.tip
            files = _files(summary._replace(scope=name))
            self._commit(Draft(f"close {name}: {summary.title}", files, merges=None if is_held else scope.tip))

    def _joined(self, scope: Snapshot, other_tip: str) -> Snapshot:
        """Two clones may each have added evidence before they closed it."""
        newest = self._git.independent([scope.tip, other_tip])
        if len(newest) == 1:
            return Snapshot(self._git, scope.name, newest[0])
        other = Snapshot(self._git, scope.name, other_tip)
        return merging.merge(Branch(self._store, scope.name), other, scope, "another clone", Side.OURS)

    def merge(self, theirs: str, remote: str) -> None:
        """Their records stand, and ours are added to them."""
        git = self._git
        ours = self.tip
        if ours and git.is_ancestor(theirs, ours):
            return
        fork = git.maybe("merge-base", ours, theirs) if ours else None
        try:
            archive_rules.require_whole(git, fork, theirs)
        except Refusal as refusal:
            raise Refusal(f"on {remote}, {refusal.message}", refusal.hint) from None
        self.tip = theirs
        if ours is None or ours == fork:
            return
        self._commit(Draft(f"sync: merge {remote}", {}, merges=ours))
        for change in archive_rules.changed_records(git, fork, ours):
            if summary := archive_rules.summary_in(git, change):
                self.add(Snapshot(git, summary.scope, summary.tip), summary)


def _files(summary: Summary) -> dict[str, Content]:
    """Its record, and the ways to it."""
    files: dict[str, Content] = {archive.path_of_scope(summary.scope): seal.pretty(as_data(summary))}
    files[f"{archive.AWAITED}/{summary.scope}"] = "" if summary.is_proven and not summary.commits else None
    ways = [*map(archive.path_of_commit, summary.commits)]
    if summary.commits:
        ways += filter(None, map(archive.path_of_superseded, summary.supersedes))
    return files | dict.fromkeys(ways, f"{summary.scope}\n")
