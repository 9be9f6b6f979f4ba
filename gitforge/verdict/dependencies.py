"""Lends a throwaway checkout the user's installed dependencies, without ever letting it write to them."""

import os
import shutil
import subprocess
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.languages.known import LANGUAGES, all_reports
from gitforge.model import bounds
from gitforge.model.paths import folder_of, name_of

_ANSWER_SECONDS = 30

_DEPENDENCIES = [language.dependencies for language in LANGUAGES]
_POINTERS = {"OLDPWD"}.union(*(dependencies.pointers for dependencies in _DEPENDENCIES))
CACHES = [folder for dependencies in _DEPENDENCIES for folder in dependencies.caches]


def homes(git: Git) -> list[Path]:
    """The user's checkouts, the current one first. A linked worktree often has no dependencies of its own."""
    folders = dict.fromkeys([git.layout.top, *git.worktrees()])
    return [Path(folder) for folder in folders if folder]


def is_tracked(git: Git, folder: Path) -> bool:
    """Whether the repository around a folder such as `.venv` tracks it, or anything in it."""
    return bool(git.at(str(folder.parent)).maybe("ls-files", "--", f":(icase,literal){folder.name}"))


class _Loan:
    """The `Loan` that each language changes in turn."""

    def __init__(self, git: Git, root: Path, files: Collection[str], has_setup: bool) -> None:
        self._git = git
        self._files = files
        self.root = root
        self.tools = root.parent / "tools"
        self.homes = homes(git)
        self.has_setup = has_setup
        self.inherited: Mapping[str, str] = git.neutral_env
        self.variables = {name: value for name, value in self.inherited.items() if name not in _POINTERS}
        self.variables.setdefault("CI", "true")
        self.own_path = [str(self.tools / "bin")]
        self.lent_path = self._users_path()

    def _users_path(self) -> list[str]:
        entries = self.variables.pop("PATH", os.defpath).split(os.pathsep)
        path = [entry for entry in entries if os.path.isabs(entry)]
        if self.has_setup:  # its commands build what the work tree's folders would have lent
            return [entry for entry in path if not self._is_in_a_home(Path(entry))]
        copied = [str(self.root / folder) for dependencies in _DEPENDENCIES for folder in dependencies.programs]
        return copied + path

    def _is_in_a_home(self, folder: Path) -> bool:
        return any(folder.is_relative_to(home) for home in self.homes)

    def ask(self, command: list[str], folder: Path) -> str:
        try:
            printed = subprocess.check_output(
                command,
                cwd=folder,
                env=self.variables | {"PATH": os.pathsep.join(self.lent_path)},
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_ANSWER_SECONDS,
            )
        except (OSError, subprocess.SubprocessError):
            return ""
        return printed.decode(errors="surrogateescape").strip().rpartition("\n")[2]

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=os.pathsep.join(self.lent_path))

    def packages(self, *manifests: str) -> list[str]:
        paths = [path for path in self._files if name_of(path) in manifests]
        folders = [folder_of(path) for path in paths if file_kinds.kind(path) != "test"]
        return list(dict.fromkeys(["", *folders]))

    def is_tracked(self, folder: Path) -> bool:
        return is_tracked(self._git, folder)


def environment(git: Git, root: Path, files: Collection[str], has_setup: bool, reports: bool) -> dict[str, str]:
    """The variables for a checkout's commands. Whatever these install lands beside `root`, and goes when it does."""
    loan = _Loan(git, root, files, has_setup)
    (loan.tools / "bin").mkdir(parents=True)
    for dependencies in _DEPENDENCIES:
        if dependencies.lend:
            dependencies.lend(loan)
    if reports:
        for language_reports in all_reports():
            language_reports.listen(loan)
    return loan.variables | {"PATH": os.pathsep.join(loan.own_path + loan.lent_path), "PWD": str(root)}


def copy(git: Git, root: Path, files: Collection[str]) -> None:
    """Copies what git ignores and the code cannot load without. Links would let a command write through."""
    users_checkouts = homes(git)
    for dependencies in _DEPENDENCIES:
        if dependencies.copied:
            for path in dependencies.copied(files):
                _copy_if_missing(path, users_checkouts, root)


def lend_ignored(git: Git, root: Path, patterns: Sequence[str]) -> None:
    """Copies the ignored files that a policy's `lend` names."""
    users_checkouts = homes(git)
    for home in users_checkouts:
        for path in ignored(git, home):
            if any(bounds.matches(pattern, path) for pattern in patterns):
                _copy_if_missing(path, users_checkouts, root)
    for pattern in patterns:  # a file inside an ignored folder is not listed
        _copy_if_missing(pattern, users_checkouts, root)


def ignored(git: Git, home: Path) -> list[str]:
    """A folder stands for all that it holds."""
    listed = git.at(str(home)).fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path.rstrip("/") for path in listed]


def _copy_if_missing(path: str, users_checkouts: list[Path], root: Path) -> None:
    copied = root / path
    originals = [home / path for home in users_checkouts if (home / path).exists()]
    if not originals or os.path.lexists(copied):
        return
    original = originals[0]
    copied.parent.mkdir(parents=True, exist_ok=True)
    if original.is_dir():
        shutil.copytree(original, copied, symlinks=True)
        moves = {original.resolve(): copied} | dict.fromkeys(users_checkouts, root)
        _relink(copied, original.resolve(), moves)
    else:
        shutil.copy(original, copied)


def _relink(copied: Path, original: Path, moves: Mapping[Path, Path]) -> None:
    """Points links that lead into the user's checkout at the same place in this one."""
    for folder, folders, names in os.walk(copied):
        for name in folders + names:
            link = os.path.join(folder, name)
            if os.path.islink(link):
                target = os.path.join(original, os.path.relpath(folder, copied), os.readlink(link))
                os.remove(link)
                os.symlink(_moved(Path(os.path.normpath(target)), moves), link)


def _moved(path: Path, moves: Mapping[Path, Path]) -> Path:
    for old, new in moves.items():
        if path.is_relative_to(old):
            return new / path.relative_to(old)
    return path
