"""Which branch works on which scope, and so whose work an unstamped commit is."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import to_text
from gitforge.store import history
from gitforge.store.history import Commit
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

WORK = "work/"
TRUNKS = ("main", "master", "trunk", "develop")


class Binding(NamedTuple):
    branch: str
    scope: str
    point: str = ""  # the branch's tip when it was bound
    source: str = ""  # the ref that it started from
    since: int = 0


class Bindings:
    """Kept in `branch.<name>.forge*`, which git carries along when a branch is renamed."""

    def __init__(self, store: Store) -> None:
        self.store, self.git = store, store.git

    def of(self, branch: str | None) -> Binding | None:
        if branch is None:
            return None
        scope, point, source, since = (
            self.git.setting(f"branch.{branch}.forge{key}") for key in ("scope", "point", "source", "since")
        )
        if scope:
            return Binding(branch, scope, point, source, int(since) if since.isdecimal() else 0)
        name = branch.removeprefix(WORK)
        if name != branch and (self.git.commit(self.store.ref(name)) or self.store.tracking_tips(name)):
            return Binding(branch, name)
        return None

    def bind(self, branch: str, scope: str, point: str, source: str) -> None:
        # The scope comes last, so that an interrupted binding is no binding.
        values = {"Point": point, "Source": source, "Since": str(int(time.time())), "Scope": scope}
        for key, value in values.items():
            self.git.configure(f"branch.{branch}.forge{key}", value)

    def current(self) -> Binding | None:
        return self.of(self.git.head_branch())

    def scope(self, given: str | None) -> Snapshot:
        """The scope that a command is about: the one given, else the current branch's."""
        if given:
            return self.store.resolve(given)
        branch = self.git.head_branch()
        binding = self.of(branch)
        if name := binding.scope if binding else self.store.name_in(f"refs/heads/{branch}"):
            return self.store.require(name)
        known = self.store.tips().items()
        found = [s for name, tips in known if (s := self.store.newest(name, tips)) and not s.closed]
        if len(found) != 1:
            hint = "Name one; git forge list shows them." if found else 'Open one: git forge "<prompt>"'
            raise ForgeError("this branch is not bound to a scope", hint)
        return found[0]

    def branches(self, *filters: str) -> dict[Binding, str]:
        """The bound local branches, with their tips."""
        named = [key[7:-11] for key in self.git.config if key.startswith("branch.") and key.endswith(".forgescope")]
        folders = {f"refs/heads/{name.partition('/')[0]}" for name in (WORK, *named)}
        lines = self.git.lines("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", *filters, *folders)
        listed = (line.split(" ") for line in lines)
        return {binding: tip for tip, branch in listed if (binding := self.of(branch))}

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
        narrowed = [f"--contains={oid}" for oid in roots] if len(roots) < 100 else []
        for binding, tip in self.branches(*narrowed).items():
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
