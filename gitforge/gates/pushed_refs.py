"""Decides what each ref of a push demands, and has the push gate judge its new commits."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.gates.objections import Objection
from gitforge.gates.push import Demand, PushGate, Receiver
from gitforge.model.bounds import matches
from gitforge.model.names import ARCHIVE, CHOSEN, PRIVATE_ARCHIVE, TRUNKS, WORK, run_folder
from gitforge.store import history, remotes
from gitforge.store.archive import Archive
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

_HEADS = "refs/heads/"


class Update(NamedTuple):
    """One ref of a push. None is a ref that does not exist, before or after."""

    ref: str
    old: str | None
    new: str | None


class Remote(NamedTuple):
    name: str  # the URL again, where a push names none
    url: str


class Push:
    """A push, as the client sees it that sends it to `remote`; with None, as the server sees it."""

    def __init__(self, store: Store, updates: Sequence[Update], remote: Remote | None) -> None:
        self._store = store
        self._git = store.git
        self._updates = updates
        self._remote = remote
        old_tips = [update.old for update in updates if update.old]
        if remote:
            self._receiver = Receiver.of(store, remote.name, old_tips)
        else:
            self._receiver = Receiver([*old_tips, f"--exclude={store.branch('*')}", "--branches", "--tags"])
        self.gate = PushGate(store, self._receiver, self._arriving_scopes())

    def objections(self) -> list[Objection]:
        for update in self._updates:
            try:
                self._judge(update)
            except ForgeError as error:
                self.gate.objections.append(Objection(f"{update.ref}: {error.message}", error.hint))
        return list(dict.fromkeys(self.gate.objections))

    def _arriving_scopes(self) -> dict[str, str]:
        tips = {}
        for update in self._updates:
            name = ARCHIVE if update.ref == self._store.ref(ARCHIVE) else self._store.name_in(update.ref)
            if name and update.new:
                tips[name] = update.new
        return tips

    def _commit(self, oid: str | None) -> str | None:
        """None too for what is no commit, or is not in this clone."""
        return self._git.commit(oid) if oid else None

    def _judge(self, update: Update) -> None:
        old = self._commit(update.old)
        new = self._commit(update.new)
        name = self._store.name_in(update.ref)
        if update.ref == self._store.ref(ARCHIVE):
            self._judge_archive(update)
        elif update.ref == PRIVATE_ARCHIVE and new:
            raise ForgeError("it holds the prompts of drafts that were never sent", "Push your branches by name.")
        elif name and self._holds_scope(name, update, old, new):
            self._judge_scope(name, update)
        elif new:
            self._judge_work(update, new, [old] if old else [])

    def _holds_scope(self, name: str, update: Update, old: str | None, new: str | None) -> bool:
        """An ordinary branch may sit under the prefix. An old tip that we cannot read is taken for a scope."""
        if update.old and old is None:
            return True
        return any(self._store.is_scope(name, tip) for tip in (old, new) if tip)

    def _judge_archive(self, update: Update) -> None:
        from gitforge.store import archive_rules, leaks

        if update.new is None or (update.old and not self._git.is_ancestor(update.old, update.new)):
            raise ForgeError("the archive only moves forward", "Merge both sides: git forge sync")
        scopes = archive_rules.require_whole(self._git, update.old, update.new)
        if self._remote:
            earlier = Archive(self._git, [update.old])
            for scope in scopes:
                sent = earlier.find(scope.name)
                sent_tip = self._store.tracking_tip(self._remote.name, scope.name) or (sent.tip if sent else None)
                leaks.refuse_in_scope(self._git, self._store.branch(scope.name), scope.tip, sent_tip)

    def _require_archived(self, name: str, tip: str) -> None:
        """In the archive as the other side has it, or as this push leaves it."""
        from gitforge.store import archive_rules

        ref = self._store.ref(ARCHIVE)
        present = self._store.tracking_tip(self._remote.name, ARCHIVE) if self._remote else self._git.commit(ref)
        archive_tip = next((update.new for update in self._updates if update.ref == ref), present)
        if not (self._git.commit(tip) and archive_rules.holds(archive_tip, Snapshot(self._git, name, tip))):
            raise ForgeError(
                "a scope cannot be deleted until the archive there holds it",
                f"Close it, which removes it too: git forge close {name} && git forge sync",
            )

    def _judge_scope(self, name: str, update: Update) -> None:
        if update.new is None:
            self._require_archived(name, update.old or "")
            return
        if update.old and not self._git.is_ancestor(update.old, update.new):
            raise ForgeError("a scope's branch only moves forward", "Merge both sides: git forge sync")
        kept_runs = Snapshot(self._git, name, update.new).verify()
        old_runs = Snapshot(self._git, name, update.old).runs if update.old else []
        for run in old_runs:
            if run not in kept_runs:
                raise ForgeError(f"{run} would be dropped", f"Restore {run_folder(run)}/ from the branch's history.")
        if self._remote:
            from gitforge.store import leaks

            if not kept_runs and not update.old and not self._git.flag(CHOSEN):
                raise self._unasked_draft(name, self._remote.name)
            leaks.refuse_in_scope(self._git, self._store.branch(name), update.new, update.old)

    def _unasked_draft(self, name: str, remote: str) -> ForgeError:
        """Git does not tell a hook whether a ref was named, or only swept up by `--all`."""
        return ForgeError(
            "a draft holds your prompt, and nobody has sealed it",
            f"To send it: git forge sync {shlex.quote(remote)} --scope {name}\n"
            f"To keep it here, push your branches by name, or discard it: git branch -D {self._store.branch(name)}",
        )

    def _judge_work(self, update: Update, tip: str, old: list[str]) -> None:
        """A guarded ref knows only its own kind, or a push to a side branch first would get round the proof."""
        if self._is_protected(update.ref) and (update.old or not self._is_first_push()):
            self.gate.judge(tip, [*old, *self._protected_refs()], Demand.SCOPE)
            return
        known = [*old, *self._default_branches(update.ref)]
        if self._needs_proof(update.ref, tip, known):
            self.gate.judge(tip, known, Demand.PROOF)
        else:
            self.gate.judge(tip, self._receiver.has)

    def _is_protected(self, ref: str) -> bool:
        patterns = " ".join(self._git.config.get("forge.protect", ())).replace(",", " ").split()
        return any(matches(pattern if pattern.startswith("refs/") else _HEADS + pattern, ref) for pattern in patterns)

    def _vouching(self) -> list[str]:
        """The remotes whose guarded branches count as accepted work."""
        destination = [self._remote.name] if self._remote and self._remote.name in self._git.remotes else []
        return [*destination, *remotes.sources(self._git)]

    def _protected_refs(self) -> list[str]:
        """The server's own, or the client's copies of them."""
        folders = [f"refs/remotes/{name}/" for name in self._vouching()] if self._remote else [_HEADS]
        protected = []
        for folder in folders:
            refs = self._git.lines("for-each-ref", "--format=%(refname)", folder)
            protected += [ref for ref in refs if self._is_protected(_HEADS + ref.removeprefix(folder))]
        return protected

    def _is_first_push(self) -> bool:
        """Whether the other side has no branch yet, but for scopes."""
        if self._remote:
            refs = remotes.heads(self._git, self._remote.url)
        else:
            refs = self._git.lines("for-each-ref", "--format=%(refname)", _HEADS)
        return all(map(self._store.is_ours, refs))

    def _default_branches(self, ref: str) -> list[str]:
        """The client's copies of the default branches that vouch for a commit, should `ref` be one."""
        if self._remote is None:
            return []
        branch = ref.removeprefix(_HEADS)
        return [f"refs/remotes/{name}/{tail}" for name in self._vouching() for tail in ("HEAD", branch)]

    def _needs_proof(self, ref: str, tip: str, known: list[str]) -> bool:
        """Whether this is the default branch. The remote is asked only if the answer is open and matters."""
        branch = ref.removeprefix(_HEADS)
        is_turned_off = "forge.requireproof" in self._git.config and not self._git.flag("forge.requireproof")
        if is_turned_off or not ref.startswith(_HEADS) or branch.startswith(WORK):
            return False
        if self._remote:
            recorded = self._git.maybe("symbolic-ref", "-q", f"refs/remotes/{self._remote.name}/HEAD")
            if recorded == f"refs/remotes/{self._remote.name}/{branch}":
                return True
            # The record is made when cloning, and outlives a change of the default.
            if recorded and branch not in TRUNKS:
                return False
            if not self._has_scoped_commits(tip, known):
                return False
        default = self._default_branch()
        return branch == default if default else branch in TRUNKS

    def _has_scoped_commits(self, tip: str, known: list[str]) -> bool:
        commits = history.commits(self._git, tip, "--not", *known)
        return any(commit.scopes for commit in self.gate.bindings.attribute(commits))

    def _default_branch(self) -> str | None:
        """None if the other side's HEAD names no branch that exists."""
        if self._remote is None:
            return self._git.head_branch() if self._git.commit("HEAD") else None
        answer = self._git.maybe("ls-remote", "--symref", "--", self._remote.url, "HEAD") or ""
        named = re.search(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", answer)
        return named[1] if named else None
