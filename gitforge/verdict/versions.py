"""The states of the code that commands run on, and their files."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from gitforge.git import EMPTY_TREE, Entry, Git
from gitforge.languages import file_kinds
from gitforge.languages.file_kinds import Kind

Replacement = Entry | bytes | None
"""An object that exists already, a file's content, or None for no file."""


class Version(NamedTuple):
    """A commit, with some of its files replaced."""

    commit: str  # the empty tree before a repository's first commit
    replaced: tuple[tuple[str, Replacement], ...] = ()

    def replacing(self, files: Mapping[str, Replacement]) -> "Version":
        replaced = dict(self.replaced) | dict(files)
        return Version(self.commit, tuple((path, replaced[path]) for path in sorted(replaced)))


def content(git: Git, entry: Entry | None) -> bytes:
    """Nothing for a link, a submodule or a missing file."""
    if entry is None or not entry.mode.startswith("100"):
        return b""
    blob = git.read(entry.oid)
    return blob.data if blob else b""


class Tree:
    """A commit's files."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self.entries = git.files(commit) if commit != EMPTY_TREE else {}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        kinds = {path: file_kinds.kind(path) for path in self.entries}
        return {path: kind for path, kind in kinds.items() if kind != "skip"}

    def blob(self, path: str) -> bytes:
        return content(self._git, self.entries.get(path))
