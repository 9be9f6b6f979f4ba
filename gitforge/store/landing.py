"""Whether a scope's work has reached the trunk, by a merge, a rebase or a squash."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitforge.git import Git, lines_in, to_text
from gitforge.model.names import WORK
from gitforge.store import history, remotes
from gitforge.store.binding import Bindings
from gitforge.store.evidence import FILES, PATCH, Evidence, Record
from gitforge.store.history import Commit
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work

# With no context, a patch is the same wherever the trunk has moved its lines.
_PATCH = ("diff-tree", "-p", "-U0", "--no-renames", "--full-index", "--no-ext-diff")
_MOST_PATHS = 200  # for a command line


class _Change(NamedTuple):
    """The whole work, as a squash would bring it."""

    tree: str
    paths: Sequence[str]
    patch: str


def trunks_of(bindings: Bindings, remote: str | None = None) -> list[str]:
    """The project's own: no fork's and no backup's. With `remote`, only that one's."""
    names = [remote] if remote else remotes.sources(bindings.git)
    folders = [f"refs/remotes/{name}/" for name in names] + ([] if remote else ["refs/heads/"])
    return [ref for ref in bindings.trunks if ref.startswith(tuple(folders))]


def _other_than_its_own(trunks: Sequence[str], work: Work | None) -> list[str]:
    """Work that is done on a local trunk is merged once it is pushed."""
    return [ref for ref in trunks if work is None or ref != f"refs/heads/{work.branch}"]


def marks_of(work: Work) -> Record:
    """What a report keeps, so that a squash is known once the work's own commits are gone."""
    change = _change_of(work)
    return {PATCH: change.patch, FILES: {each.path: each.new.oid if each.new else None for each in work.changes}}


def _change_of(work: Work) -> _Change:
    paths = [change.path for change in work.changes]
    patch = work.git.call("--literal-pathspecs", *_PATCH, work.before, work.tip, "--", *_some_of(paths)).stdout
    return _Change(work.tree, paths, "".join(_patch_ids(work.git, patch).values()))


def _some_of(paths: Sequence[str]) -> list[str]:
    return sorted(paths)[:_MOST_PATHS]


def _patch_ids(git: Git, patches: bytes) -> dict[str, str]:
    """By commit."""
    pairs = (line.split() for line in git.lines("patch-id", "--verbatim", stdin=patches))
    return {commit: patch_id for patch_id, commit in pairs}


def commits_of(scope: Snapshot, trunks: Sequence[str], work: Work | None) -> list[Commit]:
    """Those of the trunk that brought the work, oldest first: known by their stamps, or by what they change."""
    git = scope.git
    trunks = _other_than_its_own(trunks, work)
    since = history.commits(git, *trunks, "--not", *filter(None, [scope.header.base]))[::-1] if trunks else []
    if not since:
        return []
    keys = {
        *scope.seal().adopts,
        *(commit.key for commit in (work.commits if work else ()) if not history.scopes_named(commit.message)),
    }
    named = [commit for commit in since if scope.name in commit.scopes or (keys and commit.key in keys)]
    if named:
        return named
    for change in _changes(scope, work):
        if squash := _squash(git, since, change):
            return [squash]
    return []


def _changes(scope: Snapshot, work: Work | None) -> list[_Change]:
    """As it was proven, and as it is."""
    evidence = Evidence(scope)
    changes = []
    if tree := evidence.last_proven:
        report = evidence.report(tree)
        files = report.get(FILES)
        changes.append(_Change(tree, list(files) if isinstance(files, dict) else [], str(report.get(PATCH))))
    if work and work.changes and work.tree != tree:
        changes.append(_change_of(work))
    return changes


def _squash(git: Git, since: Sequence[Commit], change: _Change) -> Commit | None:
    by_oid = {commit.oid: commit for commit in since}
    if same := next((commit for commit in since if commit.tree == change.tree), None):
        return same
    if not change.paths:
        return None
    command = ("--literal-pathspecs", *_PATCH, "--stdin", "--", *_some_of(change.paths))
    patches = git.call(*command, stdin=lines_in(by_oid)).stdout
    alike = (oid for oid, patch_id in _patch_ids(git, patches).items() if patch_id == change.patch)
    return next((by_oid[oid] for oid in alike if oid in by_oid), None)


def holds_all_of(git: Git, trunks: Sequence[str], landed: Collection[Commit], tip: str) -> bool:
    """Whether a branch has nothing that the trunk lacks: it is in its history, or merging it again changed nothing."""
    if trunks and not git.lines("rev-list", "-1", tip, "--not", *trunks, "--"):
        return True
    for commit in git.independent(each.oid for each in landed):
        merged = git.call("merge-tree", "--write-tree", "--no-messages", commit, tip)
        if merged.returncode == 0 and to_text(merged.stdout).strip() == git.tree_of(commit):
            return True
    return False


def merged_by(bindings: Bindings, scope: Snapshot, work: Work | None) -> list[Commit]:
    """The commits that brought the work. None while its branch has more to bring."""
    git = bindings.git
    trunks = _other_than_its_own(trunks_of(bindings), work)
    landed = commits_of(scope, trunks, work)
    if not landed:
        return []
    tips = {work.tip} if work and work.branch else set()
    tips |= {tip for remote in git.remotes if (tip := git.commit(f"refs/remotes/{remote}/{WORK}{scope.name}"))}
    is_whole = all(holds_all_of(git, trunks, landed, tip) or _was_edited_on_the_way(scope, landed, tip) for tip in tips)
    return landed if is_whole else []


def _was_edited_on_the_way(scope: Snapshot, landed: Sequence[Commit], tip: str) -> bool:
    """A maintainer may resolve a conflict or take a suggestion, after the work's last commit was published."""
    git = scope.git
    is_published = git.tree_of(tip) == Evidence(scope).last_published
    return is_published and time_of(git, landed[-1].oid) > time_of(git, tip)


def time_of(git: Git, commit: str) -> int:
    return int(git.text("rev-list", "-1", "--no-commit-header", "--format=%ct", commit))
