"""A branch's own binding to a scope: set in git's config, or implied by the name `work/<scope>`.

The settings are `branch.<name>.forge*`, which git carries along when a branch is renamed.
"""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from gitforge.git import Git
from gitforge.model.names import WORK

if TYPE_CHECKING:  # the commit hooks read the config, and seldom need a scope
    from gitforge.store.scopes import Store


class Binding(NamedTuple):
    branch: str
    scope: str
    point: str = ""  # the branch's tip when it was bound
    source: str = ""  # the ref that it started from
    since: int = 0  # when it was bound


def configured_scope(git: Git, branch: str) -> str:
    """Empty where the config names none."""
    return git.setting(f"branch.{branch}.forgescope")


def set_scope(git: Git, branch: str, scope: str) -> None:
    git.configure(f"branch.{branch}.forgeScope", scope)


def bind(git: Git, branch: str, scope: str, point: str, source: str, since: int | None = None) -> None:
    """`since` is by default now."""
    git.configure(f"branch.{branch}.forgePoint", point)
    git.configure(f"branch.{branch}.forgeSource", source)
    git.configure(f"branch.{branch}.forgeSince", str(int(time.time()) if since is None else since))
    # The scope comes last, so that an interrupted binding is no binding.
    set_scope(git, branch, scope)


def own_binding(store: "Store", branch: str) -> Binding | None:
    git = store.git
    if scope := configured_scope(git, branch):
        point = git.setting(f"branch.{branch}.forgepoint")
        source = git.setting(f"branch.{branch}.forgesource")
        since = git.setting(f"branch.{branch}.forgesince")
        return Binding(branch, scope, point, source, int(since) if since.isdecimal() else 0)
    if not branch.startswith(WORK):
        return None
    scope = branch.removeprefix(WORK)
    if git.commit(store.ref(scope)) or store.tracking_tips(scope):
        return Binding(branch, scope)
    return None


def own_bindings(store: "Store") -> dict[Binding, str]:
    """The local branches with a binding of their own, and their tips."""
    configured = store.git.subsections("branch", "forgescope")
    tips = {}
    for branch, tip in store.git.branch_tips(*top_folders([WORK, *configured])).items():
        if binding := own_binding(store, branch):
            tips[binding] = tip
    return tips


def top_folders(branches: Iterable[str]) -> set[str]:
    """A few patterns for `for-each-ref` that cover these branches, however many they are."""
    return {f"refs/heads/{branch.partition('/')[0]}" for branch in branches}
