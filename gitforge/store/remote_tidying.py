"""Deletes a remote's branches of closed scopes: each only if its archive or its trunk has all of it."""

from gitforge.model import names
from gitforge.store import archive_rules, closing, landing, pushing, remotes
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

_HEADS = "refs/heads/"


def tidy(store: Store, remote: str, only: str | None) -> tuple[list[str], dict[str, str]]:
    """Returns the branches that are gone, and why each other could not be deleted."""
    spent = _archived(store, remote, only) | _merged(store, remote, only)
    if not spent:
        return [], {}
    pushed = pushing.push(store.git, remote, dict.fromkeys(spent, ""), leases=spent)
    gone = [ref.removeprefix(_HEADS) for ref in spent if pushed.accepted(ref)]
    # One that has moved or gone meanwhile is for the next sync.
    refused = [ref for ref in spent if not pushed.accepted(ref) and not pushed.is_behind(ref)]
    return gone, {ref.removeprefix(_HEADS): str(pushed.error()) for ref in refused[:1]}


def _tracked(store: Store, remote: str, folder: str, only: str | None) -> dict[str, str]:
    """The remote's branches in a folder that are named after an archived scope, and their tips."""
    start = f"refs/remotes/{remote}/{folder}"
    tips = {ref.removeprefix(start): tip for ref, tip in store.git.refs(start).items()}
    known = store.shared_archive
    return {name: tip for name, tip in tips.items() if only in (None, name) and known.fingerprint(name)}


def _archived(store: Store, remote: str, only: str | None) -> dict[str, str]:
    theirs = store.tracking_tip(remote, names.ARCHIVE)
    tips = _tracked(store, remote, store.branch(""), only)
    scopes = (Snapshot(store.git, name, tip) for name, tip in tips.items() if store.is_scope(name, tip))
    return {store.ref(scope.name): scope.tip for scope in scopes if archive_rules.holds(theirs, scope)}


def _merged(store: Store, remote: str, only: str | None) -> dict[str, str]:
    git = store.git
    bindings = Bindings(store)
    trunks = landing.trunks_of(bindings, remote)
    spent = {}
    for name, tip in _tracked(store, remote, names.WORK, only).items():
        scope = closing.closed_scope_of(store, name)
        if scope and closing.is_spent(bindings, scope, tip, trunks):
            spent[f"{_HEADS}{names.WORK}{name}"] = tip
    present = set(remotes.heads(git, remote, f"{_HEADS}{names.WORK}*")) if spent else set()
    for ref in spent.keys() - present:  # the host has deleted it on merging
        git.text("update-ref", "-d", f"refs/remotes/{remote}/{ref.removeprefix(_HEADS)}")
    return {ref: tip for ref, tip in spent.items() if ref in present}
