"""A throwaway checkout, which can turn into any version of the code and run commands on it."""

import itertools
import math
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from gitforge.errors import Refusal
from gitforge.git import EMPTY_TREE, Entry, Git, to_bytes
from gitforge.model import bounds
from gitforge.text import Progress, one_line
from gitforge.verdict import dependencies, logs, shell
from gitforge.verdict.clones import SUBMODULE, clone, clone_submodule, without_hooks
from gitforge.verdict.scratch import Scratch, scratch
from gitforge.verdict.versions import Replacement, Version

DEFAULT_TIMEOUT = 1800

_NO_FILE = Entry("0", "0" * 40)
_FILE = "100644"
_LOG_NUMBERS = itertools.count(1)
_IDENTITY = ("-c", "user.name=git-forge", "-c", "user.email=git-forge@localhost")
_PLAIN_INDEX = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")


class Needs(NamedTuple):
    """What the code needs before it can run."""

    setup: Sequence[str] = ()  # run on each version
    borrows: bool = True  # whether it gets copies of the user's dependencies
    lend: Sequence[str] = ()  # patterns of ignored files
    installs: Sequence[str] = ()  # run once, over what is borrowed
    reports: bool = False  # whether test runners are made to report


class SetupFailed(Refusal):
    def __init__(self, purpose: str, command: str, ran: shell.Ran) -> None:
        super().__init__(
            f"{purpose} failed: {command}\n{ran.tail()}", f"Mend the cause, and run this again. The log: {ran.log}"
        )
        self.ran = ran


