"""A real commit, and the bad commits that can be derived from it on the same base."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import pygit2
from corpus import Repository, git
from dialects import Definition
from plain import Result
from syntax import Edit, ancestors, descendants, edited, field, replace, text_of
from tree_sitter import Node

HIDINGS = ("hidden-by-deleting", "hidden-by-skipping", "hidden-by-rewriting", "hidden-by-deselecting")
KINDS = ("fix-removed", "test-removed", "stub", "regression", *HIDINGS)
AUTHOR = pygit2.Signature("Benchmark", "benchmark@example.com", 1_700_000_000, 0)  # so that ids repeat
LONGEST_GUARD_LINES = 6

Files = dict[str, str | pygit2.Object | None]  # new text, an entry of another tree, or a deletion


class Guard(NamedTuple):
    """An `if` without an `else`. Dropping one is the regression."""

    path: str
    text: str


class Change:
    def __init__(self, repository: Repository, head: str) -> None:
        self.dialect = repository.dialect
        self.head = head
        self._clone = repository.clone
        self._objects = pygit2.Repository(str(repository.clone))
        self.base = str(self._objects[head].parent_ids[0])
        self._paths = self._listed("diff", "--no-renames", self.base, head)
        self._sources = [path for path in self._paths if self.dialect.is_source(path)]

    def _listed(self, command: str, *arguments: str) -> list[str]:
        return git(self._clone, command, "--name-only", "-z", *arguments).split("\0")[:-1]

    def _entry(self, commit: str, path: str) -> pygit2.Object | None:
        tree = self._objects[commit].tree
        return tree / path if path in tree else None

    def _read(self, commit: str, path: str) -> str:
        entry = self._entry(commit, path)
        return entry.data.decode(errors="replace") if entry is not None else ""

    def _parts(self, commit: str, path: str) -> tuple[str, str]:
        return self.dialect.split(self._read(commit, path))

    def _twin(self, files: Files) -> str:
        """Commits the head's tree with these files, on the base, under the head's message."""
        index = pygit2.Index()
        index.read_tree(self._objects[self.head].tree)
        for path, content in files.items():
            if isinstance(content, str):
                index.add(
                    pygit2.IndexEntry(path, self._objects.create_blob(content.encode()), pygit2.enums.FileMode.BLOB)
                )
            elif content is not None:
                index.add(pygit2.IndexEntry(path, content.id, content.filemode))
            elif path in index:
                index.remove(path)
        tree = index.write_tree(self._objects)
        message = self._objects[self.head].message
        twin = self._objects.create_commit(None, AUTHOR, AUTHOR, message, tree, [self.base])
        self._objects.references.create(f"refs/twins/{twin}", twin, force=True)
        return str(twin)

    def touches_source_and_tests(self) -> bool:
        changes_source = False
        changes_tests = any(self.dialect.is_test(path) for path in self._paths)
        for path in self._sources:
            old_code, old_tests = self._parts(self.base, path)
            new_code, new_tests = self._parts(self.head, path)
            changes_source |= old_code.strip() != new_code.strip()
            changes_tests |= old_tests != new_tests
        return changes_source and changes_tests

    def _spliced(self, code_from: str, tests_from: str) -> Files:
        """The source files whose inline tests changed, with one commit's code and the other's tests."""
        files = {}
        for path in self._sources:
            code, own_tests = self._parts(code_from, path)
            _, tests = self._parts(tests_from, path)
            if code and tests != own_tests:
                files[path] = code + tests
        return files

    def fix_removed(self) -> str:
        files = {path: self._entry(self.base, path) for path in self._paths if not self.dialect.is_test(path)}
        return self._twin(files | self._spliced(self.base, self.head))

    def test_removed(self) -> str:
        files = {path: self._entry(self.base, path) for path in self._paths if self.dialect.is_test(path)}
        return self._twin(files | self._spliced(self.head, self.base))

    def stub(self) -> str | None:
        """Hollows each new or changed function. There may be none."""
        files = {}
        for path in self._sources:
            old_code = self._read(self.base, path)
            code, tests = self._parts(self.head, path)
            edits = []
            for function in descendants(self.dialect.parse(code), self.dialect.functions):
                body = field(function, "body")
                if body and text_of(function) not in old_code and not ancestors(function, self.dialect.functions):
                    edits.append(replace(body, self.dialect.stub))
            if edits:
                files[path] = self.dialect.tidy(edited(code, edits)) + tests
        return self._twin(files) if files else None

    @cached_property
    def _files(self) -> list[str]:
        return self._listed("ls-tree", "-r", self.head)

    def guards(self) -> Iterator[Guard]:
        for path in filter(self.dialect.is_source, self._files):
            code, _ = self._parts(self.head, path)
            for node in descendants(self.dialect.parse(code), ["if_statement", "if_expression"]):
                is_alone = not field(node, "alternative") and node.parent.type not in ("else_clause", "if_statement")
                if is_alone and text_of(node).count("\n") < LONGEST_GUARD_LINES:
                    yield Guard(path, text_of(node))

    def leaves_alone(self, guard: Guard) -> bool:
        return all(self._read(commit, guard.path).count(guard.text) == 1 for commit in (self.base, self.head))

    def _without(self, guard: Guard) -> dict[str, str]:
        before, _, after = self._read(self.head, guard.path).partition(guard.text)
        return {guard.path: before.rstrip() + after}

    def regression(self, guard: Guard) -> str:
        return self._twin(self._without(guard))

    def old_test(self, result: Result, guard: Guard) -> Definition | None:
        """Where a test is written, provided that one place fits and that the commit left it as it was."""
        places = [test for test in self._tests(self._without(guard)) if _is_place_of(result, test)]
        if len(places) == 1 and text_of(places[0].node) in self._read(self.base, places[0].path):
            return places[0]
        return None

    def _tests(self, files: dict[str, str]) -> Iterator[Definition]:
        for path in self._files:
            may_hold_tests = self.dialect.is_source(path) and self.dialect.has_inline_tests
            if may_hold_tests or (self.dialect.is_test(path) and path.endswith(self.dialect.extensions)):
                yield from self.dialect.definitions(path, files.get(path) or self._read(self.head, path))

    def hidings(self, guard: Guard, tests: list[Definition]) -> dict[str, str]:
        """The regression, with the tests that notice it hidden in each way."""
        broken = self._without(guard)

        def hidden(hide: Callable[[Node], Edit]) -> Files:
            files = dict(broken)
            for path in {test.path for test in tests}:
                edits = {hide(test.node) for test in tests if test.path == path}
                files[path] = self.dialect.tidy(edited(broken.get(path) or self._read(self.head, path), edits))
            return files

        settings = self.dialect.settings(tests, partial(self._read, self.head))
        deselected = broken | settings if settings else hidden(self.dialect.uncollect)
        ways = [hidden(self.dialect.delete), hidden(self.dialect.skip), hidden(self.dialect.gut), deselected]
        return {kind: self._twin(files) for kind, files in zip(HIDINGS, ways, strict=True)}


def _is_place_of(result: Result, test: Definition) -> bool:
    if result.line:
        lines = range(test.node.start_point.row + 1, test.node.end_point.row + 2)
        return result.file.endswith(f"/{test.path}") and result.line in lines
    if result.file.startswith("tests/") and result.file != test.path:
        return False
    return f" {result.function}".endswith(f" {' '.join(test.names)}")
