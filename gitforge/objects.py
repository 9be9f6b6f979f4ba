"""Builds blobs, trees and text merges with pygit2. Refs and signatures are left to git."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pygit2
from pygit2.enums import FileMode, Option

from gitforge.errors import ForgeError, hint_for_failed_write
from gitforge.git import TREE_MODE, Entry, Git

Content = str | Entry | None
"""A file's text, an object that exists already, or None to delete the file."""

_FILE_MODE = f"{FileMode.BLOB:o}"


def _shared_permissions(setting: str) -> int:
    """The permission bits that a value of core.sharedRepository grants, whatever the umask is."""
    if setting in ("", "false", "umask", "0"):
        return 0
    if setting in ("true", "group", "1"):
        granted = 0o060
    elif setting.startswith("0"):
        granted = int(setting, 8)
    else:
        granted = 0o064
    # Whoever may read a folder may also enter it.
    may_enter = (granted & 0o044) >> 2
    return granted | may_enter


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
        pygit2.option(Option.ENABLE_FSYNC_GITDIR, git.setting("core.fsync") not in ("", "none"))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Honours core.sharedRepository, which pygit2 does not."""
        granted = _shared_permissions(self.git.setting("core.sharedrepository").lower())
        usual_umask = os.umask(0o077)  # the only way to read it is to set it
        os.umask(usual_umask & ~granted)
        try:
            yield
        except (pygit2.GitError, OSError) as error:
            folder = self.git.layout.common_dir
            raise ForgeError(f"cannot write to {folder}: {error}", hint_for_failed_write(folder)) from None
        finally:
            os.umask(usual_umask)

    def tree(self, base: str | None, changes: Mapping[str, Content]) -> str:
        """`base` with the changes made, at any depth."""
        with self._writing():
            return self._changed_tree(base, changes) or self._write_tree({})

    def _changed_tree(self, base: str | None, changes: Mapping[str, Content]) -> str | None:
        """None where nothing is left, since git keeps no empty folder."""
        entries = self.git.entries(base) if base else {}
        by_folder: dict[str, dict[str, Content]] = {}
        for path, content in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                by_folder.setdefault(name, {})[rest] = content
            elif content is None:
                entries.pop(name, None)
            elif isinstance(content, Entry):
                entries[name] = content
            else:
                entries[name] = Entry(_FILE_MODE, str(self._repo.create_blob(content.encode())))
        for name, inner_changes in by_folder.items():
            old = entries.pop(name, None)
            old_tree = old.oid if old and old.mode == TREE_MODE else None
            if new_tree := self._changed_tree(old_tree, inner_changes):
                entries[name] = Entry(TREE_MODE, new_tree)
        return self._write_tree(entries) if entries else None

    def _write_tree(self, entries: Mapping[str, Entry]) -> str:
        builder = self._repo.TreeBuilder()
        for name, entry in entries.items():
            builder.insert(name, pygit2.Oid(hex=entry.oid), int(entry.mode, 8))
        return str(builder.write())

    def merge(self, base: str, ours: str, theirs: str) -> str | None:
        """A three-way merge of texts; None on a conflict."""
        with self._writing():
            merged = self._repo.merge_file_from_index(
                self._as_file(base), self._as_file(ours), self._as_file(theirs), use_deprecated=False
            )
        return merged.contents if merged and merged.automergeable else None

    def _as_file(self, text: str) -> pygit2.IndexEntry:
        return pygit2.IndexEntry("file", self._repo.create_blob(text.encode()), FileMode.BLOB)
