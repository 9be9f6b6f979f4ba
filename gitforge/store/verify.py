"""Recomputes seals."""

from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, preload


class Verified(NamedTuple):
    scope: str
    runs: list[str]
    problem: str | None


def verify(store: Store, scopes: list[Snapshot] | None = None) -> list[Verified]:
    """Recomputes seals, with no cache. With no scopes given: those of every tip, local or remote-tracking."""
    named = scopes is not None
    if scopes is None:
        scopes = [Snapshot(store.git, name, tip) for name, tips in store.tips().items() for tip in tips]
        preload(store.git, scopes)
    found: dict[str, Verified] = {}
    for scope in scopes:
        try:
            if named or scope.entry("scope.toml") or scope.entry("runs"):
                # A scope that was asked for by name must have a seal; among all, a draft is no fault.
                runs = scope.verify() or ([scope.seal().run] if named else [])
                found.setdefault(scope.name, Verified(scope.name, runs, None))
        except ForgeError as error:
            found[scope.name] = Verified(scope.name, [], str(error))
    return list(found.values())
