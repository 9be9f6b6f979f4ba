"""Reads the policy from the trunk, so that work cannot loosen its own rules."""

from collections.abc import Sequence

from gitforge.git import EMPTY_TREE, Git
from gitforge.model import policy
from gitforge.model.policy import NO_POLICY, Policy
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.trunks import Trunks
from gitforge.store.work import Work


def at(git: Git, revision: str) -> Policy:
    stored = git.read(f"{revision}:{policy.FILE}")
    return policy.parse(stored.data) if stored and stored.kind == "blob" else NO_POLICY


def of_trunk(git: Git, trunks: Sequence[str], otherwise: str) -> Policy:
    """That of the newest trunk, so a line that mends the environment counts at once, with no push and no rebase."""
    local_first = [git.commit(ref) for ref in reversed(trunks)]
    newest = git.independent(tip for tip in local_first if tip)
    if len(newest) > 1 and otherwise != EMPTY_TREE:
        newest = [tip for tip in newest if git.is_ancestor(otherwise, tip)] or newest
    return at(git, newest[0] if newest else otherwise)


def for_work(work: Work) -> Policy:
    """A trunk that holds the work already is on the work's side."""
    trunks = work.bindings.trunks
    if work.commits and trunks:
        holding = work.git.refs(f"--contains={work.commits[0].oid}", *trunks)
        trunks = [ref for ref in trunks if ref not in holding]
    return of_trunk(work.git, trunks, work.before)


def for_scope(store: Store, scope: Snapshot | None) -> Policy:
    base = scope.header.base if scope and store.git.commit(scope.header.base) else EMPTY_TREE
    return of_trunk(store.git, Trunks(store).refs, base)
