"""Parts a change into its code and its tests, and makes the versions that mix the two sides."""

import re
from collections.abc import Collection
from enum import Enum, auto
from functools import cached_property

from gitforge.languages import file_kinds
from gitforge.languages.known import LANGUAGES, MANIFESTS, any_of
from gitforge.languages.symbols import grammar_of, symbols
from gitforge.model import bounds
from gitforge.model.paths import folder_of, name_of
from gitforge.verdict.code import functions, inline, tokens
from gitforge.verdict.code.edit import Edit, is_text
from gitforge.verdict.patch import Patch
from gitforge.verdict.versions import Replacement, Version

_RUNNER_SETTINGS = any_of(language.tests.runner_settings for language in LANGUAGES)
# Folders that hold only what tests use, though no runner collects a test there
_SUPPORT_FOLDER = r"(?i)(?:^|/)(?:testdata|__\w+__)/$"
# Outside the tests' folders, such a file may be what a test expects, or the product's own data.
_MAYBE_EXPECTED = r"(?i)(?:^|[/._-])(?:fixtures?|snapshots?|golden|expected|baselines?)(?:$|[/._-])"
_MAYBE_HELPER = r"(?i)(?:^|/)(?:testing|test_?(?:util|helper|support|tool)s?|assert\w*)(?:/|\.\w+$)"
_CHECKING_NAME = r"(?i)test|check|verif|prove|proof|smoke|lint"


class Side(Enum):
    CODE = auto()
    TEST = auto()  # a test, a fixture, a snapshot or a runner's settings
    BOTH = auto()  # such as a manifest that changes a runner's settings and more


