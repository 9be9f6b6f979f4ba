"""The push gate: judges commits, for `pre-push`, `pre-receive` and `check` alike. It never runs a plan's commands."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.gates import objections
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.objections import Objection
from gitforge.git import EMPTY_TREE
from gitforge.lifecycle import Failure
from gitforge.model.bounds import Bounds
from gitforge.model.names import ARCHIVE
from gitforge.store import history, remotes, signers
from gitforge.store.archive import Archive
from gitforge.store.binding import Bindings
from gitforge.store.evidence import Evidence
from gitforge.store.history import Commit
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Stray, Work, find_strays, newness

if TYPE_CHECKING:
    from gitforge.gates.case import Case


class Demand(Enum):
    """What is asked of new commits. Each asks all that the one before does."""

    BOUNDS = "those with a scope stay inside it"
    PROOF = "their scopes are proven"
    SCOPE = "every one has a scope"


class Receiver(NamedTuple):
    """The other side of a push."""

    has: Sequence[str]  # revisions that reach the commits which are nothing new there
    one_of_several: str | None = None  # its name or URL, if this clone has another remote

    @classmethod
    def of(cls, store: Store, remote: str | None, old_tips: Sequence[str] = ()) -> Receiver:
        has_others = any(name != remote for name in store.git.remotes)
        return cls([*old_tips, *remotes.sent_to(store, remote)], remote if has_others else None)


class PushGate:
    """Collects the objections to one push."""

    def __init__(self, store: Store, receiver: Receiver | None = None, arriving: Mapping[str, str] = {}) -> None:
        """`arriving` has the tips of the scopes in this push, and of the archive."""
        self.store = store
        self.git = store.git
        self.bindings = Bindings(store)
        self.objections: list[Objection] = []
        self.scopes: dict[str, Snapshot | None] = {}  # of the commits judged; None where it has no usable seal
        self.commits_judged = 0
        self.seeks_adoptions = self.git.layout.top is None  # as on a server
        self._receiver = receiver or Receiver.of(store, remotes.default(self.git, self.git.head_branch()))
        self._arriving = arriving

    def judge(self, tip: str, known: Sequence[str], demand: Demand = Demand.BOUNDS, claim: str | None = None) -> None:
        """Judges the commits that `tip` reaches and `known` does not. `claim` makes them all one scope's."""
        commits = history.commits(self.git, tip, "--not", *known)
        if claim:
            commits = [commit._replace(scopes=(claim,)) for commit in commits]
        else:
            commits = self.bindings.attribute(self._without_borrowed(commits, tip, demand))
            commits = self._with_adoptions(commits, demand)
        self.commits_judged += len(commits)
        if cut_off := self._first_cut_off(commits):
            self._object(cut_off, "this clone is too shallow to tell what it changes", "Run: git fetch --unshallow")
            return
        scoped = self._with_usable_scopes(commits)
        claimed = {commit.oid for commit in commits} if claim else set()
        self._require_bounds(scoped, tip, claimed)
        if demand is Demand.SCOPE:
            self._require_scopes([commit for commit in commits if not commit.scopes])
        if demand is not Demand.BOUNDS:
            for name, own_commits in _by_scope(scoped).items():
                self._require_proof(name, tip, own_commits)

    def _with_adoptions(self, commits: list[Commit], demand: Demand) -> list[Commit]:
        """Finding them reads every scope. A clone's own hook does without, since its binding tells of them."""
        if all(commit.scopes for commit in commits) or not (self.seeks_adoptions or demand is Demand.SCOPE):
            return commits
        from gitforge.store import adoptions

        return adoptions.attribute(self.store, commits, self._arriving)

    def _without_borrowed(self, commits: list[Commit], tip: str, demand: Demand) -> list[Commit]:
        """Other people's commits from another remote are only passed on. Our own are judged for each remote."""
        if not self._receiver.one_of_several or demand is Demand.SCOPE:
            return commits
        from gitforge.store.attribution import my_address

        only_here = set(self.git.lines("rev-list", tip, "--not", "--remotes", "--"))
        mine = my_address(self.git)
        return [commit for commit in commits if commit.oid in only_here or commit.committer.lower() == mine]

    def judge_index(self, name: str) -> None:
        """Judges what is staged. A path staged back to how it was before the work is a stray undone."""
        scope = self._load(name, None)
        if scope is None:
            return
        head = self.git.commit("HEAD")
        rules: dict[str, str] = {}
        is_new = newness(self.bindings, scope, head)
        for change in history.staged(self.git, head or EMPTY_TREE):
            if rule := scope.seal().bounds.objection(change.path, is_new):
                rules[change.path] = rule
        if head and rules:
            for base in filter(None, (Work(self.bindings, scope, head).before, self.git.commit("MERGE_HEAD"))):
                differing = {change.path for change in history.staged(self.git, base)}
                rules = {path: rule for path, rule in rules.items() if path in differing}
        self.objections += [objections.to_stray(None, name, path, rule) for path, rule in rules.items()]

    def _object(self, commit: Commit | None, rule: str, hint: str, scope: str = "") -> None:
        self.objections.append(objections.about(commit, rule, hint, scope))

    def _first_cut_off(self, commits: list[Commit]) -> Commit | None:
        """A commit whose parents a shallow clone hides."""
        return next((commit for commit in commits if not commit.parents and commit.oid in self._shallow), None)

    @cached_property
    def _shallow(self) -> set[str]:
        path = os.path.join(self.git.layout.common_dir, "shallow")
        if not os.path.exists(path):
            return set()
        with open(path, encoding="ascii") as file:
            return set(file.read().split())

    def _with_usable_scopes(self, commits: list[Commit]) -> list[Commit]:
        """The commits that can be judged. A scope that cannot be used gets one objection."""
        for name, own_commits in _by_scope(commits).items():
            self._load(name, own_commits[0])
        return [commit for commit in commits if commit.scopes and all(map(self.scopes.get, commit.scopes))]

    def _load(self, name: str, commit: Commit | None) -> Snapshot | None:
        if name not in self.scopes:
            try:
                self.scopes[name] = self._sealed_and_signed(name)
            except ForgeError as error:
                self.scopes[name] = None
                self._object(commit, error.message, error.hint, name)
        return self.scopes[name]

    def _sealed_and_signed(self, name: str) -> Snapshot:
        arriving = self._arriving.get(name) or self._archived_in(self._arriving.get(ARCHIVE), name)
        scope = self.store.find(name, [arriving] if arriving else [])
        if scope is None:
            raise ForgeError(
                f"its scope {name} is not here",
                "Push or fetch the scope: git forge sync\n"
                "If the commit is a fork's, take its scope from there: git forge sync --fork URL",
            )
        scope.seal()
        if signers_file := signers.allowed_signers(self.store):
            signers.require_signature(scope, signers_file)
        return scope

    def _archived_in(self, archive_tip: str | None, name: str) -> str | None:
        summary = Archive(self.git, [archive_tip]).find(name)
        return summary.tip if summary else None

    def _bounds(self, name: str) -> Bounds:
        scope = self.scopes.get(name)
        return scope.seal().bounds if scope else Bounds(())

    def _require_bounds(self, commits: list[Commit], tip: str, claimed: Collection[str]) -> None:
        """Only a suspect makes the gate read the scope's whole work, where the stray may have been undone."""
        suspects = find_strays(commits, history.changes(self.git, commits), self._bounds)
        undone: set[Stray] = set()
        exposed: set[Stray] = set()
        for name in {suspect.commit.scopes[0] for suspect in suspects}:
            work = Work(self.bindings, self._usable(name), tip, claimed=claimed)
            own_commits = {commit.oid for commit in work.commits}
            standing = _places(work.strays(self._bounds))
            exposures = _places(work.exposures(self._receiver.has, self._bounds))
            for suspect in suspects:
                place = (suspect.commit.oid, suspect.path)
                if place in exposures:
                    exposed.add(suspect)
                elif suspect.commit.oid in own_commits and place not in standing:
                    undone.add(suspect)
        for suspect in reversed(suspects):
            commit, path, rule = suspect
            if suspect in exposed:
                remote = self._receiver.one_of_several
                self.objections.append(objections.to_exposure(commit, commit.scopes[0], path, rule, remote))
            elif suspect not in undone:
                self.objections.append(objections.to_stray(commit, commit.scopes[0], path, rule))

    def _usable(self, name: str) -> Snapshot:
        return self.scopes[name] or self.store.require(name)

    def _require_scopes(self, unscoped: list[Commit]) -> None:
        """A merge that git could have made by itself needs none."""
        merges = [commit for commit in unscoped if len(commit.parents) > 1]
        clean_merges = {oid for oid, changes in history.changes(self.git, merges).items() if not changes}
        hint = 'Every commit here needs a proven scope. Open one: git forge "<prompt>"'
        for commit in unscoped:
            if commit.oid not in clean_merges:
                self._object(commit, "has no scope", hint)

    def _require_proof(self, name: str, tip: str, own_commits: list[Commit]) -> None:
        """The scope must be proven at the pushed tree, or else at each of its newest commits."""
        evidence = Evidence(self._usable(name))
        if not _unproven(evidence, self.git.tree_of(tip)):
            return
        parents = {parent for commit in own_commits for parent in commit.parents}
        childless = {commit.oid: commit for commit in own_commits if commit.oid not in parents}
        for oid in self.git.independent(childless):
            if failures := _unproven(evidence, childless[oid].tree):
                reasons = "; ".join(failure.in_words for failure in failures)
                rule = f"{name} is not proven here or at the pushed tree ({reasons})"
                self._object(childless[oid], rule, f"Prove it: git forge validate {name} --rev {oid[:12]}", name)

    def unsent_scopes(self, remote: str) -> list[str]:
        """The scopes of the pushed work whose run the remote does not have, as far as this clone knows."""
        unsent = []
        for name, scope in self.scopes.items():
            if scope is None:
                continue
            remote_tip = self._arriving.get(name) or self.store.tracking_tip(remote, name)
            if remote_tip is None:
                archive_tip = self._arriving.get(ARCHIVE) or self.store.tracking_tip(remote, ARCHIVE)
                remote_tip = self._archived_in(archive_tip, name)
            if remote_tip is None or scope.run not in Snapshot(self.git, name, remote_tip).runs:
                unsent.append(name)
        return unsent


