"""A scope's work: its commits at some tip, and what they change all told."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitforge.errors import Refusal
from gitforge.git import EMPTY_TREE, Change, Entry
from gitforge.languages import file_kinds
from gitforge.model.bounds import Bounds
from gitforge.model.names import WORK
from gitforge.store import history
from gitforge.store.binding import Bindings
from gitforge.store.history import Commit
from gitforge.store.snapshot import Snapshot

BoundsOf = Callable[[str], Bounds]


class Stray(NamedTuple):
    commit: Commit
    path: str
    rule: str


class Touched(NamedTuple):
    path: str
    added: int
    deleted: int
    objection: str | None


def objection(commit: Commit, path: str, bounds_of: BoundsOf) -> str | None:
    """A commit with several scopes may change what any of them admits."""
    rules = [bounds_of(scope).objection(path) for scope in commit.scopes]
    return rules[0] if rules and all(rules) else None


class _Run(NamedTuple):
    """Consecutive changes that the scope made to one path."""

    origin: Entry | None
    current: Entry | None
    commits: list[Commit]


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
        self.bindings, self.git, self.scope = bindings, bindings.git, scope
        self.tip, self.branch, self._claimed = tip, branch, claimed
        self._base = since or scope.header.base
        self.tree = self.git.tree_of(tip)
        self._scopes: dict[str, Snapshot | None] = {scope.name: scope}

    @cached_property
    def _history(self) -> list[Commit]:
        """Every commit since the base, oldest first."""
        listed = history.commits(self.git, self.tip, "--not", *filter(None, [self._base]))
        listed = [c._replace(scopes=(self.scope.name,)) if c.oid in self._claimed else c for c in listed]
        return self.bindings.attribute(listed)[::-1]

    @cached_property
    def commits(self) -> list[Commit]:
        """The scope's own commits, oldest first."""
        return [commit for commit in self._history if self.scope.name in commit.scopes]

    @cached_property
    def _since(self) -> dict[str, Commit]:
        """The scope's commits and all that descend from them."""
        found: dict[str, Commit] = {}
        for commit in self._history:
            if self.scope.name in commit.scopes or not found.keys().isdisjoint(commit.parents):
                found[commit.oid] = commit
        return found

    @cached_property
    def before(self) -> str:
        """The newest state that the tip builds on and that holds none of the work."""
        since = self._since
        parents = [p for commit in reversed(since.values()) for p in commit.parents if p not in since]
        return next(iter(self.git.independent(parents[:100])), EMPTY_TREE if since else self.tip)

    @cached_property
    def _changes_by_commit(self) -> dict[str, list[Change]]:
        return history.changes(self.git, self.commits)

    @cached_property
    def changes(self) -> list[Change]:
        """From `before` to the tip, in the paths that the scope's commits touch."""
        touched = {change.path for listed in self._changes_by_commit.values() for change in listed}
        return [c for c in history.difference(self.git, self.before, self.tip) if c.path in touched] if touched else []

    @cached_property
    def lines(self) -> dict[str, tuple[int, int]]:
        """Lines added and deleted, by path."""
        if not self.changes:
            return {}
        fields = self.git.fields("diff-tree", "-r", "-z", "--numstat", "--no-renames", self.before, self.tip)
        rows = (field.split("\t", 2) for field in fields)
        counted = {path: (int(new.strip("-") or 0), int(old.strip("-") or 0)) for new, old, path in rows}
        return {change.path: counted.get(change.path, (0, 0)) for change in self.changes}

    @property
    def tests(self) -> list[str]:
        """The test files that the work adds or changes."""
        return [change.path for change in self.changes if change.new and file_kinds.is_runnable_test(change.path)]

    def _ever_strayed(self, bounds_of: BoundsOf) -> list[Stray]:
        return [
            Stray(commit, change.path, rule)
            for commit in self.commits
            for change in self._changes_by_commit[commit.oid]
            if (rule := objection(commit, change.path, bounds_of))
        ]

    def strays(self, bounds_of: BoundsOf | None = None) -> list[Stray]:
        """Changes outside the bounds, but for those that were wholly undone."""
        found = self._ever_strayed(bounds_of or self._bounds_of)
        standing = set(self._standing({stray.path for stray in found})) if found else set()
        return [stray for stray in found if (stray.commit.oid, stray.path) in standing]

    def exposures(self, sent: Sequence[str], bounds_of: BoundsOf | None = None) -> list[Stray]:
        """Unsent strays that add a file, touch a denied path or hold a secret. Undoing one leaves it in the history.

        `sent` are revisions that reach the commits which have left this machine already.
        """
        bounds_of = bounds_of or self._bounds_of
        strays = self._ever_strayed(bounds_of)
        if not strays:
            return []
        from gitforge.store import leaks

        unsent = set(self.git.lines("rev-list", "--ignore-missing", self.tip, "--not", *sent, "--"))
        first_content: dict[str, Entry | None] = {}
        changes: dict[tuple[str, str], Change] = {}
        for commit in self.commits:
            for change in self._changes_by_commit[commit.oid]:
                first_content.setdefault(change.path, change.old)
                changes[commit.oid, change.path] = change
        exposed = []
        for stray in strays:
            change = changes[stray.commit.oid, stray.path]
            original = first_content[stray.path]
            if stray.commit.oid not in unsent or change.new in (original, self._upstream_content(stray.path)):
                continue
            is_denied = any(bounds_of(scope).denied_by(stray.path) for scope in stray.commit.scopes)
            if is_denied or not original or leaks.holds_new_secret(self.git, change, self.before):
                exposed.append(stray)
        return exposed

    def _upstream_content(self, path: str) -> Entry | None:
        return None if self.before == EMPTY_TREE else self.git.file_at(self.before, path)

    def _bounds_of(self, name: str) -> Bounds:
        if name not in self._scopes:
            self._scopes[name] = self.bindings.store.find(name)
        scope = self._scopes[name]
        return scope.seal().bounds if scope and scope.run else Bounds(())

    def _standing(self, paths: set[str]) -> Iterator[tuple[str, str]]:
        """The commits whose changes to these paths still show at the tip."""
        others = [commit for commit in self._since.values() if commit.oid not in self._changes_by_commit]
        changed = history.changes(self.git, others) | self._changes_by_commit
        runs: dict[str, list[_Run]] = {path: [] for path in paths}
        for commit in self._since.values():
            own = commit.oid in self._changes_by_commit
            for change in changed[commit.oid]:
                if change.path in paths:
                    _follow(runs[change.path], change, commit if own else None)
        # After a merge of upstream, undoing a stray means matching upstream and not the old content.
        differing = {change.path for change in self.changes}
        differing.update(change.path for commit in others for change in changed[commit.oid])
        for path in paths & differing:
            yield from ((commit.oid, path) for run in runs[path] for commit in run.commits)

    def touched(self) -> list[Touched]:
        rules = {stray.path: stray.rule for stray in self.strays()}
        return [Touched(path, *self.lines.get(path, (0, 0)), rules.get(path)) for path in {**self.lines, **rules}]

    def metrics(self) -> dict[str, int]:
        added, deleted = (sum(counts[side] for counts in self.lines.values()) for side in (0, 1))
        return {
            "commits": len(self.commits),
            "files_changed": len(self.changes),
            "lines_added": added,
            "lines_deleted": deleted,
            "lines_changed": added + deleted,
            "tests_changed": len(self.tests),
            "strays": len({stray.path for stray in self.strays()}),
        }


