"""Whose work a commit is when its message names no scope."""

from collections.abc import Sequence
from functools import cached_property

from gitforge.git import Git
from gitforge.model.names import TRUNKS
from gitforge.store import history
from gitforge.store.history import Commit
from gitforge.store.inheritance import Inheritance
from gitforge.store.own_binding import Binding, own_binding, top_folders
from gitforge.store.scopes import Store
from gitforge.store.trunks import Trunks

_MOST_FILTERS = 100


def my_address(git: Git) -> str | None:
    """That of this clone's user, in lower case."""
    identity = git.maybe("var", "GIT_COMMITTER_IDENT")
    if identity is None:
        return None
    return identity.partition("<")[2].partition(">")[0].lower()


class Attribution:
    def __init__(self, store: Store, trunks: Trunks, inheritance: Inheritance) -> None:
        self._store = store
        self._git = store.git
        self._trunks = trunks
        self._inheritance = inheritance

    def attribute(self, commits: Sequence[Commit]) -> list[Commit]:
        """Gives each unstamped commit the scopes of the bound branches whose work it is."""
        scopes = self._scopes_of({commit.oid: commit for commit in commits if not commit.scopes})
        return [commit._replace(scopes=scopes[commit.oid]) if commit.oid in scopes else commit for commit in commits]

    def _scopes_of(self, unstamped: dict[str, Commit]) -> dict[str, tuple[str, ...]]:
        # A branch that has any of the commits has one of the oldest.
        oldest = [oid for oid, commit in unstamped.items() if unstamped.keys().isdisjoint(commit.parents)]
        scopes: dict[str, tuple[str, ...]] = {}
        for binding, tip in self._bindings_holding(oldest).items():
            earlier = self._trunks.earlier_than(binding)
            for oid in self._git.lines("rev-list", "--ignore-missing", tip, "--not", *earlier, "--"):
                known = scopes.get(oid, ())
                if oid in unstamped and binding.scope not in known and self._was_made_under(binding, unstamped[oid]):
                    scopes[oid] = (*known, binding.scope)
        return scopes

    def _bindings_holding(self, commits: list[str]) -> dict[Binding, str]:
        """Every binding that may have one of these commits, and its tip."""
        tips = self._branches_holding(commits)
        own = {branch: own_binding(self._store, branch) for branch in tips}
        self._inheritance.lineage.load(branch for branch in tips if branch not in TRUNKS and not own[branch])
        bound = {}
        for branch, tip in tips.items():
            if binding := own[branch] or self._inheritance.of(branch):
                bound[binding] = tip
        head = self._git.commit("HEAD")
        if head is None or head in tips.values() or self._git.head_branch():
            return bound
        if detached := self._inheritance.of_detached(head):
            bound[detached] = head
        return bound

    def _branches_holding(self, commits: list[str]) -> dict[str, str]:
        # The scopes' own branches hold no work, and there may be thousands.
        branches = self._git.lines("rev-parse", "--symbolic", f"--exclude={self._store.branch('*')}", "--branches")
        if not branches:
            return {}
        filters = [f"--contains={oid}" for oid in commits] if len(commits) < _MOST_FILTERS else []
        return self._git.branch_tips(*filters, *top_folders(branches))

    @cached_property
    def _my_address(self) -> str | None:
        return my_address(self._git)

    def _was_made_under(self, binding: Binding, commit: Commit) -> bool:
        """Whether this clone's user made the commit after binding the branch."""
        if self._my_address is not None and commit.committer.lower() != self._my_address:
            return False
        if commit.authored < binding.since:
            return False
        if commit.authored > binding.since or not binding.point:
            return True
        # Authored in the very second of the binding: it is earlier history only if it is a rebased copy.
        before = history.commits(self._git, f"--max-age={binding.since}", binding.point)
        return not any(old.authored == commit.authored and old.message == commit.message for old in before)
