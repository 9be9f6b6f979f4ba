"""A scope's work: its commits at some tip, and what they change all told."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitforge.errors import IN_A_SANDBOX, Refusal
from gitforge.git import EMPTY_TREE, Change, Entry
from gitforge.model.bounds import Bounds, IsNew
from gitforge.model.names import ADOPTED
from gitforge.store import history
from gitforge.store.binding import Bindings
from gitforge.store.history import Commit, LineCount
from gitforge.store.snapshot import Snapshot

if TYPE_CHECKING:
    from gitforge.store.work_places import Places

BoundsOf = Callable[[str], Bounds]
"""Gives the bounds of the scope with this name."""

_MOST_PARENTS = 100


class Stray(NamedTuple):
    """A commit's change to a path outside the bounds."""

    commit: Commit
    path: str
    rule: str


class Touched(NamedTuple):
    path: str
    added: int
    deleted: int
    objection: str | None


def _objection(commit: Commit, change: Change, bounds_of: BoundsOf, is_new: IsNew | None) -> str | None:
    """A commit with several scopes may change what any of them admits."""

    def is_added(_path: str) -> bool:
        return change.old is None

    rules = [bounds_of(scope).objection(change.path, is_new or is_added) for scope in commit.scopes]
    return rules[0] if rules and all(rules) else None


def find_strays(
    commits: Iterable[Commit], changes: Mapping[str, list[Change]], bounds_of: BoundsOf, is_new: IsNew | None = None
) -> list[Stray]:
    """Every change of these commits outside their scopes' bounds, undone or not. `changes` are by commit id.

    Without `is_new`, a file is new only in the commit that adds it.
    """
    strays = []
    for commit in commits:
        for change in changes[commit.oid]:
            if rule := _objection(commit, change, bounds_of, is_new):
                strays.append(Stray(commit, change.path, rule))
    return strays


def newness(bindings: Bindings, scope: Snapshot, tip: str | None) -> IsNew:
    """For a change on top of the work at `tip`, which is None before a first commit."""
    return Work(bindings, scope, tip).is_new if tip else lambda _path: True