def _follow(runs: list[_Run], change: Change, own: Commit | None) -> None:
    """Extends the run that a change continues, or ends it if the change restores its origin."""
    run = next((run for run in reversed(runs) if run.current == change.old), None)
    if run and (own or change.new == run.origin):
        runs.remove(run)
    if own and not (run and change.new == run.origin):
        runs.append(_Run(run.origin if run else change.old, change.new, [*(run.commits if run else []), own]))


def _places(bindings: Bindings, name: str, bound: dict[str, tuple[str, str]]) -> Iterator[tuple[str | None, str]]:
    """Where a scope's work may be, as (branch, tip), the likeliest first."""
    git = bindings.git
    head = git.commit("HEAD")
    if head and git.head_branch() is None:
        yield None, head
    if name in bound:
        yield bound[name]
    if head:
        yield None, head
    for remote in git.remotes:
        if tip := git.commit(f"refs/remotes/{remote}/{WORK}{name}"):
            yield None, tip


def bound_branches(bindings: Bindings, inherited: bool = True) -> dict[str, tuple[str, str]]:
    """Each scope's work branch and its tip: the current branch if it is one, else `work/<scope>`."""
    current = bindings.git.head_branch()
    tips = bindings.branches()
    if inherited and (own := bindings.of(current)) and (head := bindings.git.commit("HEAD")):
        tips[own] = head
    ranked = sorted(tips.items(), key=lambda pair: (pair[0].branch == current, pair[0].branch == WORK + pair[0].scope))
    return {binding.scope: (binding.branch, tip) for binding, tip in ranked}


def find_work(
    bindings: Bindings, scope: Snapshot, rev: str | None = None, bound: dict[str, tuple[str, str]] | None = None
) -> Work | None:
    """The scope's work at `rev`, or wherever it is found first. None if it has no branch and no commits."""
    if rev:
        return Work(bindings, scope, bindings.git.require_commit(rev))
    for branch, tip in _places(bindings, scope.name, bound_branches(bindings) if bound is None else bound):
        work = Work(bindings, scope, tip, branch)
        if branch or work.commits:
            return work
    return None


def require_work(bindings: Bindings, scope: Snapshot, rev: str | None = None) -> Work:
    work = find_work(bindings, scope, rev)
    if work is None or not work.commits:
        hint = "Commit the change first." if work and work.branch else f"Begin: git forge start {scope.name}"
        raise Refusal(f"{scope.name} has no committed work", hint)
    return work