def _by_scope(commits: list[Commit]) -> dict[str, list[Commit]]:
    grouped: dict[str, list[Commit]] = {}
    for commit in commits:
        for name in commit.scopes:
            grouped.setdefault(name, []).append(commit)
    return grouped


def _places(strays: list[Stray]) -> set[tuple[str, str]]:
    return {(stray.commit.oid, stray.path) for stray in strays}


def _unproven(evidence: Evidence, tree: str) -> list[Failure]:
    """Why the tree is not proven. What was measured says more than what was not."""
    failures = evidence.lifecycle.check("proven", evidence.metrics(tree)).failures
    measured = [failure for failure in failures if failure.actual is not None]
    return measured or list(failures)


def _rule(case: Case) -> Ruling:
    """The Validator judges the strays that the tree shows. Those in the history alone are judged here."""
    name = case.work.scope.name
    receiver = Receiver.of(case.run.store, case.remote or remotes.default(case.work.git, case.work.branch))
    exposures = case.work.exposures(receiver.has)
    if exposures:
        found = [
            objections.to_exposure(stray.commit, name, stray.path, stray.rule, receiver.one_of_several)
            for stray in exposures
        ]
        raise Refusal(f"the work's history holds a stray\n{objections.describe(found)}")
    return Ruling(Standing.PASSED)


GATE = Gate("push", _rule)
