"""Takes the strays that undoing cannot mend out of a work branch's unpushed commits."""

from collections.abc import Collection
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import EMPTY_TREE, Entry, Git, rebasing, to_bytes
from gitforge.objects import Content, Objects
from gitforge.store import history, remotes
from gitforge.store.branch import FINISH_THE_REBASE, commit_tree, refuse_rebasing, swap
from gitforge.store.history import Commit
from gitforge.store.work import Work


class Dropped(NamedTuple):
    paths: list[str]
    old_tips: dict[str, str]  # by branch


class _Rewriter:
    """Copies commits, parents first, without their changes in `strays`: pairs of a commit and a path."""

    def __init__(self, git: Git, strays: Collection[tuple[str, str]]) -> None:
        self._git = git
        self._objects = Objects(git)
        self._strays = strays
        self._paths = {path for _, path in strays}
        self.copies: dict[str, str | None] = {}  # None for a first commit that held nothing else

    def _copy_of(self, oid: str) -> str | None:
        return self.copies.get(oid, oid)

    def _file(self, commit: str | None, path: str) -> Entry | None:
        return self._git.file_at(commit, path) if commit else None

    def _wanted(self, commit: Commit, path: str) -> Entry | None:
        """What the copy of a commit should have at a path."""
        content = self._file(commit.oid, path)
        for parent in commit.parents:
            if self._file(parent, path) == content:
                return self._file(self._copy_of(parent), path)
        if (commit.oid, path) not in self._strays:
            return content
        return self._file(self._copy_of(commit.parents[0]), path) if commit.parents else None

    def _changes_nothing(self, tree: str, parents: list[str]) -> bool:
        if len(parents) > 1:
            return False
        tree_before = self._git.tree_of(parents[0]) if parents else EMPTY_TREE
        return tree == tree_before

    def _copied_parents(self, commit: Commit) -> list[str]:
        copies = [self._copy_of(parent) for parent in commit.parents]
        return [copy for copy in dict.fromkeys(copies) if copy]

    def copy(self, commit: Commit) -> None:
        changes: dict[str, Content] = {}
        for path in self._paths:
            wanted = self._wanted(commit, path)
            if wanted != self._file(commit.oid, path):
                changes[path] = wanted
        parents = self._copied_parents(commit)
        if not changes and parents == list(commit.parents):
            return
        tree = self._objects.tree(commit.tree, changes)
        was_empty = self._changes_nothing(commit.tree, list(commit.parents))
        if self._changes_nothing(tree, parents) and not was_empty:
            self.copies[commit.oid] = parents[0] if parents else None
        else:
            self.copies[commit.oid] = commit_tree(self._as_author(commit), tree, parents, f"{commit.message}\n")

    def _as_author(self, commit: Commit) -> Git:
        asked = ("rev-list", "-1", "--no-commit-header", "--encoding=UTF-8", "--date=raw", "--format=%an%n%ae%n@%ad")
        name, email, date = self._git.text(*asked, commit.oid).split("\n")
        author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
        return Git(self._git.cwd, self._git.env | author)


def _renamed_from(git: Git, commit: str, path: str) -> list[str]:
    """Dropping only the new name would turn a rename into a deletion."""
    fields = git.fields("diff-tree", "-r", "-z", "-M", "--no-commit-id", "--diff-filter=R", "--name-status", commit)
    # Each rename is three fields: its score, the old name and the new name.
    renames = zip(fields[1::3], fields[2::3], strict=True)
    return [old for old, new in renames if new == path]


def drop(work: Work, remote: str | None = None) -> Dropped:
    """Rewrites every local branch that has such a stray which `remote` lacks. No work tree's files change."""
    git = work.git
    sent = remotes.sent_to(work.bindings.store, remote or remotes.default(git, work.branch))
    if rebasing(git.layout.git_dir):
        raise ForgeError("a rebase is under way", FINISH_THE_REBASE)
    strays = {(stray.commit.oid, stray.path) for stray in work.exposures(sent)}
    if not strays:
        return Dropped([], {})
    for oid, path in list(strays):
        strays.update((oid, old_name) for old_name in _renamed_from(git, oid, path))
    holding = {f"--contains={oid}" for oid, _ in strays}
    old_tips = git.branch_tips(*holding, "refs/heads/")
    if not old_tips:
        raise ForgeError("no local branch has these commits", "Put them on one: git switch -c NAME")
    rewriter = _Rewriter(git, strays)
    for commit in reversed(history.commits(git, *old_tips.values(), "--not", work.before, *sent)):
        rewriter.copy(commit)
    for branch, old_tip in old_tips.items():
        _move(git, branch, old_tip, rewriter.copies[old_tip])
    return Dropped(sorted({path for _, path in strays}), old_tips)


def _move(git: Git, branch: str, old_tip: str, new_tip: str | None) -> None:
    ref = f"refs/heads/{branch}"
    refuse_rebasing(git, ref)
    if new_tip is None:
        raise ForgeError(f"{branch} holds nothing but strays", "Commit some of the work, then run this again.")
    if not swap(git, ref, new_tip, old_tip):
        raise ForgeError(f"{branch} moved meanwhile", "Run the command again.")
    _unstage(git, ref, [change.path for change in history.difference(git, old_tip, new_tip)])


def _unstage(git: Git, ref: str, paths: list[str]) -> None:
    """Or the next commit would bring them back."""
    listed = to_bytes("\0".join(paths))
    for folder, checked_out in git.worktrees().items():
        if checked_out == ref and paths:
            reset = ("--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul")
            git.at(folder).text(*reset, stdin=listed)
