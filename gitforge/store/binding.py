"""Which branch works on which scope, and so whose work an unstamped commit is."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import to_text
from gitforge.model.names import TRUNKS, WORK
from gitforge.store import history
from gitforge.store.history import Commit
from gitforge.store.lineage import Lineage
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import some


class Binding(NamedTuple):
    branch: str
    scope: str
    point: str = ""  # the branch's tip when it was bound
    source: str = ""  # the ref that it started from
    since: int = 0
    inherited: bool = False  # from the work branch that this one was cut from


class Bindings:
    """Kept in `branch.<name>.forge*`, which git carries along when a branch is renamed."""

    def __init__(self, store: Store) -> None:
        self.store, self.git = store, store.git
        self._lineage = Lineage(self.git)

    def of(self, branch: str | None) -> Binding | None:
        """The branch's own binding, else the one that it inherits."""
        if branch is None:
            return None
        return self._own(branch) or self._inherited(branch)

    def _own(self, branch: str) -> Binding | None:
        scope, point, source, since = (
            self.git.setting(f"branch.{branch}.forge{key}") for key in ("scope", "point", "source", "since")
        )
        if scope:
            return Binding(branch, scope, point, source, int(since) if since.isdecimal() else 0)
        name = branch.removeprefix(WORK)
        if name != branch and (self.git.commit(self.store.ref(name)) or self.store.tracking_tips(name)):
            return Binding(branch, name)
        return None

    def _inherited(self, branch: str) -> Binding | None:
        if branch in TRUNKS or f"refs/heads/{branch}" in self.trunks or self.store.name_in(f"refs/heads/{branch}"):
            return None
        cut = self._lineage.cut(branch)
        start = cut.commit if cut else self.git.commit(f"refs/heads/{branch}")
        if start is None:
            return None
        ancestors = self._ancestors(branch)
        named = next(filter(None, map(self._own, ancestors)), None)
        if named is None and not set(ancestors).isdisjoint(TRUNKS):
            return None
        binding = self._passed_on(named or self._by_shared_work(start), branch, start)
        return None if binding is None or self._has_left(branch, start) else binding

    def _has_left(self, branch: str, start: str) -> bool:
        """Whether a reset or a rebase has taken away the work that the branch was cut with, commits and changes."""
        ref = f"refs/heads/{branch}"
        if not self.trunks or self.git.is_ancestor(start, ref):
            return False
        then, now = (self.git.maybe("merge-base", tip, *self.trunks) for tip in (start, ref))
        if then is None or now is None:
            return False
        cut_with = {change.path for change in history.difference(self.git, then, start)}
        changes = history.difference(self.git, now, ref)
        if branch == self.git.head_branch():
            changes += history.staged(self.git, now)
        return bool(cut_with) and cut_with.isdisjoint(change.path for change in changes)

    def _ancestors(self, branch: str) -> list[str]:
        """The branch that this one was cut from, the one that that was cut from, and so on."""
        line = [branch]
        while (cut := self._lineage.cut(line[-1])) and cut.parent and cut.parent not in line:
            remote, _, rest = cut.parent.partition("/")
            if remote in self.git.remotes:
                return [*line[1:], rest]
            line.append(cut.parent)
            if cut.parent in TRUNKS:
                break
        return line[1:]

    def _by_shared_work(self, start: str) -> Binding | None:
        """Where no name tells: the work branch whose unmerged commits `start` is built on."""
        stamped = history.commits(self.git, "--first-parent", *history.STAMPED, start, "--not", *self.trunks, most=50)
        for commit in stamped:
            for scope in commit.scopes:
                tips = {binding: tip for binding, tip in self.branches().items() if binding.scope == scope}
                for remote in self.git.remotes:
                    tips.setdefault(Binding(WORK + scope, scope), f"refs/remotes/{remote}/{WORK}{scope}")
                for binding, tip in tips.items():
                    if self.git.is_ancestor(commit.oid, tip):
                        return binding
        return None

    def _passed_on(self, parent: Binding | None, branch: str, start: str) -> Binding | None:
        """A scope is inherited until it is closed, or its work up to `start` is merged."""
        scope = parent and self.store.find(parent.scope)
        if not (parent and scope) or scope.closed:
            return None
        (newest,) = history.commits(self.git, start, most=1)
        # A squash or a rebase gives the work other ids, but keeps its stamp.
        on_trunk = (
            history.commits(self.git, f"--max-age={newest.authored}", *history.STAMPED, *self.trunks)
            if self.trunks
            else []
        )
        if any(parent.scope in commit.scopes for commit in on_trunk):
            return None
        return parent._replace(branch=branch, inherited=True)

    def bind(self, branch: str, scope: str, point: str, source: str) -> None:
        # The scope comes last, so that an interrupted binding is no binding.
        values = {"Point": point, "Source": source, "Since": str(int(time.time())), "Scope": scope}
        for key, value in values.items():
            self.git.configure(f"branch.{branch}.forge{key}", value)

    def current(self) -> Binding | None:
        return self.of(self.git.head_branch())

    def scope(self, given: str | None) -> Snapshot:
        """The scope that a command is about: the one given, else the current branch's. It is never guessed."""
        if found := self._given_or_current(given):
            return found
        raise _not_bound(self._open_scopes())

    def scope_to_read(self, given: str | None) -> Snapshot:
        """For a command that only shows something, the one open scope will do too."""
        if found := self._given_or_current(given):
            return found
        open_scopes = self._open_scopes()
        if len(open_scopes) != 1:
            raise _not_bound(open_scopes)
        return open_scopes[0]

    def _given_or_current(self, given: str | None) -> Snapshot | None:
        if given:
            return self.store.resolve(given)
        branch = self.git.head_branch()
        binding = self.of(branch)
        name = binding.scope if binding else self.store.name_in(f"refs/heads/{branch}")
        return self.store.require(name) if name else None

    def _open_scopes(self) -> list[Snapshot]:
        scopes = (self.store.newest(name, tips) for name, tips in self.store.tips().items())
        return [scope for scope in scopes if scope and not scope.closed]

    def _tips(self, *filters: str) -> dict[str, str]:
        lines = self.git.lines("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", *filters)
        return dict(line.split(" ") for line in lines)

    def branches(self) -> dict[Binding, str]:
        """The local branches with a binding of their own, and their tips."""
        named = [key[7:-11] for key in self.git.config if key.startswith("branch.") and key.endswith(".forgescope")]
        folders = {f"refs/heads/{name.partition('/')[0]}" for name in (WORK, *named)}
        return {binding: tip for branch, tip in self._tips(*folders).items() if (binding := self._own(branch))}

    def _holding(self, commits: list[str]) -> dict[Binding, str]:
        """Every binding that may have one of these commits, and its tip. A detached HEAD inherits as a branch does."""
        filters = [f"--contains={oid}" for oid in commits] if len(commits) < 100 else []
        # The scopes' own branches hold no work, and there may be thousands.
        names = self.git.lines("rev-parse", "--symbolic", f"--exclude={self.store.branch('*')}", "--branches")
        folders = {f"refs/heads/{name.partition('/')[0]}" for name in names}
        tips = self._tips(*filters, *folders) if folders else {}
        self._lineage.load(branch for branch in tips if branch not in TRUNKS and not self._own(branch))
        bound = {binding: tip for branch, tip in tips.items() if (binding := self.of(branch))}
        head = self.git.commit("HEAD")
        if head is None or self.git.head_branch() or head in tips.values():
            return bound
        if detached := self._passed_on(self._by_shared_work(head), "HEAD", head):
            bound[detached] = head
        return bound

    def upstream(self, branch: str) -> str | None:
        remote, merge = (self.git.setting(f"branch.{branch}.{key}") for key in ("remote", "merge"))
        if not remote or not merge:
            return None
        return merge if remote == "." else f"refs/remotes/{remote}/{merge.removeprefix('refs/heads/')}"

    @cached_property
    def trunks(self) -> list[str]:
        """The refs of the branches that work is merged into, remote-tracking ones first."""
        names = {*TRUNKS, self.git.setting("init.defaultbranch", "main")}
        heads = [f"refs/remotes/{remote}/HEAD" for remote in self.git.remotes]
        refs = [f"{head[:-4]}{name}" for head in heads for name in names] + [f"refs/heads/{n}" for n in names]
        lines = self.git.lines("for-each-ref", "--format=%(refname) %(symref)", *heads, *refs)
        found = [words[-1] for words in map(str.split, lines) if words[0] in (*heads, *refs)]
        # The HEAD of a remote that is someone's checkout may rest on any branch.
        plain = (ref for ref in found if f"/{WORK}" not in ref and f"/{self.store.prefix}/" not in ref)
        return sorted(set(plain), key=lambda ref: (ref.startswith("refs/heads/"), ref))

    def earlier(self, binding: Binding) -> list[str]:
        """Revisions that reach the commits which are not this branch's work."""
        found = [binding.point, binding.source, *self.trunks]
        if binding.source:
            found.append(self.upstream(binding.source.removeprefix("refs/heads/")) or "")
        if not binding.point and (scope := self.store.find(binding.scope)):
            found.append(scope.header.base)
        return [revision for revision in found if revision and revision != f"refs/heads/{binding.branch}"]

    def attribute(self, listed: Sequence[Commit]) -> list[Commit]:
        """Gives each unstamped commit the scopes of the bound branches whose work it is."""
        loose = {commit.oid: commit for commit in listed if not commit.scopes}
        if not loose:
            return list(listed)
        roots = [oid for oid, commit in loose.items() if loose.keys().isdisjoint(commit.parents)]
        claims: dict[str, list[str]] = {}
        for binding, tip in self._holding(roots).items():
            for oid in self.git.lines("rev-list", "--ignore-missing", tip, "--not", *self.earlier(binding), "--"):
                if oid in loose and self._made_here(loose[oid], binding):
                    claims.setdefault(oid, []).append(binding.scope)
        return [c._replace(scopes=tuple(dict.fromkeys(claims[c.oid]))) if c.oid in claims else c for c in listed]

    @cached_property
    def _me(self) -> str | None:
        done = self.git.call("var", "GIT_COMMITTER_IDENT")
        return None if done.returncode else to_text(done.stdout).partition("<")[2].partition(">")[0].lower()

    def _made_here(self, commit: Commit, binding: Binding) -> bool:
        if self._me not in (None, commit.committer.lower()) or commit.authored < binding.since:
            return False
        if commit.authored > binding.since or not binding.point:
            return True
        # Authored in the very second of the binding: it is earlier history only if it is a rebased copy.
        before = history.commits(self.git, f"--max-age={binding.since}", binding.point)
        return not any((old.authored, old.message) == (commit.authored, commit.message) for old in before)


def _not_bound(open_scopes: list[Snapshot]) -> ForgeError:
    if not open_scopes:
        return ForgeError("this branch is not bound to a scope", 'Open one: git forge "<prompt>"')
    names = some(scope.name for scope in open_scopes)
    return ForgeError("this branch is not bound to a scope", f"Name the scope that you mean. Open now: {names}")
