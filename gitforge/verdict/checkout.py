"""A throwaway clone of one commit, outside the repository and with no way back to it."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from gitforge.errors import Refusal
from gitforge.git import EMPTY_TREE, Change, Entry, Git, lines_in, to_bytes
from gitforge.model import bounds
from gitforge.text import Progress
from gitforge.verdict import dependencies, logs, shell
from gitforge.verdict.scratch import Scratch, scratch

DEFAULT_TIMEOUT = 1800

_NO_FILE = Entry("0", "0" * 40)
_SUBMODULE = "160000"
_IDENTITY = ("-c", "user.name=git-forge", "-c", "user.email=git-forge@localhost")
_PLAIN_INDEX = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
_SETTINGS = {"core.autocrlf": "false", "core.fsmonitor": "false", "gc.auto": "0"}


def _hooks_off(git: Git) -> dict[str, str]:
    """Since git 2.54 config can name hooks too, and core.hooksPath does not turn those off."""
    hooks = [key.removesuffix(".event") for key in git.config if key.startswith("hook.") and key.endswith(".event")]
    return {"core.hooksPath": os.devnull} | {f"{hook}.enabled": "false" for hook in hooks}


def _as_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Settings for one use of git. Unlike `-c`, this form takes any key."""
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


def _clone(source: Git, commit: str, folder: Path) -> Git:
    """Borrows the objects as `clone --shared` does, but copies no refs and has no remote to push to."""
    folder.mkdir(parents=True, exist_ok=True)
    clone = source.at(str(folder))
    common = Path(source.layout.common_dir)
    unhooked = Git(str(folder), source.neutral_env | _as_environment(_hooks_off(source)))
    unhooked.text("init", "-q", "--template=", f"--object-format={source.layout.object_format}")
    (folder / ".git/objects/info/alternates").write_bytes(lines_in([str(common / "objects")]))
    if (common / "shallow").exists():
        shutil.copy(common / "shallow", folder / ".git")
    for key, value in (_SETTINGS | _hooks_off(clone)).items():
        clone.configure(key, value)
    if commit:
        entries = source.files(commit)
        source.fetch_missing(commit, (entry.oid for entry in entries.values()))
        clone.text("checkout", "-q", "--detach", commit)
        for path, entry in entries.items():
            if entry.mode == _SUBMODULE:
                _clone_submodule(source, path, entry.oid, folder)
    return clone


def _clone_submodule(source: Git, path: str, commit: str, folder: Path) -> None:
    """From the first of the user's checkouts that has it, if any does."""
    for home in dependencies.homes(source):
        if (home / path / ".git").exists():
            _clone(source.at(str(home / path)), commit, folder / path)
            return


class Checkout:
    def __init__(
        self, git: Git, commit: str, place: Scratch, setup: Sequence[str], log_folder: Path, progress: Progress
    ) -> None:
        self.source = git
        self.commit = commit
        self.root = place.folder / "checkout"
        self._scratch = place
        self._first_commit = commit
        self._setup = list(setup)
        self._log_folder = log_folder
        self._progress = progress
        self.git = _clone(git, commit, self.root)
        self._files = git.files(commit) if commit else {}
        self.env = dependencies.environment(git, self.root, self._files, has_setup=bool(setup))
        self._lent: list[str] = []

    def prepare(self) -> None:
        """Makes the code able to run: by the plan's `setup` if it has one, else with the user's dependencies."""
        if not self._setup:
            dependencies.copy(self.source, self.root, self._files)
        self.set_up()

    def set_up(self) -> None:
        """Runs the plan's `setup`, and notes what there is besides the commit's files."""
        for command in self._setup:
            ran = self.run(command, "setup")
            if ran.code != 0:
                raise Refusal(f"the plan's setup failed: {command}\n{ran.tail()}", f"The log: {ran.log}")
        self._lent = self.git.fields("ls-files", "-z", "--others", "--exclude-standard", "--directory")

    def run(self, command: str, name: str, question: Path | None = None, shown: str = "") -> shell.Ran:
        self._progress(f"{name}: {shown or command}")
        logs.prune(Path(self.source.local_path("logs")))
        timeout = self.source.number("forge.timeout", DEFAULT_TIMEOUT)
        log = self._log_folder / (re.sub(r"[^\w.-]+", "-", name) + f".{os.getpid()}.log")
        return shell.Shell(self._scratch, self.root, self.env, timeout, self._progress).run(command, log, question)

    def restore(self) -> None:
        """Undoes what a command did to the files, but for what git ignores, such as build caches."""
        self.git.text("checkout", "-q", "--force", "--detach", self.commit)
        self.git.text("clean", "-qfd", *(f"--exclude=/{bounds.escape(path)}" for path in self._lent))

    def put_back(self, changes: Iterable[Change]) -> None:
        """Goes on in the same folder, from the first commit with just these changes undone."""
        self.commit = self._first_commit
        self.restore()
        self.commit = self._commit_without(changes)
        self.restore()
        if self._setup:  # it may build from the files that have just changed
            self.set_up()

    def _commit_without(self, changes: Iterable[Change]) -> str:
        # Removals come first: a file may be giving way to a folder of its name.
        ordered = sorted(changes, key=lambda change: bool(change.old))
        self.source.preload(change.old.oid for change in ordered if change.old)  # a partial clone fetches them
        records = ""
        for change in ordered:
            entry = change.old or _NO_FILE
            records += f"{entry.mode} {entry.oid}\t{change.path}\0"
        self.git.text("update-index", "-z", "--index-info", stdin=to_bytes(records))
        tree = self.git.text("write-tree")
        self.git.text("reset", "-q", self.commit)
        return self.git.text(*_IDENTITY, "commit-tree", "-p", self.commit, "-m", "Without the change", tree)

    def snapshot(self, hidden: Iterable[str] = ()) -> str:
        """The files as they are now, as a tree in the user's repository. The clone's own .git plays no part."""
        index = self.root.parent / "index"
        index.unlink(missing_ok=True)
        pointers = {
            "GIT_DIR": self.source.layout.git_dir,
            "GIT_WORK_TREE": str(self.root),
            "GIT_INDEX_FILE": str(index),
        }
        git = Git(str(self.root), self.source.neutral_env | pointers | _as_environment(_hooks_off(self.source)))
        git.text(*_PLAIN_INDEX, "read-tree", self.commit or EMPTY_TREE)
        left_out = [f":(exclude,literal){path}" for path in (*self._lent, *hidden)]
        caches = [f":(exclude,glob)**/{name}/**" for name in dependencies.CACHES]
        listed = git.text(*_PLAIN_INDEX, "ls-files", "-zmdo", "--exclude-standard", "--", ".", *left_out, *caches)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        git.text(*_PLAIN_INDEX, *update, stdin=to_bytes(listed))
        return git.text("write-tree")


@contextmanager
def _opened(git: Git, commit: str, setup: Sequence[str], label: str, progress: Progress) -> Iterator[Checkout]:
    """Logs go under `label` in the repository's local folder, and never into a commit."""
    with scratch() as place:
        yield Checkout(git, commit, place, setup, Path(git.local_path("logs", label)), progress)


def for_reading(git: Git, commit: str, label: str, progress: Progress) -> AbstractContextManager[Checkout]:
    """The files alone."""
    return _opened(git, commit, (), label, progress)


@contextmanager
def throwaway(git: Git, commit: str, setup: Sequence[str], label: str, progress: Progress) -> Iterator[Checkout]:
    """A checkout in which the code can run."""
    with _opened(git, commit, setup, label, progress) as checkout:
        checkout.prepare()
        yield checkout
