"""Recomputes seals."""

from collections.abc import Callable
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.model import names
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, preload


class Verified(NamedTuple):
    scope: str
    runs: list[str]
    problem: str | None


def verify(store: Store, scopes: list[Snapshot] | None = None) -> list[Verified]:
    """Recomputes seals, with no cache. With no scopes given: those of every tip, local, remote-tracking or archived."""
    if scopes is not None:
        return _verify_each(scopes, _runs_of_named)
    every_tip = [Snapshot(store.git, name, tip) for name, tips in store.tips().items() for tip in tips]
    every_tip += [Snapshot(store.git, each.scope, each.tip) for each in store.archive.all()]
    preload(store.git, every_tip)
    return _verify_each(every_tip, _runs_of_any)


def _runs_of_named(scope: Snapshot) -> list[str]:
    """A scope that was asked for by name must have a seal."""
    return scope.verify() or [scope.seal().run]


def _runs_of_any(scope: Snapshot) -> list[str] | None:
    """Among all scopes, a draft is no fault. None for an ordinary branch under the prefix."""
    if scope.entry(names.HEADER) or scope.entry(names.RUNS):
        return scope.verify()
    return None


def _verify_each(scopes: list[Snapshot], runs_of: Callable[[Snapshot], list[str] | None]) -> list[Verified]:
    """One result for each name: that of its first tip, unless any tip has a problem."""
    results: dict[str, Verified] = {}
    for scope in scopes:
        try:
            runs = runs_of(scope)
        except ForgeError as error:
            results[scope.name] = Verified(scope.name, [], str(error))
            continue
        if runs is not None:
            results.setdefault(scope.name, Verified(scope.name, runs, None))
    return list(results.values())
