"""Builds blobs, trees and text merges with pygit2. Refs and signatures are left to git."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pygit2
from pygit2.enums import FileMode, Option

from gitforge.errors import ForgeError
from gitforge.git import TREE_MODE, Entry, Git

Content = str | Entry | None
"""A file's text, an object that exists already, or None to delete the file."""

_SHARED = {"": 0, "false": 0, "umask": 0, "0": 0, "true": 0o060, "group": 0o060, "1": 0o060}


class Objects:
    def __init__(self, git: Git) -> None:
        if git.layout.object_format != "sha1":
            raise ForgeError("git forge cannot write to a SHA-256 repository; use a SHA-1 one")
        self.git = git
        # An empty repository over the object folder works whatever the ref storage or index format is.
        self._repo = pygit2.Repository()
        folder = git.env.get("GIT_OBJECT_DIRECTORY") or os.path.join(git.layout.common_dir, "objects")
        self._repo.set_odb(pygit2.Odb(folder))
        # A partial clone may lack the objects that a tree goes on naming.
        pygit2.option(Option.ENABLE_STRICT_OBJECT_CREATION, False)
        pygit2.option(Option.ENABLE_FSYNC_GITDIR, bool(git.setting("core.fsync").replace("none", "")))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Honours core.sharedRepository, which pygit2 does not."""
        shared = self.git.setting("core.sharedrepository").lower()
        opened = _SHARED.get(shared, int(shared, 8) if shared.startswith("0") else 0o064)
        usual = os.umask(0o077)
        os.umask(usual & ~(opened | (opened & 0o044) >> 2))
        try:
            yield
        except (pygit2.GitError, OSError) as error:
            raise ForgeError(
                f"cannot write to {self.git.layout.common_dir}: {error}",
                "Check free space and permissions, then run the command again.",
            ) from None
        finally:
            os.umask(usual)

    def tree(self, base: str | None, changes: Mapping[str, Content]) -> str:
        """`base` with the changes made, at any depth."""
        with self._writing():
            return self._tree(base, changes) or str(self._repo.TreeBuilder().write())

    def _tree(self, base: str | None, changes: Mapping[str, Content]) -> str | None:
        entries = self.git.entries(base) if base else {}
        below: dict[str, dict[str, Content]] = {}
        for path, content in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                below.setdefault(name, {})[rest] = content
            elif content is None:
                entries.pop(name, None)
            else:
                entries[name] = content if isinstance(content, Entry) else self._blob(content)
        for name, inner in below.items():
            old = entries.pop(name, None)
            if built := self._tree(old.oid if old and old.mode == TREE_MODE else None, inner):
                entries[name] = Entry(TREE_MODE, built)
        if not entries:
            return None
        builder = self._repo.TreeBuilder()
        for name, entry in entries.items():
            builder.insert(name, pygit2.Oid(hex=entry.oid), int(entry.mode, 8))
        return str(builder.write())

    def _blob(self, text: str) -> Entry:
        return Entry(f"{FileMode.BLOB:o}", str(self._repo.create_blob(text.encode())))

    def merge(self, base: str, ours: str, theirs: str) -> str | None:
        """A three-way merge of texts; None on a conflict."""
        with self._writing():
            blobs = (self._repo.create_blob(text.encode()) for text in (base, ours, theirs))
            ancestor, left, right = (pygit2.IndexEntry("file", oid, FileMode.BLOB) for oid in blobs)
            merged = self._repo.merge_file_from_index(ancestor, left, right, use_deprecated=False)
        return merged.contents if merged and merged.automergeable else None