class Work:
    def __init__(
        self,
        bindings: Bindings,
        scope: Snapshot,
        tip: str,
        branch: str | None = None,
        claimed: Collection[str] = (),
        since: str | None = None,
    ) -> None:
        """`claimed` commits count as the scope's whatever their messages say. `since` stands in for the base."""
        self.bindings = bindings
        self.git = bindings.git
        self.scope = scope
        self.tip = tip
        self.branch = branch
        self._claimed = claimed
        self._base = since or scope.header.base
        self.tree = self.git.tree_of(tip)
        self._scopes: dict[str, Snapshot | None] = {scope.name: scope}

    @cached_property
    def _history(self) -> list[Commit]:
        """Every commit since the base, oldest first."""
        newest_first = []
        adopts = set(self.scope.seal().adopts) if self.scope.entry(ADOPTED) and self.scope.run else ()
        for commit in history.commits_after(self.git, self._base, self.tip):
            if commit.oid in self._claimed or (adopts and not commit.scopes and commit.key in adopts):
                commit = commit._replace(scopes=(self.scope.name,))
            newest_first.append(commit)
        return self.bindings.attribute(newest_first)[::-1]

    @cached_property
    def commits(self) -> list[Commit]:
        """The scope's own commits, oldest first."""
        return [commit for commit in self._history if self.scope.name in commit.scopes]

    @cached_property
    def _with_descendants(self) -> dict[str, Commit]:
        """The scope's commits and all that descend from them, oldest first."""
        commits: dict[str, Commit] = {}
        for commit in self._history:
            if self.scope.name in commit.scopes or not commits.keys().isdisjoint(commit.parents):
                commits[commit.oid] = commit
        return commits

    @cached_property
    def before(self) -> str:
        """The newest state that the tip builds on and that holds none of the work."""
        if not self.commits:
            return self.tip
        outside: list[str] = []
        for commit in reversed(self._with_descendants.values()):
            outside += [parent for parent in commit.parents if parent not in self._with_descendants]
        newest = self.git.independent(outside[:_MOST_PARENTS])
        return newest[0] if newest else EMPTY_TREE

    @cached_property
    def _changes_by_commit(self) -> dict[str, list[Change]]:
        return history.changes(self.git, self.commits)

    @cached_property
    def changes(self) -> list[Change]:
        """From `before` to the tip, in the paths that the scope's commits touch."""
        paths = history.paths_in(self._changes_by_commit)
        if not paths:
            return []
        return [change for change in history.difference(self.git, self.before, self.tip) if change.path in paths]

    @cached_property
    def lines(self) -> dict[str, LineCount]:
        """For each of `changes`, by path."""
        if not self.changes:
            return {}
        counts = history.line_counts(self.git, self.before, self.tip)
        return {change.path: counts.get(change.path, LineCount()) for change in self.changes}

    @cached_property
    def tests(self) -> list[str]:
        """The test files that the work adds or changes."""
        from gitforge.languages import file_kinds

        return [change.path for change in self.changes if change.new and file_kinds.is_runnable_test(change.path)]

    def strays(self, bounds_of: BoundsOf | None = None) -> list[Stray]:
        """Changes outside the bounds, but for those that were wholly undone."""
        if bounds_of is None:
            return list(self._strays)
        return self._not_undone(find_strays(self.commits, self._changes_by_commit, bounds_of, self.is_new))

    @cached_property
    def _strays(self) -> list[Stray]:
        return self.strays(self._bounds_of)

    def _not_undone(self, strays: list[Stray]) -> list[Stray]:
        if not strays:
            return []
        from gitforge.store import undoing

        commits = self._with_descendants.values()
        others = [commit for commit in commits if commit.oid not in self._changes_by_commit]
        changes_by_others = history.changes(self.git, others)
        # After a merge of upstream, undoing a stray means matching upstream and not the old content.
        differing = {change.path for change in self.changes} | history.paths_in(changes_by_others)
        paths = differing.intersection(stray.path for stray in strays)
        standing = undoing.standing(paths, commits, self._changes_by_commit, changes_by_others)
        return [stray for stray in strays if stray.commit.oid in standing.get(stray.path, ())]

    def exposures(self, sent: Sequence[str], bounds_of: BoundsOf | None = None) -> list[Stray]:
        """Unsent strays that add a file, touch a denied path or hold a secret. Undoing one leaves it in the history.

        `sent` are revisions that reach the commits which have left this machine already.
        """
        bounds_of = bounds_of or self._bounds_of
        strays = find_strays(self.commits, self._changes_by_commit, bounds_of, self.is_new)
        if not strays:
            return []
        unsent = set(self.git.lines("rev-list", "--ignore-missing", self.tip, "--not", *sent, "--"))
        return [stray for stray in strays if stray.commit.oid in unsent and self._exposes(stray, bounds_of)]

    def _exposes(self, stray: Stray, bounds_of: BoundsOf) -> bool:
        from gitforge.store import leaks

        changes = self._changes_by_path[stray.path]
        change = changes[stray.commit.oid]
        original = next(iter(changes.values())).old
        if change.new in (original, self._upstream_content(stray.path)):
            return False
        is_denied = any(bounds_of(scope).denied_by(stray.path) for scope in stray.commit.scopes)
        return is_denied or original is None or leaks.holds_new_secret(self.git, change, self.before)

    @cached_property
    def _changes_by_path(self) -> dict[str, dict[str, Change]]:
        """For each path, the scope's changes to it by commit id, oldest first."""
        by_path: dict[str, dict[str, Change]] = {}
        for commit in self.commits:
            for change in self._changes_by_commit[commit.oid]:
                by_path.setdefault(change.path, {})[commit.oid] = change
        return by_path

    def is_new(self, path: str) -> bool:
        return self._upstream_content(path) is None

    def _upstream_content(self, path: str) -> Entry | None:
        return None if self.before == EMPTY_TREE else self.git.file_at(self.before, path)

    def _bounds_of(self, name: str) -> Bounds:
        """A scope that is missing or unsealed admits nothing."""
        if name not in self._scopes:
            self._scopes[name] = self.bindings.store.find(name)
        scope = self._scopes[name]
        return scope.seal().bounds if scope and scope.run else Bounds(())

    def touched(self) -> list[Touched]:
        """The changed paths, and then those of strays that others have since changed back."""
        rules = {stray.path: stray.rule for stray in self._strays}
        touched = []
        for path in dict.fromkeys([*self.lines, *rules]):
            count = self.lines.get(path, LineCount())
            touched.append(Touched(path, count.added, count.deleted, rules.get(path)))
        return touched

    def metrics(self) -> dict[str, int]:
        return dict(self._metrics)

    @cached_property
    def _metrics(self) -> dict[str, int]:
        added = sum(count.added for count in self.lines.values())
        deleted = sum(count.deleted for count in self.lines.values())
        return {
            "commits": len(self.commits),
            "files_changed": len(self.changes),
            "lines_added": added,
            "lines_deleted": deleted,
            "lines_changed": added + deleted,
            "tests_changed": len(self.tests),
            "strays": len({stray.path for stray in self._strays}),
        }


def find_work(
    bindings: Bindings, scope: Snapshot, rev: str | None = None, places: "Places | None" = None
) -> Work | None:
    """The scope's work at `rev`, or wherever it is found first. None if it has no branch and no commits."""
    from gitforge.store.work_places import Places  # the push gate is told where the work is

    if rev:
        return Work(bindings, scope, bindings.git.require_commit(rev))
    places = places or Places(bindings)
    for place in places.of(scope.name):
        work = Work(bindings, scope, place.tip, place.branch)
        if work.branch or work.commits:
            return work
    return None


def require_work(bindings: Bindings, scope: Snapshot, rev: str | None = None) -> Work:
    work = find_work(bindings, scope, rev)
    if work is None or not work.commits:
        hint = "Commit the change first." if work and work.branch else f"Begin: git forge start {scope.name}"
        raise Refusal(f"{scope.name} has no committed work", hint if bindings.git.is_writable else IN_A_SANDBOX)
    return work
