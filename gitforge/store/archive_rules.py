"""What may happen to the archive, and when a scope's own branch may go. Nothing that was in it is ever lost."""

from gitforge.errors import Refusal
from gitforge.git import EMPTY_TREE, Change, Git
from gitforge.store import archive, history
from gitforge.store.archive import Archive, Summary
from gitforge.store.snapshot import Snapshot, preload

_RESTORE = "Restore it from the archive's history."


def changed_records(git: Git, old: str | None, new: str) -> list[Change]:
    changes = history.difference(git, old or EMPTY_TREE, new)
    return [change for change in changes if change.path.startswith(f"{archive.SCOPES}/")]


def summary_in(git: Git, change: Change, is_old: bool = False) -> Summary | None:
    entry = change.old if is_old else change.new
    blob = git.read(entry.oid) if entry else None
    summary = archive.parse(blob.data) if blob else None
    return summary if summary and archive.path_of_scope(summary.scope) == change.path else None


def require_whole(git: Git, old: str | None, new: str) -> list[Snapshot]:
    """Each scope that `new` adds or changes is in its history, with all that it had. Returns those."""
    changes = changed_records(git, old, new)
    git.preload(change.new.oid for change in changes if change.new)
    added = set(git.lines("rev-list", new, "--not", *filter(None, [old]), "--"))
    scopes = []
    for change in changes:
        summary = summary_in(git, change)
        if summary is None or not (summary.tip in added or git.is_ancestor(summary.tip, new)):
            raise Refusal(f"the archive would lose or damage {change.path}", _RESTORE)
        scope = Snapshot(git, summary.scope, summary.tip)
        if earlier := summary_in(git, change, is_old=True):
            has_its_runs = set(scope.runs).issuperset(Snapshot(git, earlier.scope, earlier.tip).runs)
            if not (has_its_runs and git.is_ancestor(earlier.tip, scope.tip)):
                raise Refusal(f"the archive would go back on {scope.name}", _RESTORE)
        scopes.append(scope)
    preload(git, scopes)
    for scope in scopes:
        scope.verify()
    return scopes


def holds(archive_tip: str | None, scope: Snapshot) -> bool:
    """Whether that commit of the archive has this tip of a scope, under its name or under the one for a namesake."""
    from gitforge.model import scope_names  # slow to load

    git = scope.git
    if archive_tip is None:
        return False
    for name in (scope.name, scope_names.distinct(scope.name, scope.header.prompt)):
        summary = Archive(git, [archive_tip]).find(name)
        if summary and git.is_ancestor(scope.tip, summary.tip):
            return git.is_ancestor(summary.tip, archive_tip)
    return False
