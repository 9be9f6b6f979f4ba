"""Which change an audit is about."""

import re
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import EMPTY_TREE, Git
from gitforge.store.scopes import Store
from gitforge.store.trunks import Trunks

_GIVE_A_RANGE = "Name what the change builds on: git forge audit BASE..HEAD, or for one commit: git forge audit HEAD^!"


class Subject(NamedTuple):
    title: str  # such as "fix-nan against main"
    base: str  # the empty tree before a first commit
    tip: str  # likewise
    takes_uncommitted: bool


def find(store: Store, given: str | None) -> Subject:
    git = store.git
    if not given:
        return _of_checkout(store)
    if alone := re.fullmatch(r"(.+)\^[!-]", given):
        return _of_commit(git, _commit(git, alone[1]))
    start, dots, end = given.replace("...", "..").partition("..")
    if dots:
        tip = _commit(git, end or "HEAD")
        base = _fork_point(git, tip, [_commit(git, start or "HEAD")])
        return Subject(f"{_short(end or 'HEAD')} against {_short(start or 'HEAD')}", base, tip, False)
    tip = _commit(git, given)
    trunks = Trunks(store).refs
    if given in map(_name, trunks) and given != git.head_branch():  # as in `git diff main`
        return _of_checkout(store, [ref for ref in trunks if _name(ref) == given])
    trunks = _others(git, trunks, given)
    base = _fork_point(git, tip, trunks)
    if base == tip:
        return _of_commit(git, tip)
    return Subject(f"{_short(given)} against {_nearest(git, base, trunks)}", base, tip, False)


def _of_checkout(store: Store, trunks: list[str] | None = None) -> Subject:
    git = store.git
    branch = git.head_branch()
    tip = git.commit("HEAD")
    has_files = git.layout.top is not None
    if tip is None:
        return Subject("The files, before their first commit", EMPTY_TREE, EMPTY_TREE, has_files)
    trunks = trunks or _others(git, Trunks(store).refs, branch)
    base = _fork_point(git, tip, trunks)
    is_a_fresh_merge = base == tip and git.commit("HEAD^2") and (branch is None or _is_trunk(store, branch))
    if is_a_fresh_merge and not (has_files and git.text("--no-optional-locks", "status", "--porcelain", "-uno")):
        return _of_commit(git, tip)
    against = "its last commit" if base == tip else _nearest(git, base, trunks)
    return Subject(f"{branch or _short(tip)} against {against}", base, tip, has_files)


def _is_trunk(store: Store, branch: str) -> bool:
    return f"refs/heads/{branch}" in Trunks(store).refs


def _of_commit(git: Git, commit: str) -> Subject:
    """A merge is all that it brings to its first parent."""
    parent = git.commit(f"{commit}^")
    stored = git.read(commit)
    if parent is None and stored and b"\nparent " in stored.data.partition(b"\n\n")[0]:
        raise _too_shallow()
    return Subject(f"{_short(commit)} against its parent", parent or EMPTY_TREE, commit, False)


def _others(git: Git, trunks: list[str], branch: str | None) -> list[str]:
    """On a trunk, the change is what its remote copies lack."""
    own = f"refs/heads/{branch}"
    if own not in trunks:
        return trunks
    return [ref for ref in trunks if ref != own and ref.endswith(f"/{branch}")] or [own]


def _fork_point(git: Git, tip: str, others: list[str]) -> str:
    if not others:
        raise ForgeError("there is no trunk, such as main, to compare with", _GIVE_A_RANGE)
    if base := git.maybe("merge-base", tip, *others):
        return base
    if _is_shallow(git):
        raise _too_shallow()
    raise ForgeError("the two sides have no history in common", _GIVE_A_RANGE)


def _nearest(git: Git, base: str, trunks: list[str]) -> str:
    """The shortest name of a trunk that holds the base."""
    return min(map(_name, git.refs(f"--contains={base}", *trunks)), key=len)


def _commit(git: Git, revision: str) -> str:
    try:
        return git.require_commit(revision)
    except ForgeError as error:
        if _is_shallow(git):
            raise ForgeError(error.message, "This clone is shallow. Run: git fetch --unshallow") from None
        raise


def _is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"


def _too_shallow() -> ForgeError:
    return ForgeError("this clone is too shallow to tell where the change starts", "Run: git fetch --unshallow")


def _name(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def _short(revision: str) -> str:
    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{32,}", r"\1", revision)
