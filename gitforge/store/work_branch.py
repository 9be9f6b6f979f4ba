"""Creates and binds a scope's work branch."""

import os
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.model.names import PINNED_TRAILER, WORK
from gitforge.store import history
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import bound_branches


class Started(NamedTuple):
    branch: str
    folder: str


def _origin(bindings: Bindings, scope: Snapshot) -> tuple[str, str]:
    """The commit that new work starts from, and the ref that names it.

    That is HEAD, unless it lacks the base, is another scope's work, or the user pinned a base.
    """
    git, base = bindings.git, scope.header.base
    head, branch = git.commit("HEAD") or "", git.head_branch()
    pinned = any(root.trailer(PINNED_TRAILER) for root in history.commits(git, "--max-parents=0", scope.tip))
    elsewhere = pinned or bindings.of(branch) or bindings.store.name_in(f"refs/heads/{branch}")
    if base and head != base and git.commit(base) and (elsewhere or not git.is_ancestor(base, head)):
        return base, ""
    return head, f"refs/heads/{branch}" if branch else ""


def work_branch(store: Store, scope: Snapshot) -> str:
    """The scope's bound branch, which is created if there is none. No work tree is touched."""
    git, bindings = store.git, Bindings(store)
    if bound := bound_branches(bindings, inherited=False).get(scope.name):
        if not git.setting(f"branch.{bound[0]}.forgescope"):  # bound by its name alone, which a rename would end
            git.configure(f"branch.{bound[0]}.forgeScope", scope.name)
        return bound[0]
    branch = WORK + scope.name
    if git.commit(f"refs/heads/{branch}"):
        raise ForgeError(
            f"{branch} is bound to another scope", f"Bind a branch of your own: git forge start {scope.name} --here"
        )
    if git.commit("refs/heads/work"):
        raise ForgeError(
            f"the branch 'work' keeps git from creating {branch}", "Rename it, or use: git forge start --here"
        )
    shared = [ref for remote in git.remotes if git.commit(ref := f"refs/remotes/{remote}/{branch}")]
    point, source = (scope.header.base, "") if shared else _origin(bindings, scope)
    bindings.bind(branch, scope.name, point, source)
    if shared or point:
        git.text("branch", "--track" if shared else "--no-track", branch, shared[0] if shared else point)
    return branch


def start(store: Store, scope: Snapshot, here: bool = False, worktree: str | None = None) -> Started:
    git, bindings = store.git, Bindings(store)
    scope.seal()
    if here and worktree:
        raise ForgeError("--here and --worktree exclude each other", "Give one of them.")
    if git.layout.top is None and not worktree:
        raise ForgeError("this repository has no work tree", "Make one: git forge start --worktree DIR")
    if here:
        return Started(_bind_here(bindings, scope), git.layout.top or "")
    branch = work_branch(store, scope)
    if worktree:
        folder = os.path.realpath(worktree)
        if git.worktrees().get(folder) != f"refs/heads/{branch}":
            git.text("worktree", "add", "-q", folder, branch)
        return Started(branch, folder)
    if git.head_branch() != branch:
        git.text("switch", "-q", *([] if git.commit(f"refs/heads/{branch}") else ["-c"]), branch)
    return Started(branch, git.layout.top or "")


def _bind_here(bindings: Bindings, scope: Snapshot) -> str:
    git, branch = bindings.git, bindings.git.head_branch()
    if branch is None or bindings.store.name_in(f"refs/heads/{branch}"):
        raise ForgeError("HEAD is not on a branch that can hold work", "Switch to one, or leave out --here.")
    if git.setting(f"branch.{branch}.forgescope") != scope.name:
        bindings.bind(branch, scope.name, git.commit("HEAD") or "", "")
    return branch
