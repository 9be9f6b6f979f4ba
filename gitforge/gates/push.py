"""The push gate: one implementation for `pre-push`, `pre-receive` and `check`. It never runs a plan's commands."""

import os
import re
import shlex
from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import EMPTY_TREE
from gitforge.model.bounds import Bounds, escape, matches
from gitforge.model.names import TRUNKS, WORK
from gitforge.store import history, signers
from gitforge.store.binding import Bindings
from gitforge.store.evidence import Evidence
from gitforge.store.history import Commit
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Stray, Work, objection
from gitforge.text import harmless, one_line, path_on_one_line

MOST_SHOWN = 30
_MISSING_SCOPE = (
    "Push or fetch the scope: git forge sync\nIf the commit is another repository's, add that as a remote and fetch it."
)


class Update(NamedTuple):
    """One ref of a push. None is a ref that does not exist, before or after."""

    ref: str
    old: str | None
    new: str | None


class Remote(NamedTuple):
    name: str  # the URL again, where a push names none
    url: str


class Demand(Enum):
    """What a ref asks of its new commits. Each asks all that the one before does."""

    BOUNDS = "those with a scope stay inside it"
    PROOF = "their scopes are proven"
    SCOPE = "every one has a scope"


class Objection(NamedTuple):
    rule: str
    hint: str
    scope: str = ""
    commit: str = ""
    subject: str = ""
    path: str = ""

    def __str__(self) -> str:
        parts = []
        if self.commit:
            parts.append(f"{self.commit[:8]} {one_line(self.subject, 50)}")
        if self.path:
            parts.append(path_on_one_line(self.path))
        return ": ".join([*parts, self.rule])


def widening_hint(scope: str, path: str) -> str:
    pattern = "".join(character if character.isprintable() else "?" for character in escape(path))
    return (
        "Widening a scope is a person's decision. An agent must ask them to run:\n"
        f"  git forge amend {scope} --allow {shlex.quote(pattern)} --why '...'"
    )


def stray_objection(scope: str, path: str, rule: str, commit: Commit | None = None, exposed: bool = False) -> Objection:
    if exposed:
        remedy = (
            "Even if undone, it would be pushed in the history. Take it out of there (your files stay):\n"
            f"  git forge drop {scope}"
        )
    else:
        remedy = "Undo the stray change: git revert, or git commit --amend."
    oid, subject = (commit.oid, commit.subject) if commit else ("", "")
    hint = f"{remedy}\n{widening_hint(scope, path)}"
    return Objection(f"outside the bounds of {scope} ({rule})", hint, scope, oid, subject, path)


def describe(objections: Sequence[Objection]) -> str:
    """Each commit, path and rule, and then the ways out."""
    lines = [f"  {found}" for found in objections[:MOST_SHOWN]]
    lines += [f"  and {len(objections) - MOST_SHOWN} more"] * (len(objections) > MOST_SHOWN)
    hints = {(found.scope, found.hint.partition("\n")[0]): found.hint for found in reversed(objections)}
    return harmless("\n".join([*lines, *filter(None, reversed(hints.values()))]))


