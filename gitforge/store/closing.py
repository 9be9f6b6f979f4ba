"""Closes scopes, reopens them, and removes the work branches that have nothing left to give."""

from collections.abc import Sequence
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.model import names
from gitforge.store import archiving, landing, listing
from gitforge.store.binding import Bindings
from gitforge.store.branch import Branch, Draft, refuse_checked_out
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work


class Closed(NamedTuple):
    scopes: list[str]
    removed: list[str]  # work branches
    kept: dict[str, str]  # for each other work branch, why


def merged_scopes(store: Store) -> list[Snapshot]:
    """One that is closed and still has its branch here was closed by an earlier version, or by a killed command."""
    rows = [row for row in listing.listing(store) if row.is_merged]
    return [store.require(row.scope) for row in rows if not row.closed or store.git.commit(store.ref(row.scope))]


def close(store: Store, scopes: Sequence[Snapshot]) -> Closed:
    closing = Draft("close", {names.CLOSED: ""})
    closed = [Branch(store, scope.name).update(lambda now: [] if now.closed else [closing]) for scope in scopes]
    archiving.fold(store, closed)
    archiving.catch_up(store)
    return _remove_work_branches(store, Closed([scope.name for scope in scopes], [], {}))


def reopen(store: Store, scope: Snapshot) -> Snapshot:
    reopening = Draft("reopen", {names.CLOSED: None})
    return Branch(store, scope.name).update(lambda now: [reopening] if now.closed else [])


def tidy(store: Store) -> Closed:
    """Removes the work branches of scopes that were closed elsewhere, or while they were checked out."""
    return _remove_work_branches(store, Closed([], [], {}))


def _remove_work_branches(store: Store, result: Closed) -> Closed:
    git = store.git
    bindings = Bindings(store)
    for branch, tip in git.branch_tips(f"refs/heads/{names.WORK}").items():
        binding = bindings.of(branch)
        scope = closed_scope_of(store, branch)
        if scope is None or (binding and binding.scope != scope.name):
            continue
        try:
            refuse_checked_out(git, f"refs/heads/{branch}")
        except ForgeError as error:
            result.kept[branch] = error.message.removeprefix(f"{branch} ")
            continue
        if is_spent(bindings, scope, tip, landing.trunks_of(bindings)):
            git.text("update-ref", "-d", f"refs/heads/{branch}", tip)
            git.call("config", "--remove-section", f"branch.{branch}")
            result.removed.append(branch)
        elif scope.name in result.scopes:
            result.kept[branch] = "has commits that the trunk lacks"
    return result


def closed_scope_of(store: Store, work_branch: str) -> Snapshot | None:
    name = work_branch.removeprefix(names.WORK)
    scope = store.find(name) if store.archive.fingerprint(name) else None
    return scope if scope and scope.closed and scope.run else None


def is_spent(bindings: Bindings, scope: Snapshot, tip: str, trunks: Sequence[str]) -> bool:
    """Whether these trunks have all that a work branch holds."""
    landed = landing.commits_of(scope, trunks, Work(bindings, scope, tip))
    return landing.holds_all_of(bindings.git, trunks, landed, tip)
