"""Which branch works on which scope: the questions that commands and gates ask about it.

The rules are in `own_binding`, `inheritance`, `attribution` and `trunks`. Stamped commits on a branch with a binding
of its own need neither `inheritance` nor `attribution`, so a hook loads those only when it must.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gitforge.errors import ForgeError
from gitforge.store.history import Commit
from gitforge.store.own_binding import Binding, own_binding
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.trunks import Trunks
from gitforge.text import some

if TYPE_CHECKING:
    from gitforge.store.attribution import Attribution
    from gitforge.store.inheritance import Inheritance


class Bindings:
    """It remembers the trunks and the reflogs, so make a new one after creating a branch."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.git = store.git
        self._trunks = Trunks(store)

    def of(self, branch: str | None) -> Binding | None:
        """The branch's own binding, else the one that it inherits."""
        if branch is None:
            return None
        return own_binding(self.store, branch) or self._inheritance.of(branch)

    def current(self) -> Binding | None:
        return self.of(self.git.head_branch())

    def attribute(self, commits: Sequence[Commit]) -> list[Commit]:
        """Gives each unstamped commit the scopes of the bound branches whose work it is."""
        if all(commit.scopes for commit in commits):
            return list(commits)
        return self._attribution.attribute(commits)

    @property
    def trunks(self) -> list[str]:
        """The refs of the branches that work is merged into, remote-tracking ones first."""
        return self._trunks.refs

    def earlier(self, binding: Binding) -> list[str]:
        """Revisions that reach the commits which are not this branch's work."""
        return self._trunks.earlier_than(binding)

    def scope(self, given: str | None) -> Snapshot:
        """The scope that a command is about: the one given, else the current branch's. It is never guessed."""
        if scope := self._given_or_current(given):
            return scope
        raise _not_bound(self.store.open_scopes())

    def scope_to_read(self, given: str | None) -> Snapshot:
        """For a command that only shows something, the one open scope will do too."""
        if scope := self._given_or_current(given):
            return scope
        open_scopes = self.store.open_scopes()
        if len(open_scopes) != 1:
            raise _not_bound(open_scopes)
        return open_scopes[0]

    def _given_or_current(self, given: str | None) -> Snapshot | None:
        if given:
            return self.store.resolve(given)
        branch = self.git.head_branch()
        binding = self.of(branch)
        name = binding.scope if binding else self.store.name_in(f"refs/heads/{branch}")
        return self.store.require(name) if name else None

    @cached_property
    def _inheritance(self) -> "Inheritance":
        from gitforge.store.inheritance import Inheritance

        return Inheritance(self.store, self._trunks)

    @cached_property
    def _attribution(self) -> "Attribution":
        from gitforge.store.attribution import Attribution

        return Attribution(self.store, self._trunks, self._inheritance)


def _not_bound(open_scopes: list[Snapshot]) -> ForgeError:
    if open_scopes:
        hint = f"Name the scope that you mean. Open now: {some(scope.name for scope in open_scopes)}"
    else:
        hint = 'Open one: git forge "<prompt>"'
    return ForgeError("this branch is not bound to a scope", hint)
