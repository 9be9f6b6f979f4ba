"""Appends commits to a scope's branch: one compare-and-swap for each write."""

import glob
import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import CHECK_THE_DISK, ForgeError
from gitforge.git import Git, rebasing, to_bytes, to_text
from gitforge.model import seal
from gitforge.objects import Content, Objects
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line

ATTEMPTS = 200
LOCKED_ATTEMPTS = 5
FINISH_THE_REBASE = "End that first: git rebase --continue, or --abort"


class Draft(NamedTuple):
    """A commit to be."""

    subject: str
    files: Mapping[str, Content]
    trailers: Mapping[str, str] = {}
    sign: bool = False
    merges: str | None = None  # a second parent


def message(subject: str, trailers: Mapping[str, str]) -> str:
    lines = [one_line(secrets.redact(subject), 72)]
    if trailers:
        lines.append("")
    for key, value in trailers.items():
        lines.append(f"{key}: {one_line(secrets.redact(value))}")
    return "\n".join(lines) + "\n"


def _without_secrets(files: Mapping[str, Content]) -> dict[str, Content]:
    """A seal's files must stay as they were hashed; the Scope Gate refuses those that hold a secret."""
    cleaned = dict(files)
    for path, content in files.items():
        is_sealed = seal.name_in_run(path) in seal.FILES
        if isinstance(content, str) and not is_sealed:
            cleaned[path] = secrets.redact(content)
    return cleaned


def commit_tree(git: Git, tree: str, parents: Sequence[str], text: str, sign: bool = False) -> str:
    options = []
    if sign or git.flag("commit.gpgsign"):
        options.append("-S")
    for parent in parents:
        options += ["-p", parent]
    return git.text("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *options, tree, stdin=to_bytes(text))


def refuse_checked_out(git: Git, ref: str) -> None:
    """Moving such a branch succeeds, and the work tree's next commit would undo the write."""
    name = ref.removeprefix("refs/heads/")
    for folder, checked_out in git.worktrees().items():
        if checked_out == ref:
            raise ForgeError(f"{name} is checked out in {folder}", "Switch that work tree away: git switch -")
    refuse_rebasing(git, ref)


def refuse_rebasing(git: Git, ref: str) -> None:
    name = ref.removeprefix("refs/heads/")
    common_dir = git.layout.common_dir
    linked_dirs = glob.glob(os.path.join(glob.escape(common_dir), "worktrees", "*"))
    for git_dir in (common_dir, *linked_dirs):
        if rebasing(git_dir) == ref:
            raise ForgeError(f"{name} is being rebased", FINISH_THE_REBASE)


def swap(git: Git, ref: str, new: str, old: str | None) -> bool:
    """Moves `ref` if it still is `old`. False when another writer came first."""
    for _ in range(LOCKED_ATTEMPTS):
        done = git.call("update-ref", "-m", "git forge", ref, new, old or "")
        if done.returncode == 0:
            return True
        if git.commit(ref) != old:
            return False
        time.sleep(0.05)
    cause = to_text(done.stderr).strip().split("\n")[0].removeprefix("fatal: ")
    if _is_locked(git, ref):
        raise ForgeError(cause, "If no git command is running, delete that lock file and run this again.")
    raise ForgeError(cause, CHECK_THE_DISK)


def _is_locked(git: Git, ref: str) -> bool:
    """Whether a lock file is in the way of moving `ref`. Moving the current branch locks HEAD too."""
    locks = [os.path.join(git.layout.common_dir, f"{ref}.lock")]
    if ref == f"refs/heads/{git.head_branch()}":
        locks.append(os.path.join(git.layout.git_dir, "HEAD.lock"))
    return any(os.path.lexists(lock) for lock in locks)


def kept_busy(scope: str) -> ForgeError:
    return ForgeError(f"other commands keep writing {scope}", "Let them end, then run this again.")


class Branch:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.git = store.git
        self.name = name
        self.ref = store.ref(name)
        self.objects = Objects(self.git)
        # What would keep a commit from being made is refused before any work is done.
        self.git.identity("AUTHOR")
        self.git.identity("COMMITTER")
        refuse_checked_out(self.git, self.ref)

    def create(self, *drafts: Draft) -> bool:
        """Gives the scope a root commit of its own. False if another writer opened it first."""
        self._refuse_branch_in_the_way()
        return swap(self.git, self.ref, self.commit(None, drafts), None)

    def _refuse_branch_in_the_way(self) -> None:
        """Git cannot have both `forge` and `forge/NAME`."""
        folders = self.store.prefix.split("/")
        for depth in range(1, len(folders) + 1):
            blocker = "/".join(folders[:depth])
            if self.git.commit(f"refs/heads/{blocker}"):
                raise ForgeError(
                    f"the branch {blocker!r} keeps git from creating {blocker}/{self.name}",
                    f"Rename it (git branch -m {blocker} {blocker}-old), or: git config forge.prefix scopes/",
                )

    def update(self, change: Callable[[Snapshot], Sequence[Draft]]) -> Snapshot:
        """Commits what `change` drafts on the newest tip, asking it again if another writer comes first."""
        for attempt in range(ATTEMPTS):
            old = self.git.commit(self.ref)
            scope = self.store.load(self.name, local=old)
            tip = self.commit(scope.tip, change(scope))
            if tip == scope.tip:
                return scope
            if attempt > 0:
                refuse_checked_out(self.git, self.ref)
            if swap(self.git, self.ref, tip, old):
                return Snapshot(self.git, self.name, tip)
        raise kept_busy(self.name)

    def commit(self, tip: str | None, drafts: Sequence[Draft]) -> str:
        """Builds the commits on `tip`, and moves no ref."""
        tree = self.git.tree_of(tip) if tip else None
        for draft in drafts:
            tree = self.objects.tree(tree, _without_secrets(draft.files))
            parents = [parent for parent in (tip, draft.merges) if parent]
            tip = commit_tree(self.git, tree, parents, message(draft.subject, draft.trailers), draft.sign)
        return tip or ""
