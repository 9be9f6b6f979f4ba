"""Where a scope's work may be: on a bound branch, at HEAD, or on a remote."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from gitforge.model.names import WORK
from gitforge.store.binding import Bindings
from gitforge.store.own_binding import Binding, own_bindings


class Place(NamedTuple):
    branch: str | None  # None unless it is a local branch that is bound to the scope
    tip: str


class Places:
    """One look at the branches, which serves any number of scopes."""

    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._git = bindings.git
        self._current = self._git.head_branch()
        self.head = self._git.commit("HEAD")

    @cached_property
    def bound(self) -> dict[str, Place]:
        """Each scope's work branch. The current branch counts even if it only inherits its binding."""
        tips = own_bindings(self._bindings.store)
        current = self._bindings.of(self._current)
        if current and self.head:
            tips[current] = self.head
        chosen = preferred_bindings(tips, self._current)
        return {scope: Place(binding.branch, tips[binding]) for scope, binding in chosen.items()}

    def of(self, scope: str) -> Iterator[Place]:
        """The likeliest first."""
        is_detached = self._current is None
        if self.head and is_detached:
            yield Place(None, self.head)
        if scope in self.bound:
            yield self.bound[scope]
        if self.head and not is_detached:
            yield Place(None, self.head)
        for remote in self._git.remotes:
            if tip := self._git.commit(f"refs/remotes/{remote}/{WORK}{scope}"):
                yield Place(None, tip)

    def on_remotes(self) -> dict[str, str]:
        """The tip of each scope's `work/` branch on a remote."""
        folders = [f"refs/remotes/{remote}/{WORK}" for remote in self._git.remotes]
        if not folders:
            return {}
        return {ref.rpartition("/")[2]: tip for ref, tip in self._git.refs(*folders).items()}


def preferred_bindings(tips: Mapping[Binding, str], current: str | None) -> dict[str, Binding]:
    """For each scope, the one of its branches that counts: the current one, else `work/<scope>`, else the last."""

    def preference(binding: Binding) -> tuple[bool, bool]:
        return binding.branch == current, binding.branch == WORK + binding.scope

    return {binding.scope: binding for binding in sorted(tips, key=preference)}
