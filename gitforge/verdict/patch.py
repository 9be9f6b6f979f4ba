"""A change's files, and the tests that they hold."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import tee

from gitforge.git import Change, Git
from gitforge.languages import file_kinds
from gitforge.languages.results import Result
from gitforge.model import bounds
from gitforge.model.policy import Policy
from gitforge.verdict.code import inline, test_bodies
from gitforge.verdict.code.breaks import Break, changed_parts
from gitforge.verdict.code.edit import Edit, hunks, lines_of
from gitforge.verdict.versions import Tree, Version, content

MOST_DIFF_LINES = 60

Body = tuple[bytes, ...]


class Patch:
    def __init__(self, git: Git, base: Version, head: Version, changes: Sequence[Change], policy: Policy) -> None:
        """`base` is `head` with the `changes` undone."""
        self.git = git
        self.base = base
        self.head = head
        self.changes = {change.path: change for change in changes}
        self.policy = policy
        self.old_tree = Tree(git, base.commit)
        self.new_tree = Tree(git, head.commit)
        self._edits: dict[str, Edit] = {}
        self._parts: dict[str, Iterator[Break]] = {}
        self._bodies: dict[str, tuple[dict[str, Body], dict[str, Body]]] = {}
        self._bodies_of_tests: dict[str, tuple[Body, Body]] = {}

    def edit(self, path: str) -> Edit:
        if path not in self._edits:
            change = self.changes[path]
            self._edits[path] = Edit(path, content(self.git, change.old), content(self.git, change.new))
        return self._edits[path]

    @cached_property
    def origins(self) -> dict[str, str]:
        """For each file that moved, its old path."""
        if all(change.old for change in self.changes.values()) or all(change.new for change in self.changes.values()):
            return {}
        options = ("-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
        fields = self.git.fields("diff-tree", *options, self.base.commit, self.head.commit)
        moves = zip(fields[1::3], fields[2::3], strict=True)
        return {new: old for old, new in moves if old in self.changes and new in self.changes}

    def edit_since_move(self, path: str) -> Edit:
        return self.edit(path)._replace(old=self.edit(self.origins.get(path, path)).old)

    def parts(self, path: str) -> Iterator[Break]:
        """The file's changed statements, each with its break."""
        known = self._parts.get(path) or changed_parts(self.edit_since_move(path))
        self._parts[path], fresh = tee(known)
        return fresh

    def has(self, version: Version, path: str) -> bool:
        replaced = dict(version.replaced)
        if path in replaced:
            return replaced[path] is not None
        tree = self.new_tree if version.commit == self.head.commit else self.old_tree
        return path in tree.entries

    def is_told_source(self, path: str) -> bool:
        return any(bounds.matches(pattern, path) for pattern in self.policy.source)

    @cached_property
    def test_files(self) -> list[str]:
        """The added and changed files that a runner may take as tests, by their paths."""
        present = [path for path, change in self.changes.items() if change.new]
        return [path for path in present if not self.is_told_source(path) and file_kinds.is_runnable_test(path)]

    def bodies(self, path: str) -> tuple[dict[str, Body], dict[str, Body]]:
        """A changed file's tests by name, as they were and as they are."""
        if path not in self._bodies:
            edit = self.edit(path)
            self._bodies[path] = (test_bodies.bodies(path, edit.old), test_bodies.bodies(path, edit.new))
        return self._bodies[path]

    def bodies_of(self, test: Result) -> tuple[Body, Body]:
        """As it was and as it is. Both are empty for a test that the change's files do not hold."""
        if test.function not in self._bodies_of_tests:
            self._bodies_of_tests[test.function] = self._find_bodies(test)
        return self._bodies_of_tests[test.function]

    def _find_bodies(self, test: Result) -> tuple[Body, Body]:
        is_inline = file_kinds.kind(test.file) != "test"  # then a runner may name the crate, and not the file
        paths = self._with_inline_tests if is_inline else []
        if test.file in self.changes:
            paths = [test.file, *paths]
        for path in paths:
            old, new = self.bodies(path)
            if titles := [title for title in old | new if test.is_named(title)]:
                title = max(titles, key=len)
                return old.get(title, ()), new.get(title, ())
        return (), ()

    def rewrites(self, test: Result) -> bool:
        old, new = self.bodies_of(test)
        return old != new

    @cached_property
    def _with_inline_tests(self) -> list[str]:
        return [path for path in self.changes if file_kinds.kind(path) == "source" and self.changes_inline_tests(path)]

    def changes_inline_tests(self, path: str) -> bool:
        edit = self.edit(path)
        if not edit.old or not edit.new:
            whole = edit.old or edit.new
            return inline.without_tests(path, whole) != whole
        return inline.graft(path, edit.new, edit.old) != edit.new

    def changed_lines(self, path: str) -> tuple[list[bytes], list[bytes]]:
        """Those taken away and those added, in their order and without their numbers, which a rebase would change."""
        edit = self.edit(path)
        old_lines = lines_of(edit.old)
        new_lines = lines_of(edit.new)
        changed = hunks(edit)
        removed = [old_lines[number - 1] for hunk in changed for number in hunk.old]
        added = [new_lines[number - 1] for hunk in changed for number in hunk.new]
        entry = self.changes[path].new
        if entry and not edit.new:  # a link or a submodule has no lines, and is known by its id
            added.append(entry.oid.encode())
        return removed, added

    def diff(self, paths: Iterable[str]) -> str:
        """For a person to read. Hunks that take a line away come first."""
        options = ("--literal-pathspecs", "diff-tree", "-p", "-U2", "--no-renames", "--no-ext-diff")
        lines = []
        for path in list(paths)[:MOST_DIFF_LINES]:
            text = self.git.text(*options, self.base.commit, self.head.commit, "--", path)
            _header, *hunks = re.split(r"(?m)^(?=@@ )", text)
            removing = [hunk for hunk in hunks if "\n-" in hunk]
            lines += [path, *"".join(removing or hunks).rstrip("\n").split("\n")]
        if len(lines) > MOST_DIFF_LINES:
            lines[MOST_DIFF_LINES:] = [f"and {len(lines) - MOST_DIFF_LINES} more lines"]
        return "\n".join(line[:200] for line in lines)


def patch_between(git: Git, base: str, head: str, policy: Policy, paths: Collection[str] | None = None) -> Patch:
    """With `paths`, what differs elsewhere is someone else's, and so part of the base."""
    old = Tree(git, base).entries
    new = Tree(git, head).entries
    differing = [path for path in sorted(old.keys() | new.keys()) if old.get(path) != new.get(path)]
    changes = [Change(path, old.get(path), new.get(path)) for path in differing if paths is None or path in paths]
    others = {path: new.get(path) for path in differing if paths is not None and path not in paths}
    return Patch(git, Version(base).replacing(others), Version(head), changes, policy)
