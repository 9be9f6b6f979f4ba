"""The branches that work is merged into, and the history that a work branch only builds on."""

from functools import cached_property

from gitforge.git import Git
from gitforge.model.names import TRUNKS, WORK
from gitforge.store.own_binding import Binding
from gitforge.store.scopes import Store


class Trunks:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._git = store.git

    @cached_property
    def refs(self) -> list[str]:
        """Those that exist, remote-tracking ones first."""
        candidates = self.candidates
        trunks = set()
        for line in self._git.lines("for-each-ref", "--format=%(refname) %(symref)", *candidates):
            ref, _, target = line.partition(" ")
            trunk = target or ref
            # The HEAD of a remote that is someone's checkout may rest on any branch.
            is_ours = f"/{WORK}" in trunk or f"/{self._store.prefix}/" in trunk
            if ref in candidates and not is_ours:
                trunks.add(trunk)
        return sorted(trunks, key=lambda ref: (ref.startswith("refs/heads/"), ref))

    @property
    def candidates(self) -> list[str]:
        """Those that would be trunks if they existed."""
        names = {*TRUNKS, self._git.setting("init.defaultbranch", "main")}
        candidates = [f"refs/heads/{name}" for name in names]
        for remote in self._git.remotes:
            candidates += [f"refs/remotes/{remote}/{name}" for name in ("HEAD", *names)]
        return candidates

    def earlier_than(self, binding: Binding) -> list[str]:
        """Revisions that reach the commits which are not this branch's work."""
        revisions = [binding.point, binding.source, *self.refs]
        if binding.source:
            revisions.append(_upstream(self._git, binding.source.removeprefix("refs/heads/")))
        if not binding.point:
            scope = self._store.find(binding.scope)
            if scope:
                revisions.append(scope.header.base)
        own_ref = f"refs/heads/{binding.branch}"
        return [revision for revision in revisions if revision and revision != own_ref]


def _upstream(git: Git, branch: str) -> str:
    """Empty where the branch tracks nothing."""
    remote = git.setting(f"branch.{branch}.remote")
    merge = git.setting(f"branch.{branch}.merge")
    if not remote or not merge:
        return ""
    if remote == ".":
        return merge
    return f"refs/remotes/{remote}/{merge.removeprefix('refs/heads/')}"
