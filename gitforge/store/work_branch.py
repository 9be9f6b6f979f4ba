"""Creates and binds a scope's work branch."""

import os
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.model.names import PINNED_TRAILER, TRUNKS, WORK
from gitforge.store import history
from gitforge.store.binding import Bindings
from gitforge.store.own_binding import bind, configured_scope, own_bindings, set_scope
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work_places import preferred_bindings


class Started(NamedTuple):
    branch: str
    folder: str


class _Origin(NamedTuple):
    """Where new work starts from."""

    commit: str  # empty before the repository's first commit
    ref: str = ""  # the branch that names the commit, if one does


def _origin(store: Store, scope: Snapshot) -> _Origin:
    """That is HEAD, unless it lacks the base, is another scope's work, or the user pinned a base."""
    git = store.git
    base = scope.header.base
    head = git.commit("HEAD") or ""
    branch = git.head_branch()
    ref = f"refs/heads/{branch}" if branch else ""
    if not base or head == base or not git.commit(base):
        return _Origin(head, ref)
    is_another_scopes = Bindings(store).of(branch) or store.name_in(ref)
    if is_another_scopes or _has_pinned_base(scope) or not git.is_ancestor(base, head):
        return _Origin(base)
    return _Origin(head, ref)


def _has_pinned_base(scope: Snapshot) -> bool:
    roots = history.commits(scope.git, "--max-parents=0", scope.tip)
    return any(root.trailer(PINNED_TRAILER) for root in roots)


def work_branch(store: Store, scope: Snapshot) -> str:
    """The scope's bound branch, which is created if there is none. No work tree is touched."""
    git = store.git
    binding = preferred_bindings(own_bindings(store), git.head_branch()).get(scope.name)
    if binding is None:
        return _create(store, scope)
    if not configured_scope(git, binding.branch):  # bound by its name alone, which a rename would end
        set_scope(git, binding.branch, scope.name)
    return binding.branch


def _create(store: Store, scope: Snapshot) -> str:
    git = store.git
    branch = WORK + scope.name
    if git.commit(f"refs/heads/{branch}"):
        raise ForgeError(
            f"{branch} is bound to another scope", f"Bind a branch of your own: git forge start {scope.name} --here"
        )
    if git.commit("refs/heads/work"):
        raise ForgeError(
            f"the branch 'work' keeps git from creating {branch}", "Rename it, or use: git forge start --here"
        )
    if shared := _on_a_remote(git, branch):
        bind(git, branch, scope.name, point=scope.header.base, source="")
        git.text("branch", "--track", branch, shared)
        return branch
    if scope.seal().adopts:
        raise ForgeError(f"{scope.name} adopts a branch that is not checked out", "Switch to it, and run this again.")
    origin = _origin(store, scope)
    bind(git, branch, scope.name, point=origin.commit, source=origin.ref)
    if origin.commit:
        git.text("branch", "--no-track", branch, origin.commit)
    return branch


def _on_a_remote(git: Git, branch: str) -> str | None:
    """The first remote-tracking ref of a branch with this name."""
    for remote in git.remotes:
        ref = f"refs/remotes/{remote}/{branch}"
        if git.commit(ref):
            return ref
    return None


def start(store: Store, scope: Snapshot, here: bool = False, worktree: str | None = None) -> Started:
    git = store.git
    scope.seal()  # refuses a draft
    if here and worktree:
        raise ForgeError("--here and --worktree exclude each other", "Give one of them.")
    if worktree:
        return _start_in_worktree(git, work_branch(store, scope), os.path.realpath(worktree))
    top = git.layout.top
    if top is None:
        raise ForgeError("this repository has no work tree", "Make one: git forge start --worktree DIR")
    if here or _is_adopted_here(scope):
        return Started(_bind_here(store, scope), top)
    branch = work_branch(store, scope)
    _switch_to(git, branch)
    return Started(branch, top)


def _is_adopted_here(scope: Snapshot) -> bool:
    adopts = scope.seal().adopts
    if not adopts or scope.git.head_branch() in (None, *TRUNKS):
        return False
    return any(commit.key in adopts for commit in history.commits_after(scope.git, scope.header.base, "HEAD"))


def _start_in_worktree(git: Git, branch: str, folder: str) -> Started:
    if git.worktrees().get(folder) != f"refs/heads/{branch}":
        git.text("worktree", "add", "-q", folder, branch)
    return Started(branch, folder)


def _switch_to(git: Git, branch: str) -> None:
    if git.head_branch() == branch:
        return
    if git.commit(f"refs/heads/{branch}"):
        git.text("switch", "-q", branch)
    else:  # the repository has no commit yet
        git.text("switch", "-q", "-c", branch)


def _bind_here(store: Store, scope: Snapshot) -> str:
    git = store.git
    branch = git.head_branch()
    if branch is None or store.name_in(f"refs/heads/{branch}"):
        raise ForgeError("HEAD is not on a branch that can hold work", "Switch to one, or leave out --here.")
    if configured_scope(git, branch) == scope.name:
        return branch
    if _is_adopted_here(scope):
        bind(git, branch, scope.name, point=scope.header.base, source="", since=0)
    else:
        bind(git, branch, scope.name, point=git.commit("HEAD") or "", source="")
    return branch