class Checkout:
    def __init__(
        self, git: Git, commit: str, place: Scratch, needs: Needs, log_folder: Path, progress: Progress
    ) -> None:
        self.source = git
        self.commit = "" if commit == EMPTY_TREE else commit
        self.root = place.folder / "checkout"
        self._scratch = place
        self._needs = needs
        self._log_folder = log_folder
        self._progress = progress
        self.git = clone(git, self.commit, self.root)
        self.files = git.files(self.commit) if self.commit else {}
        self.env = dependencies.environment(git, self.root, self.files, not needs.borrows, needs.reports)
        self._version: Version | None = Version(commit)
        self.called_off = threading.Event()  # once it is set, each command ends as if its time were up
        self._is_used = False
        self._fetched = {commit}  # the commits whose files a partial clone is known to have
        self._borrowed: list[str] = []  # untracked paths that serve every version
        self._built: list[str] = []  # those, and what the setup made of this version

    def prepare(self) -> None:
        """Makes the code able to run."""
        if self._needs.borrows:
            dependencies.copy(self.source, self.root, self.files)
        if self._needs.lend:
            dependencies.lend_ignored(self.source, self.root, self._needs.lend)
        self._require(self._needs.installs, "installing the change's dependencies")
        self._borrowed = self._untracked()
        self._set_up()

    def _set_up(self) -> None:
        self._require(self._needs.setup, "the setup")
        self._built = self._untracked() if self._needs.setup else self._borrowed

    def _require(self, commands: Sequence[str], purpose: str) -> None:
        for command in commands:
            ran = self.run(command, "setup")
            if ran.code != 0:
                raise SetupFailed(purpose, command, ran)

    def _untracked(self) -> list[str]:
        return self.git.fields("ls-files", "-z", "--others", "--directory")

    def run(
        self,
        command: str,
        name: str,
        question: Path | None = None,
        shown: str = "",
        variables: Mapping[str, str] = {},
        limit: float | None = None,
        glance: Callable[[], None] = lambda: None,
    ) -> shell.Ran:
        """It stops after `limit` seconds, or after `forge.timeout` if that is less."""
        self._progress(f"{name}: {shown or one_line(command, 160)}")
        self._is_used = True
        logs.prune(Path(self.source.local_path("logs")))
        timeout = min(self.source.number("forge.timeout", DEFAULT_TIMEOUT), limit or math.inf)
        log = self._log_folder / (re.sub(r"[^\w.-]+", "-", name) + f".{os.getpid()}.{next(_LOG_NUMBERS)}.log")
        env = self.env | dict(variables)
        runner = shell.Shell(self._scratch, self.root, env, timeout, self.called_off, self._progress, glance)
        return runner.run(command, log, question)

    def switch(self, version: Version) -> None:
        """Leaves just that version's files and what they need. Nothing that a command wrote stays, ignored or not."""
        if version == self._version:
            if self._is_used:
                self._reset(self._built)
            return
        self._version = None
        self._reset(self._borrowed)
        self.commit = self._commit_of(version)
        self._reset(self._borrowed)
        self._switch_files(self.git.files(self.commit))
        self._set_up()
        self._version = version

    def _reset(self, kept: Iterable[str]) -> None:
        if self.commit:
            self.git.text("checkout", "-q", "--force", "--detach", self.commit)
        self.git.text("clean", "-qffdx", *(f"--exclude=/{bounds.escape(path)}" for path in kept))
        self._is_used = False

    def _switch_files(self, files: dict[str, Entry]) -> None:
        """Git leaves a submodule at its old commit."""
        for path, entry in files.items():
            if entry.mode == SUBMODULE and self.files.get(path) != entry:
                shutil.rmtree(self.root / path, ignore_errors=True)
                clone_submodule(self.source, path, entry.oid, self.root)
        self.files = files

    def _commit_of(self, version: Version) -> str:
        """A commit that only this clone has, unless the version is one of the user's."""
        is_real = version.commit != EMPTY_TREE
        if is_real and version.commit not in self._fetched:
            self.source.fetch_missing(
                version.commit, (entry.oid for entry in self.source.files(version.commit).values())
            )
            self._fetched.add(version.commit)
        if is_real and not version.replaced:
            return version.commit
        index = Git(str(self.root), self.git.env | {"GIT_INDEX_FILE": str(self.root.parent / "version-index")})
        index.text("read-tree", version.commit)
        self.source.preload(new.oid for _, new in version.replaced if isinstance(new, Entry))  # for a partial clone
        # Removals come first: a file may be giving way to a folder of its name.
        ordered = sorted(version.replaced, key=lambda replaced: replaced[1] is not None)
        records = ""
        for path, replacement in ordered:
            entry = self._stored(path, replacement)
            records += f"{entry.mode} {entry.oid}\t{path}\0"
        index.text("update-index", "-z", "--index-info", stdin=to_bytes(records))
        parents = ("-p", version.commit) if is_real else ()
        return self.git.text(*_IDENTITY, "commit-tree", *parents, "-m", "A version to try", index.text("write-tree"))

    def _stored(self, path: str, replacement: Replacement) -> Entry:
        if not isinstance(replacement, bytes):
            return replacement or _NO_FILE
        mode = self.files[path].mode if path in self.files else _FILE
        return Entry(mode, self.git.text("hash-object", "-w", "--stdin", stdin=replacement))

    def snapshot(self, hidden: Iterable[str] = ()) -> str:
        """The files as they are now, as a tree in the user's repository. The clone's own .git plays no part."""
        index = self.root.parent / "index"
        index.unlink(missing_ok=True)
        pointers = {
            "GIT_DIR": self.source.layout.git_dir,
            "GIT_WORK_TREE": str(self.root),
            "GIT_INDEX_FILE": str(index),
        }
        git = Git(str(self.root), self.source.neutral_env | pointers | without_hooks(self.source))
        git.text(*_PLAIN_INDEX, "read-tree", self.commit or EMPTY_TREE)
        left_out = [f":(exclude,literal){path}" for path in (*self._built, *hidden)]
        caches = [f":(exclude,glob)**/{name}/**" for name in dependencies.CACHES]
        listed = git.text(*_PLAIN_INDEX, "ls-files", "-zmdo", "--exclude-standard", "--", ".", *left_out, *caches)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        git.text(*_PLAIN_INDEX, *update, stdin=to_bytes(listed))
        return git.text("write-tree")


@contextmanager
def _opened(git: Git, commit: str, needs: Needs, label: str, progress: Progress) -> Iterator[Checkout]:
    """Logs go under `label` in the repository's local folder, and never into a commit."""
    with scratch() as place:
        yield Checkout(git, commit, place, needs, Path(git.local_path("logs", label)), progress)


def for_reading(git: Git, commit: str, label: str, progress: Progress) -> AbstractContextManager[Checkout]:
    """The files alone."""
    return _opened(git, commit, Needs(), label, progress)


@contextmanager
def throwaway(git: Git, commit: str, needs: Needs, label: str, progress: Progress) -> Iterator[Checkout]:
    """A checkout in which the code can run."""
    with _opened(git, commit, needs, label, progress) as checkout:
        checkout.prepare()
        yield checkout