class Sides:
    """Which of a change's files are its tests. That is known only once the runners have said what they collect."""

    def __init__(self, patch: Patch, collected: Collection[str], scripts: Collection[str]) -> None:
        """`scripts` are the files that its commands run."""
        self.patch = patch
        self._collected = collected
        self._sides = {path: self._side(path) for path in patch.changes}
        self.scripts = [path for path in scripts if self._sides.get(path) is Side.CODE]
        # A script is its command's test, or an edit of it could pass any command. Alone, it is the product.
        self.is_only_scripts = bool(self.scripts) and set(self._changed_code) <= set(self.scripts)
        if not self.is_only_scripts:
            self._sides |= {path: self._side_of_script(path) for path in self.scripts}

    def _side(self, path: str) -> Side:
        if self.patch.is_told_source(path):
            return Side.CODE
        if any(bounds.matches(pattern, path) for pattern in self.patch.policy.tests):
            return Side.TEST
        if re.search(_RUNNER_SETTINGS, name_of(path)):
            return Side.TEST
        if file_kinds.kind(path) == "test":
            return Side.CODE if self._only_looks_like_a_test(path) else Side.TEST
        if path in self._collected and file_kinds.kind(path) != "source":
            return Side.TEST
        if re.search(_MAYBE_EXPECTED, path) and not file_kinds.language(path):
            return Side.BOTH
        return self._side_of_manifest(path)

    def _side_of_script(self, path: str) -> Side:
        """An old program or Makefile is part of the product too, unless its name says that it only checks."""
        is_new = self.patch.changes[path].old is None
        return Side.TEST if is_new or re.search(_CHECKING_NAME, name_of(path)) else Side.BOTH

    def _only_looks_like_a_test(self, path: str) -> bool:
        """Such as `django/test/client.py`: code in a folder of that name, where no runner finds a test."""
        folder = file_kinds.TEST_FOLDER.search(path)
        if folder is None or file_kinds.kind(name_of(path)) != "source" or not self._collected:
            return False
        prefix = path[: folder.end()]
        if folder.start() == 0 or re.search(_SUPPORT_FOLDER, prefix):
            return False
        if any(file.startswith(prefix) for file in self._collected):
            return False
        neighbours = (name_of(other) for other in self.patch.new_tree.entries if other.startswith(prefix))
        return not any(file_kinds.is_runnable_test(name) for name in neighbours)

    def _side_of_manifest(self, path: str) -> Side:
        if file_kinds.kind(path) != "config":
            return Side.CODE
        edit = self.patch.edit(path)
        for split in filter(None, (language.tests.split_manifest for language in LANGUAGES)):
            old = split(name_of(path), edit.old.decode("utf-8-sig", "replace"))
            new = split(name_of(path), edit.new.decode("utf-8-sig", "replace"))
            if edit.old and old and new and old[0] != new[0]:
                return Side.TEST if old[1] == new[1] else Side.BOTH
        return Side.CODE

    def _on(self, *sides: Side) -> list[str]:
        return [path for path, side in self._sides.items() if side in sides]

    @property
    def tests(self) -> list[str]:
        return self._on(Side.TEST, Side.BOTH)

    @property
    def code(self) -> list[str]:
        return self._on(Side.CODE, Side.BOTH)

    @property
    def support(self) -> list[str]:
        """What any test may depend on."""
        return [path for path in self.tests if path not in self._collected]

    @cached_property
    def inline(self) -> list[str]:
        """Source files whose own tests the change alters."""
        return [path for path in self.code if self.patch.changes_inline_tests(path)]

    @property
    def _changed_code(self) -> list[str]:
        return [path for path in self.code if file_kinds.kind(path) != "doc" and self._changes_code(path)]

    def _changes_code(self, path: str) -> bool:
        change = self.patch.changes[path]
        modes = {entry.mode for entry in (change.old, change.new) if entry}
        edit = self.patch.edit(path)
        if len(modes) > 1 or edit.old == edit.new:  # a mode, a link, a submodule or an empty file
            return True
        old = inline.without_tests(path, edit.old)
        new = inline.without_tests(path, edit.new)
        return not tokens.is_same_code(Edit(path, old, new))

    @cached_property
    def substance(self) -> list[str]:
        """The files that may alter what a test sees: all but tests, comments and layout."""
        return [path for path in self.code if self._changes_code(path)]

    @cached_property
    def product(self) -> list[str]:
        """The substance that a test could be expected for: no docs, no settings and no pictures."""
        return [path for path in self.substance if self._is_product(path)]

    def _is_product(self, path: str) -> bool:
        kind = file_kinds.kind(path)
        if self.patch.is_told_source(path):
            return True
        if kind == "doc" or "/." in f"/{path}":
            return False
        if kind == "config":  # deeper inside a package, it is the product's data
            folder = folder_of(path)
            return bool(folder) and not any(f"{folder}/{name}" in self.patch.new_tree.entries for name in MANIFESTS)
        return kind != "skip" or file_kinds.language(path) is not None

    @cached_property
    def mapped(self) -> list[str]:
        """The files of the proof map."""
        written = [path for path in self.product if file_kinds.kind(path) != "skip"]
        return [path for path in written if is_text(self.patch.edit(path).new)]

    @property
    def unmapped(self) -> list[str]:
        accounted_for = {*self.mapped, *self.patch.origins.values()}
        return [path for path in self.substance if path not in accounted_for and file_kinds.kind(path) != "doc"]

    @property
    def helpers(self) -> list[str]:
        """Old source that tests may assert through, such as `shop/testing.py`. It may as well be the product."""
        return [path for path in self.substance if re.search(_MAYBE_HELPER, path) and self.patch.changes[path].old]

    @cached_property
    def source_edits(self) -> list[Edit]:
        return [self.patch.edit(path) for path in self.substance if file_kinds.language(path)]

    @cached_property
    def new_functions(self) -> list[functions.Function]:
        return functions.new_functions(self.source_edits)

    @cached_property
    def defines_something(self) -> bool:
        """Whether the change adds a function, a class, a type or a constant."""
        for edit in self.source_edits:
            grammar = grammar_of(edit.path)
            old, new = (inline.without_tests(edit.path, data) for data in (edit.old, edit.new))
            if {each.name for each in symbols(grammar, new)} - {each.name for each in symbols(grammar, old)}:
                return True
        return bool(self.new_functions)

    @cached_property
    def new_words(self) -> set[bytes]:
        """Those that a changed source file has, and did not have."""
        words: set[bytes] = set()
        for edit in self.source_edits:
            words |= set(re.findall(rb"\w+", edit.new)) - set(re.findall(rb"\w+", edit.old))
        return words

    @cached_property
    def without(self) -> Version:
        """The old code with the new tests."""
        files: dict[str, Replacement] = {path: self.patch.changes[path].new for path in self._on(Side.TEST)}
        for edit in map(self.patch.edit, self.inline):
            if edit.old and edit.new:
                files[edit.path] = inline.graft(edit.path, edit.old, edit.new)
        # New comments stay, so a test that only reads them shows nothing.
        files |= {path: self.patch.changes[path].new for path in set(self.code).difference(self.substance)}
        return self.patch.base.replacing(files)

    @cached_property
    def held(self) -> Version:
        """The new code with the old tests."""
        files: dict[str, Replacement] = {path: self.patch.changes[path].old for path in self.tests}
        for edit in map(self.patch.edit, self.inline):
            if edit.old and edit.new:
                files[edit.path] = inline.graft(edit.path, edit.new, edit.old)
        return self.patch.head.replacing(files)
