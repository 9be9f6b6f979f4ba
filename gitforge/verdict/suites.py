"""Which commands run a change's tests."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gitforge.languages import file_kinds, placeholders, runners
from gitforge.languages.known import ENTRY_STEMS, MANIFESTS, language_of
from gitforge.model.paths import folder_of, name_of, stem_of
from gitforge.model.proof_commands import Runner, needs_tests
from gitforge.verdict.patch import Patch

MOST_COMMAND_BYTES = 100_000  # Linux takes 128 KiB in one argument


class Suite(NamedTuple):
    new: Runner
    old: Runner  # as the base runs it
    files: list[str]  # the changed files that it answers for; none if the change is elsewhere
    sample: str = ""  # one of the tests of such a suite

    @classmethod
    def of(cls, command: str, files: list[str]) -> "Suite":
        """With a placeholder, a command has no way to run everything."""
        runner = Runner(command, "" if needs_tests(command) else command, source="")
        return cls(runner, runner, files)


def _may_matter(path: str) -> bool:
    """For docs and files such as `.github/`, the suites run if they can, and within the budget."""
    return file_kinds.kind(path) != "doc" and not path.startswith(".")


def learn(patch: Patch) -> list[Suite]:
    """Those of the changed files first, and then those of the repository's other packages."""
    return of_files(patch, list(filter(_may_matter, patch.changes)), with_the_others=True)


def of_files(patch: Patch, files: list[str], with_the_others: bool = False) -> list[Suite]:
    if patch.policy.suite:
        return [Suite.of(patch.policy.suite, files)]
    packages = _Packages(patch)
    suites: dict[str, Suite] = {}
    for path in files:
        if suite := packages.suite(path):
            known = suites.setdefault(suite.new.everything, suite)
            known.files.append(path)
    for path in packages.samples() if with_the_others else ():
        if suite := packages.suite(path):
            suites.setdefault(suite.new.everything, suite._replace(sample=path))
    return list(suites.values())


class _Packages:
    """Learning a command reads several files, so it is done once for each language and package."""

    def __init__(self, patch: Patch) -> None:
        self._patch = patch
        manifests = (path for path in patch.new_tree.entries if name_of(path) in MANIFESTS)
        self._folders = {folder_of(path) for path in manifests}
        self._learnt: dict[tuple[str, str], tuple[Runner | None, Runner | None]] = {}

    def _package(self, path: str) -> str:
        folder = folder_of(path)
        while folder and folder not in self._folders:
            folder = folder_of(folder)
        return folder

    def _outside_fixtures(self, path: str) -> str:
        """A project inside a folder of test data is data for the project around it."""
        test_folder = file_kinds.TEST_FOLDER.search(path)
        if test_folder and len(self._package(path)) >= test_folder.end():
            return path[: test_folder.end()] + "data"
        return path

    def suite(self, path: str) -> Suite | None:
        path = self._outside_fixtures(path)
        key = (language_of(path).name, self._package(path))
        if key not in self._learnt:
            self._learnt[key] = (runners.runner(self._patch.new_tree, path), runners.runner(self._patch.old_tree, path))
        new, old = self._learnt[key]
        if self._is_new(key[1]):  # the base would lend it a neighbour's command
            old = None
        either = new or old
        return Suite(either, old or either, []) if either else None

    def _is_new(self, package: str) -> bool:
        return bool(package) and not any(path.startswith(f"{package}/") for path in self._patch.old_tree.entries)

    def samples(self) -> list[str]:
        """A file for each language and package that may have tests."""
        samples: dict[tuple[str, str], str] = {}
        for path in self._patch.new_tree.kinds:
            if file_kinds.is_runnable_test(path) and self._outside_fixtures(path) == path:
                samples.setdefault((language_of(path).name, self._package(path)), path)
        return list(samples.values())


def related_tests(patch: Patch) -> list[str]:
    """The test files that name a changed file, or lie beside one."""
    paths = list(filter(_may_matter, patch.changes))
    words = {word for path in paths for word in _names_for(path)}
    folders = {folder_of(path) for path in paths}
    naming = re.compile("|".join(map(re.escape, sorted(words))) or "(?!)")
    related = []
    for path in filter(file_kinds.is_runnable_test, patch.new_tree.kinds):
        is_beside = folder_of(path) in folders
        if is_beside or naming.search(path) or naming.search(patch.new_tree.blob(path).decode(errors="replace")):
            related.append(path)
    return related


def _names_for(path: str) -> list[str]:
    """A package's entry and a data file go by their folder's name too."""
    stem = stem_of(path)
    is_known_by_folder = stem in ENTRY_STEMS or not file_kinds.language(path)
    names = [stem, name_of(folder_of(path))] if is_known_by_folder else [stem]
    return [name for name in names if name]


def selecting(template: str, files: Iterable[str]) -> str | None:
    """None where no file fits the command, or too many do."""
    command = placeholders.expand(template, files)
    return command if command and len(command.encode(errors="replace")) < MOST_COMMAND_BYTES else None


def deciding_tests(patch: Patch, template: str) -> Collection[str]:
    """What a placeholder stands for: the changed tests, or else the old ones that may decide."""
    if selecting(template, patch.test_files):
        return patch.test_files
    related = related_tests(patch)
    if selecting(template, related):
        return related
    return list(filter(file_kinds.is_runnable_test, patch.new_tree.kinds))
