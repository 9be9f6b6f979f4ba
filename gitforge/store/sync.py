"""Exchanges scopes with a remote by plain fetches and pushes. Nothing is ever forced."""

import re
import subprocess
from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git, to_text
from gitforge.model import scope_names
from gitforge.store import leaks, merging
from gitforge.store.binding import Bindings
from gitforge.store.branch import Branch, refuse_checked_out, swap
from gitforge.store.merging import Side
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import find_work

ATTEMPTS = 20

_RACE = re.compile(
    "fetch first|non-fast-forward|cannot lock ref|failed to update ref|only moves forward|incorrect old value"
    "|already exists"
)


class Synced(NamedTuple):
    remote: str
    received: list[str]
    sent: list[str]
    renamed: dict[str, str]
    problems: dict[str, str]
    drafts: list[str]  # never sealed and never sent, so they stay here until they are named


def choose_remote(git: Git, given: str | None, branch: str | None = None) -> str:
    """As `git push` would choose."""
    keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    wanted = [given] if given else [*map(git.setting, keys), "origin", *git.remotes[: len(git.remotes) == 1]]
    if found := next((name for name in wanted if name in git.remotes), None):
        return found
    known = f"Name one of {', '.join(git.remotes)}." if git.remotes else "Add one: git remote add origin URL"
    raise ForgeError(f"no remote is named {given!r}" if given else "there is no remote to use", known)


def fetch(store: Store, remote: str) -> None:
    """A scope that the remote has lost becomes a local one, and so is sent back."""
    refspec = f"+{store.ref('*')}:{store.tracking_ref(remote, '*')}"
    keep = [store.tracking_ref(remote, "")]
    before = store.git.lines("for-each-ref", "--format=%(objectname) %(refname)", *keep)
    store.git.text(
        "fetch", "-q", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", remote, refspec
    )
    after = set(store.git.lines("for-each-ref", "--format=%(refname)", *keep))
    for tip, ref in map(str.split, before):
        if ref not in after and store.git.commit(local := store.ref(ref.rpartition("/")[2])) is None:
            swap(store.git, local, tip, None)


def lost_a_race(done: "subprocess.CompletedProcess[bytes]") -> bool:
    return _RACE.search(to_text(done.stdout + done.stderr)) is not None


def push_error(remote: str, done: "subprocess.CompletedProcess[bytes]") -> ForgeError:
    said = to_text(done.stderr).strip()
    kind = Refusal if ("refused" in said and "git forge" in said) or "declined" in to_text(done.stdout) else ForgeError
    return kind(f"the push to {remote} failed:\n{said}", "Nothing is lost here. Mend the cause, and run this again.")


def reconcile(store: Store, name: str, remote: str, keep: Side | None = None) -> Snapshot:
    """Makes the local branch hold all that the remote-tracking one has."""
    git, ref = store.git, store.ref(name)
    for _ in range(ATTEMPTS):
        local, fetched = git.commit(ref), git.commit(store.tracking_ref(remote, name))
        if fetched is None or (local and git.is_ancestor(fetched, local)):
            return Snapshot(git, name, local) if local else store.require(name)
        theirs = Snapshot(git, name, fetched)
        theirs.verify()
        if local is None or git.is_ancestor(local, fetched):
            refuse_checked_out(git, ref)
            merged = theirs
        else:
            merged = merging.merge(Branch(store, name), Snapshot(git, name, local), theirs, remote, keep)
        if local and (dropped := set(Snapshot(git, name, local).runs) - set(merged.verify())):
            raise Refusal(
                f"{remote} has dropped {dropped.pop()} from {name}", "Restore it there from the branch's history."
            )
        if swap(git, ref, merged.tip, local):
            return merged
    raise ForgeError(f"other commands keep writing {name}", "Let them end, then run this again.")


def _make_way(store: Store, ours: Snapshot, remote: str) -> str:
    """Two clones gave one name to different prompts: the one not yet pushed takes its suffix."""
    git, name = store.git, scope_names.distinct(ours.name, ours.header.prompt)
    refuse_checked_out(git, store.ref(ours.name))
    bindings = Bindings(store)
    work = find_work(bindings, ours) if ours.run else None
    bound = [binding.branch for binding in bindings.branches() if binding.scope == ours.name]
    git.text("branch", "-m", store.branch(ours.name), store.branch(name))
    for branch in bound:
        git.configure(f"branch.{branch}.forgeScope", name)
        if branch == f"work/{ours.name}":
            git.text("branch", "-m", branch, f"work/{name}")
    if work and work.branch and work.commits:
        restamp = f"git -c trailer.ifExists=replace commit -q --amend --no-edit --trailer Forge-Scope:{name}"
        raise Refusal(
            f"{remote} has another scope of this name, so yours is now {name}, but its commits carry the old name",
            f"On its work branch, run: git rebase --rebase-merges {work.before[:12]} --exec '{restamp}'",
        )
    return name


def sync(
    store: Store, remote: str | None = None, only: str | None = None, keep: Side | None = None, push: bool = True
) -> Synced:
    """One scope's trouble does not hold up the others."""
    git = store.git
    result = Synced(choose_remote(git, remote, git.head_branch()), [], [], {}, {}, [])
    known = {tip for tips in store.tips().values() for tip in tips}
    for _ in range(ATTEMPTS):
        fetch(store, result.remote)
        outgoing = _gather(store, result, known, only, keep)
        if not (push and outgoing):
            return result
        done = git.call(
            "push", "--porcelain", "--", result.remote, *(f"{tip}:{store.ref(n)}" for n, tip in outgoing.items())
        )
        result.sent.extend(
            n for n in outgoing if re.search(rf"(?m)^[ *=]\t\w+:{re.escape(store.ref(n))}\t", to_text(done.stdout))
        )
        if done.returncode == 0:
            return result
        if not lost_a_race(done):
            break
    raise push_error(result.remote, done)


def _gather(store: Store, result: Synced, known: set[str], only: str | None, keep: Side | None) -> dict[str, str]:
    """Merges what was fetched, and returns the tips that the remote lacks."""
    git, outgoing = store.git, {}
    for name in [store.resolve_name(only)] if only else store.tips():
        local, fetched = git.commit(store.ref(name)), git.commit(store.tracking_ref(result.remote, name))
        if fetched and fetched not in known and name not in result.received:
            result.received.append(name)
        if local is None or local == fetched or name in result.problems or not store.is_scope(name, local):
            continue
        try:
            ours = Snapshot(git, name, local)
            if (
                fetched
                and not git.maybe("merge-base", local, fetched)
                and Snapshot(git, name, fetched).header.prompt != ours.header.prompt
            ):
                name, fetched = _make_way(store, ours, result.remote), None
                result.renamed[ours.name] = name
            scope = reconcile(store, name, result.remote, keep)
            scope.verify()
            if fetched is None and not scope.runs and not only:
                if not scope.closed and name not in result.drafts:
                    result.drafts.append(name)
            elif scope.tip != fetched:
                leaks.refuse_in_scope(git, store.branch(name), scope.tip, fetched)
                outgoing[name] = scope.tip
        except ForgeError as error:
            result.problems[name] = str(error)
    return outgoing