class PushGate:
    """Collects the objections to one push."""

    def __init__(self, store: Store, updates: Sequence[Update] = ()) -> None:
        self.store, self.git, self.bindings = store, store.git, Bindings(store)
        self.updates = updates
        self.objections: list[Objection] = []
        self.scopes: dict[str, Snapshot | None] = {}  # of the commits judged; None where it has no usable seal
        self.judged = 0
        self._sent = store.sent
        self._pushed = {name: u.new for u in updates if u.new and (name := store.name_in(u.ref))}

    def push(self, remote: Remote | None) -> list[Objection]:
        """Judges the updates as the client that sends them to `remote`; with None, as the server."""
        if remote is None:
            self._sent = [f"--exclude={self.store.branch('*')}", "--branches", "--tags"]
        for update in self.updates:
            try:
                self._update(update, remote)
            except ForgeError as error:
                self.objections.append(Objection(f"{update.ref}: {error.message}", error.hint))
        return list(dict.fromkeys(self.objections))

    def _update(self, update: Update, remote: Remote | None) -> None:
        old, new = (oid and self.git.commit(oid) for oid in (update.old, update.new))
        name = self.store.name_in(update.ref)
        if name and (any(tip and self.store.is_scope(name, tip) for tip in (old, new)) or (update.old and not old)):
            self._scope_branch(name, update)
            if remote and new:
                from gitforge.store import leaks

                leaks.refuse_in_scope(self.git, self.store.branch(name), new, old)
        elif new:
            before = [old] if old else []
            if self._is_protected(update.ref) and (update.old or not self._is_empty(remote)):
                protected = self._protected_refs("refs/heads/" if remote is None else "refs/remotes/")
                self.judge(new, [*before, *protected], Demand.SCOPE)
            elif self._needs_proof(update.ref, new, before, remote):
                self.judge(new, [*before, *self._default_branches(update.ref, remote)], Demand.PROOF)
            else:
                self.judge(new, [*before, *self._sent])

    def _needs_proof(self, ref: str, tip: str, before: list[str], remote: Remote | None) -> bool:
        """Whether this is the remote's default branch. The remote is asked only if the answer is open and matters."""
        branch = ref.removeprefix("refs/heads/")
        turned_off = "forge.requireproof" in self.git.config and not self.git.flag("forge.requireproof")
        if branch == ref or branch.startswith(WORK) or turned_off:
            return False
        if remote is None:
            default = self.git.head_branch() if self.git.commit("HEAD") else None
            return branch == default if default else branch in TRUNKS
        recorded = self.git.maybe("symbolic-ref", "-q", f"refs/remotes/{remote.name}/HEAD")
        if recorded == f"refs/remotes/{remote.name}/{branch}":
            return True
        # The record is made when cloning, and outlives a change of the default.
        if recorded and branch not in TRUNKS:
            return False
        new = history.commits(self.git, tip, "--not", *before, *self._default_branches(ref, remote))
        if not any(commit.scopes for commit in self.bindings.attribute(new)):
            return False
        answer = self.git.maybe("ls-remote", "--symref", "--", remote.url, "HEAD") or ""
        told = re.search(r"(?m)^ref: (\S+)\tHEAD$", answer)
        return told[1] == ref if told else branch in TRUNKS

    def _default_branches(self, ref: str, remote: Remote | None) -> list[str]:
        """Only these count as known, or a push to a side branch first would get round the proof."""
        if remote is None:
            return []
        branch = ref.removeprefix("refs/heads/")
        return [f"refs/remotes/{name}/{tail}" for name in self.git.remotes for tail in ("HEAD", branch)]

    def _scope_branch(self, name: str, update: Update) -> None:
        if update.new is None:
            raise ForgeError("a scope cannot be deleted", f"Hide it instead: git forge close {name}")
        if update.old and not self.git.is_ancestor(update.old, update.new):
            raise ForgeError("a scope's branch only moves forward", "Merge both sides: git forge sync")
        kept = Snapshot(self.git, name, update.new).verify()
        for run in Snapshot(self.git, name, update.old).runs if update.old else ():
            if run not in kept:
                raise ForgeError(f"{run} would be dropped", f"Restore runs/{run}/ from the branch's history.")

    def _is_protected(self, ref: str) -> bool:
        patterns = (
            word for value in self.git.config.get("forge.protect", ()) for word in value.replace(",", " ").split()
        )
        return any(matches(p if p.startswith("refs/") else f"refs/heads/{p}", ref) for p in patterns)

    def _protected_refs(self, folder: str) -> list[str]:
        """Only these count as known, or a push to a side branch first would get round the proof."""
        refs = self.git.lines("for-each-ref", "--format=%(refname)", folder)
        homes = [folder] if folder == "refs/heads/" else [f"{folder}{remote}/" for remote in self.git.remotes]
        return [
            r
            for r in refs
            for home in homes
            if r.startswith(home) and self._is_protected(f"refs/heads/{r[len(home) :]}")
        ]

    def _is_empty(self, remote: Remote | None) -> bool:
        if remote is None:
            heads = self.git.lines("for-each-ref", "refs/heads/")
        else:
            heads = self.git.lines("ls-remote", "--heads", "--", remote.url)
        return all(self.store.name_in(line.rpartition("\t")[2]) for line in heads)

    def judge(self, tip: str, known: Sequence[str], demand: Demand = Demand.BOUNDS, claim: str | None = None) -> None:
        """Judges the commits that `tip` reaches and `known` does not. `claim` makes them all one scope's."""
        new = history.commits(self.git, tip, "--not", *known)
        new = [c._replace(scopes=(claim,)) for c in new] if claim else self.bindings.attribute(new)
        self.judged += len(new)
        if cut := [commit for commit in new if not commit.parents and commit.oid in self._shallow]:
            self.objections.append(
                _about(cut[0], "this clone is too shallow to tell what it changes", "Run: git fetch --unshallow")
            )
            return
        for name in dict.fromkeys(name for commit in new for name in commit.scopes):
            self._load(name, next(commit for commit in new if name in commit.scopes))
        scoped = [commit for commit in new if commit.scopes and all(self.scopes[name] for name in commit.scopes)]
        loose = [commit for commit in new if demand is Demand.SCOPE and not commit.scopes]
        changed = history.changes(self.git, [*scoped, *(commit for commit in loose if len(commit.parents) > 1)])
        suspects = [
            Stray(commit, change.path, rule)
            for commit in scoped
            for change in changed[commit.oid]
            if (rule := objection(commit, change.path, self._bounds))
        ]
        self.objections += self._unforgiven(suspects, tip, {commit.oid for commit in new} if claim else set())
        for commit in loose:
            if len(commit.parents) < 2 or changed[commit.oid]:
                hint = 'Every commit here needs a proven scope. Open one: git forge "<prompt>"'
                self.objections.append(_about(commit, "has no scope", hint))
        for name in (
            dict.fromkeys(name for commit in scoped for name in commit.scopes) if demand is not Demand.BOUNDS else ()
        ):
            self._require_proof(name, tip, [commit for commit in scoped if name in commit.scopes])

    def judge_index(self, scope: str) -> None:
        """Judges what is staged. A path staged back to how it was before the work is a stray undone."""
        head = self.git.commit("HEAD")
        if found := self._load(scope, None):
            changes = history.staged(self.git, head or EMPTY_TREE)
            strays = {c.path: rule for c in changes if (rule := found.seal().bounds.objection(c.path))}
            bases = [Work(self.bindings, found, head).before, self.git.commit("MERGE_HEAD")] if head and strays else []
            for base in filter(None, bases):
                strays = {c.path: strays[c.path] for c in history.staged(self.git, base) if c.path in strays}
            self.objections += [stray_objection(scope, path, rule) for path, rule in strays.items()]

    @cached_property
    def _shallow(self) -> set[str]:
        path = os.path.join(self.git.layout.common_dir, "shallow")
        if not os.path.exists(path):
            return set()
        with open(path, encoding="ascii") as file:
            return set(file.read().split())

    def _load(self, name: str, commit: Commit | None) -> Snapshot | None:
        if name not in self.scopes:
            self.scopes[name] = None
            try:
                scope = self.store.find(name, filter(None, [self._pushed.get(name)]))
                if scope is None:
                    raise ForgeError(f"its scope {name} is not here", _MISSING_SCOPE)
                scope.seal()
                if listed := signers.allowed_signers(self.git):
                    signers.require_signature(scope, listed)
                self.scopes[name] = scope
            except ForgeError as error:
                self.objections.append(_about(commit, error.message, error.hint, name))
        return self.scopes[name]

    def _bounds(self, name: str) -> Bounds:
        scope = self.scopes.get(name)
        return scope.seal().bounds if scope else Bounds(())

    def _unforgiven(self, suspects: list[Stray], tip: str, claimed: set[str]) -> list[Objection]:
        """Only a suspect makes the gate read the scope's whole work, where the stray may have been undone."""
        forgiven: set[Stray] = set()
        exposed: set[tuple[str, str]] = set()
        for scope in filter(None, (self.scopes[name] for name in {stray.commit.scopes[0] for stray in suspects})):
            work = Work(self.bindings, scope, tip, claimed=claimed)
            own = {commit.oid for commit in work.commits}
            pushed_before = [update.old for update in self.updates if update.old]
            exposed |= {(s.commit.oid, s.path) for s in work.exposures([*pushed_before, *self._sent], self._bounds)}
            standing = exposed | {(stray.commit.oid, stray.path) for stray in work.strays(self._bounds)}
            forgiven |= {s for s in suspects if s.commit.oid in own and (s.commit.oid, s.path) not in standing}
        return [
            stray_objection(s.commit.scopes[0], s.path, s.rule, s.commit, (s.commit.oid, s.path) in exposed)
            for s in reversed(suspects)
            if s not in forgiven
        ]

    def _require_proof(self, name: str, tip: str, own: list[Commit]) -> None:
        evidence = Evidence(self.scopes[name] or self.store.require(name))

        def failures(tree: str) -> list[str]:
            return list(map(str, evidence.lifecycle.check("proven", evidence.metrics(tree)).failures))

        if not failures(self.git.tree_of(tip)):
            return
        parents = {parent for commit in own for parent in commit.parents}
        for newest in self.git.independent(commit.oid for commit in own if commit.oid not in parents):
            if failed := failures(self.git.tree_of(newest)):
                measured = [text for text in failed if "not measured" not in text] or failed
                rule = f"{name} is not proven here or at the pushed tree ({'; '.join(measured)})"
                commit = next(commit for commit in own if commit.oid == newest)
                self.objections.append(
                    _about(commit, rule, f"Prove it: git forge validate {name} --rev {newest[:12]}", name)
                )

    def unsent_scopes(self, remote: str) -> list[str]:
        """The scopes of the pushed work whose run the remote does not have, as far as this clone knows."""
        unsent = []
        for name, scope in self.scopes.items():
            there = self._pushed.get(name) or self.git.commit(self.store.tracking_ref(remote, name))
            if scope and (there is None or scope.run not in Snapshot(self.git, name, there).runs):
                unsent.append(name)
        return unsent


def _about(commit: Commit | None, rule: str, hint: str, scope: str = "") -> Objection:
    return Objection(rule, hint, scope, commit.oid if commit else "", commit.subject if commit else "")
