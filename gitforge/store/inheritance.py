"""The binding that a branch inherits from the work branch that it was cut from."""

from gitforge.model.names import TRUNKS, WORK
from gitforge.store import history
from gitforge.store.lineage import Lineage
from gitforge.store.own_binding import Binding, own_binding, own_bindings
from gitforge.store.scopes import Store
from gitforge.store.trunks import Trunks

_MOST_STAMPED = 50


class Inheritance:
    def __init__(self, store: Store, trunks: Trunks) -> None:
        self._store = store
        self._git = store.git
        self._trunks = trunks
        self.lineage = Lineage(store.git)

    def of(self, branch: str) -> Binding | None:
        ref = f"refs/heads/{branch}"
        if branch in TRUNKS or ref in self._trunks.refs or self._store.name_in(ref):
            return None
        cut = self.lineage.cut(branch)
        start = cut.commit if cut else self._git.commit(ref)
        if start is None:
            return None
        parent = self._bound_ancestor(branch, start)
        if parent is None or not self._is_passed_on(parent.scope, start) or self._has_left(branch, start):
            return None
        return parent._replace(branch=branch)

    def of_detached(self, head: str) -> Binding | None:
        """A detached HEAD inherits as a branch does."""
        parent = self._by_shared_work(head)
        if parent is None or not self._is_passed_on(parent.scope, head):
            return None
        return parent._replace(branch="HEAD")

    def _bound_ancestor(self, branch: str, start: str) -> Binding | None:
        ancestors = self._ancestors(branch)
        for ancestor in ancestors:
            if binding := own_binding(self._store, ancestor):
                return binding
        if any(ancestor in TRUNKS for ancestor in ancestors):
            return None
        return self._by_shared_work(start)

    def _ancestors(self, branch: str) -> list[str]:
        """The branch that this one was cut from, the one that that was cut from, and so on."""
        ancestors: list[str] = []
        child = branch
        while child not in TRUNKS:
            cut = self.lineage.cut(child)
            if cut is None or cut.parent is None or cut.parent in (branch, *ancestors):
                break
            remote, _, name_on_remote = cut.parent.partition("/")
            if remote in self._git.remotes:
                return [*ancestors, name_on_remote]
            ancestors.append(cut.parent)
            child = cut.parent
        return ancestors

    def _by_shared_work(self, start: str) -> Binding | None:
        """Where no name tells: the work branch whose unmerged commits `start` is built on."""
        unmerged = ("--first-parent", *history.STAMPED, start, "--not", *self._trunks.refs)
        for commit in history.commits(self._git, *unmerged, most=_MOST_STAMPED):
            for scope in commit.scopes:
                for binding, tip in self._work_branches(scope).items():
                    if self._git.is_ancestor(commit.oid, tip):
                        return binding
        return None

    def _work_branches(self, scope: str) -> dict[Binding, str]:
        tips = {binding: tip for binding, tip in own_bindings(self._store).items() if binding.scope == scope}
        for remote in self._git.remotes:
            tips.setdefault(Binding(WORK + scope, scope), f"refs/remotes/{remote}/{WORK}{scope}")
        return tips

    def _is_passed_on(self, name: str, start: str) -> bool:
        """A scope is inherited until it is closed, or its work up to `start` is merged."""
        scope = self._store.find(name)
        if scope is None or scope.closed:
            return False
        if not self._trunks.refs:
            return True
        (newest,) = history.commits(self._git, start, most=1)
        # A squash or a rebase gives the work other ids, but keeps its stamp.
        on_trunk = history.commits(self._git, f"--max-age={newest.authored}", *history.STAMPED, *self._trunks.refs)
        return not any(name in commit.scopes for commit in on_trunk)

    def _has_left(self, branch: str, start: str) -> bool:
        """Whether a reset or a rebase has taken away the work that the branch was cut with, commits and changes."""
        git = self._git
        ref = f"refs/heads/{branch}"
        if not self._trunks.refs or git.is_ancestor(start, ref):
            return False
        old_fork = git.maybe("merge-base", start, *self._trunks.refs)
        new_fork = git.maybe("merge-base", ref, *self._trunks.refs)
        if old_fork is None or new_fork is None:
            return False
        cut_with = {change.path for change in history.difference(git, old_fork, start)}
        if not cut_with:
            return False
        changes = history.difference(git, new_fork, ref)
        if branch == git.head_branch():
            changes += history.staged(git, new_fork)
        return cut_with.isdisjoint(change.path for change in changes)
