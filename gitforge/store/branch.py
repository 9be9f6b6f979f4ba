"""Appends commits to a scope's branch: one compare-and-swap for each write."""

import glob
import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import ForgeError
from gitforge.git import Git, rebasing, to_bytes, to_text
from gitforge.model import seal
from gitforge.objects import Content, Objects
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line

ATTEMPTS = 200
LOCKED_ATTEMPTS = 5


class Draft(NamedTuple):
    """A commit to be."""

    subject: str
    files: Mapping[str, Content]
    trailers: Mapping[str, str] = {}
    sign: bool = False
    merges: str | None = None  # a second parent


def message(subject: str, trailers: Mapping[str, str]) -> str:
    lines = "".join(f"{key}: {one_line(secrets.redact(value))}\n" for key, value in trailers.items())
    return one_line(secrets.redact(subject), 72) + (f"\n\n{lines}" if lines else "\n")


def _without_secrets(files: Mapping[str, Content]) -> dict[str, Content]:
    """A seal's files must stay as they were hashed; the Scope Gate refuses those that hold a secret."""
    cleaned = dict(files)
    for path, content in files.items():
        is_sealed = path.startswith("runs/") and path.split("/", 2)[-1] in seal.FILES
        if isinstance(content, str) and not is_sealed:
            cleaned[path] = secrets.redact(content)
    return cleaned


def commit_tree(git: Git, tree: str, parents: Sequence[str], text: str, sign: bool = False) -> str:
    signing = ["-S"] if sign or git.flag("commit.gpgsign") else []
    after = [word for parent in parents for word in ("-p", parent)]
    return git.text("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *signing, *after, tree, stdin=to_bytes(text))


def refuse_checked_out(git: Git, ref: str) -> None:
    """Moving such a branch succeeds, and the work tree's next commit would undo the write."""
    name = ref.removeprefix("refs/heads/")
    for folder, checked_out in git.worktrees().items():
        if checked_out == ref:
            raise ForgeError(f"{name} is checked out in {folder}", "Switch that work tree away: git switch -")
    refuse_rebasing(git, ref)


def refuse_rebasing(git: Git, ref: str) -> None:
    name, common = ref.removeprefix("refs/heads/"), git.layout.common_dir
    for git_dir in (common, *glob.glob(os.path.join(glob.escape(common), "worktrees", "*"))):
        if rebasing(git_dir) == ref:
            raise ForgeError(f"{name} is being rebased", "End that first: git rebase --continue, or --abort")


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
    if ".lock" in cause and "exists" in cause:
        raise ForgeError(cause, "If no git command is running, delete that lock file and run this again.")
    raise ForgeError(cause, "Check free space and permissions, then run the command again.")


class Branch:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.git, self.name = store, store.git, name
        self.ref = store.ref(name)
        self.objects = Objects(self.git)
        for role in ("AUTHOR", "COMMITTER"):
            self.git.identity(role)
        refuse_checked_out(self.git, self.ref)

    def create(self, *drafts: Draft) -> bool:
        """Gives the scope a root commit of its own. False if another writer opened it first."""
        folders = self.ref.split("/")
        for blocker in ("/".join(folders[:end]) for end in range(3, len(folders))):
            if self.git.commit(blocker):
                short = blocker.removeprefix("refs/heads/")
                raise ForgeError(
                    f"the branch {short!r} keeps git from creating {short}/{self.name}",
                    f"Rename it (git branch -m {short} {short}-old), or: git config forge.prefix scopes/",
                )
        return swap(self.git, self.ref, self.commit(None, drafts), None)

    def update(self, change: Callable[[Snapshot], Sequence[Draft]]) -> Snapshot:
        """Commits what `change` drafts on the newest tip, asking it again if another writer comes first."""
        for attempt in range(ATTEMPTS):
            old = self.git.commit(self.ref)
            scope = self.store.load(self.name, local=old)
            tip = self.commit(scope.tip, change(scope))
            if tip == scope.tip:
                return scope
            if attempt:
                refuse_checked_out(self.git, self.ref)
            if swap(self.git, self.ref, tip, old):
                return Snapshot(self.git, self.name, tip)
        raise ForgeError(f"other commands keep writing {self.name}", "Let them end, then run this again.")

    def commit(self, tip: str | None, drafts: Sequence[Draft]) -> str:
        """Builds the commits on `tip`, and moves no ref."""
        tree = self.git.tree_of(tip) if tip else None
        for draft in drafts:
            tree = self.objects.tree(tree, _without_secrets(draft.files))
            parents = [parent for parent in (tip, draft.merges) if parent]
            tip = commit_tree(self.git, tree, parents, message(draft.subject, draft.trailers), draft.sign)
        return tip or ""
