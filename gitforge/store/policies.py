"""Reads the policy from the trunk, so that work cannot loosen its own rules."""

from collections.abc import Sequence

from gitforge.git import EMPTY_TREE, Git
from gitforge.model import policy
from gitforge.model.names import TRUNKS
from gitforge.model.policy import NO_POLICY, Policy
from gitforge.store import remotes
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.trunks import Trunks
from gitforge.store.work import Work


def at(git: Git, revision: str) -> Policy:
    stored = git.read(f"{revision}:{policy.FILE}")
    return policy.parse(stored.data) if stored and stored.kind == "blob" else NO_POLICY


def home(git: Git, trunks: Sequence[str]) -> str | None:
    """The commit whose policy counts: that of the first trunk to have one.

    Its newest copy counts, so a new line needs no push and no rebase.
    """
    if not any(git.read(f"{ref}:{policy.FILE}") for ref in trunks):
        return None
    for name in _by_rank(git, trunks):
        local_first = [git.commit(ref) for ref in reversed(trunks) if _branch(git, ref) == name]
        (newest, *_) = git.independent(tip for tip in local_first if tip)
        if git.file_at(newest, policy.FILE):
            return newest
    return None


def _of_trunk(git: Git, trunks: Sequence[str], otherwise: str) -> Policy:
    commit = home(git, trunks) if trunks else otherwise
    return at(git, commit) if commit else NO_POLICY


def _branch(git: Git, ref: str) -> str | None:
    """None for the copy of a teammate's or a backup's."""
    folders = ["refs/heads/", *(f"refs/remotes/{remote}/" for remote in remotes.sources(git))]
    return next((ref.removeprefix(folder) for folder in folders if ref.startswith(folder)), None)


def _by_rank(git: Git, trunks: Sequence[str]) -> list[str]:
    """The default branch first, or anyone who can push a branch named `develop` could bring a policy of their own."""
    names = {name for ref in trunks if (name := _branch(git, ref))}
    recorded = [git.maybe("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD") for remote in remotes.sources(git)]
    ranked = [*(_branch(git, ref) for ref in recorded if ref), *TRUNKS, *sorted(names)]
    return [name for name in dict.fromkeys(ranked) if name and name in names]


def for_work(work: Work) -> Policy:
    first = work.commits[0].oid if work.commits else None
    return _of_trunk(work.git, _without(work.git, work.bindings.trunks, first), work.before)


def for_range(git: Git, trunks: Sequence[str], base: str, tip: str) -> Policy:
    span = tip if base == EMPTY_TREE else f"{base}..{tip}"
    first = git.lines("rev-list", span, "--")[-1] if base != tip else None
    return _of_trunk(git, _without(git, trunks, first), base)


def _without(git: Git, trunks: Sequence[str], first_commit: str | None) -> Sequence[str]:
    """A trunk that holds the work already is on the work's side."""
    if not first_commit or not trunks:
        return trunks
    holding = git.refs(f"--contains={first_commit}", *trunks)
    return [ref for ref in trunks if ref not in holding]


def for_scope(store: Store, scope: Snapshot | None) -> Policy:
    base = scope.header.base if scope and store.git.commit(scope.header.base) else EMPTY_TREE
    return _of_trunk(store.git, Trunks(store).refs, base)
