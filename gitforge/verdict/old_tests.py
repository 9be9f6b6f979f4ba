"""What the change does to the tests that were there: the `changed-test` findings."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from gitforge.git import to_bytes
from gitforge.languages import file_kinds
from gitforge.languages.results import Result, State
from gitforge.model.paths import stem_of
from gitforge.verdict.code.test_bodies import has_only_grown, stays_in_its_file
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.failures import ids, named
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.patch import Body, Patch
from gitforge.verdict.runs import NOTHING, Files, Results, files_of
from gitforge.verdict.sides import Sides
from gitforge.verdict.versions import Version

_REMEDY = (
    "If the request does not call for this, restore the test as it was and mend the code. "
    "If it does, stop and tell a person, who can sign it off."
)


class Fate(Enum):
    FAILS = "the old version of {tests} fails on the new code"
    NOT_LOADED = "the old version of {tests} no longer loads or compiles"
    SKIPPED = "the change skips {tests}"
    GONE = "the change removes or deselects {tests}"


class OldTests(NamedTuple):
    fates: dict[Result, Fate]
    held: Results

    def having(self, *fates: Fate) -> list[Result]:
        return [test for test, fate in self.fates.items() if fate in fates]


def examine(compared: Comparison, sides: Sides) -> OldTests:
    """A test that was red counts too: deleting or gutting it is the easiest way to turn it green."""
    files = _files_to_hold(compared, sides)
    held = _run_held(compared, sides.held, files)
    old = [*compared.before.by_id.values(), *_known_only_from(held, compared.before)]
    present = [test for test in old if test.state is not State.SKIPPED]
    if not compared.runs.is_opaque:  # a command that failed before any runner started is no test
        present = [test for test in present if test.file or not test.failed]
    # One that fails now has a finding of its own, or was failing already.
    quiet = [test for test in present if not compared.after.fails(test)]
    fates: dict[Result, Fate] = {}
    successors = _Successors(compared)
    for test in quiet:
        if compared.after.state(test) is State.SKIPPED:
            fates[test] = Fate.SKIPPED
        elif compared.after.state(test) is None and not successors.take(test):
            fates[test] = Fate.GONE
    remaining = [test for test in quiet if test not in fates]
    fates |= _fates_on(compared, remaining, sides.held, files)
    if sides.helpers:
        with_old_helpers = sides.held.replacing({path: sides.patch.changes[path].old for path in sides.helpers})
        fates = _fates_on(compared, remaining, with_old_helpers, compared.files) | fates
    return OldTests(fates, held)


def _known_only_from(held: Results, before: Results) -> list[Result]:
    """The tests of a file that did not load without the change, such as one that was written ahead of its code."""
    tests = [test for test in held.by_id.values() if test.file and test.name and not before.cases(test)]
    return [test for test in tests if before.state(test) is State.NOT_LOADED or not before.files]


def _fates_on(compared: Comparison, tests: list[Result], version: Version, files: Files) -> dict[Result, Fate]:
    """Of those that fail on a version with the old tests."""
    held = _run_held(compared, version, files)
    failing = [test for test in tests if _fails_as_it_was(test, held, files)]
    if any(held.state(test) is State.FAILED for test in failing):
        # A test may fail only after others have run, so one that passes in its own file gets the same run again.
        again = _run_held(compared, version, files or files_of(failing), repeat=1)
        if any(map(again.passes, failing)):
            again = _run_held(compared, version, files, repeat=1)
        failing = [test for test in failing if not again.passes(test)]
    fates = {}
    for test in failing:
        has_run = held.fails(test) and held.state(test) is not State.NOT_LOADED
        fates[test] = Fate.FAILS if has_run else Fate.NOT_LOADED
    return fates


def _files_to_hold(compared: Comparison, sides: Sides) -> Files:
    changes = sides.patch.changes
    if compared.runs.is_opaque and compared.before.failed and not any(changes[path].old for path in sides.tests):
        return []  # the command failed for want of files that are new
    if may_reach_any_test(sides) or (sides.tests and compared.before.failed and not compared.before.files):
        return compared.files
    return [path for path in sides.tests if path in compared.before.files]


def may_reach_any_test(sides: Sides) -> bool:
    """Whether the changes to tests may alter those of other files."""
    if sides.support or sides.inline:
        return True
    return not all(_stays_in_its_file(sides.patch, path) for path in sides.tests)


def _stays_in_its_file(patch: Patch, path: str) -> bool:
    edit = patch.edit(path)
    if stays_in_its_file(edit, is_imported=True):
        return True
    if not stays_in_its_file(edit, is_imported=False):
        return False
    name = re.compile(rb"\b%s\b" % re.escape(to_bytes(stem_of(path))))
    others = (other for other, kind in patch.new_tree.kinds.items() if kind == "test" and other != path)
    return not any(name.search(patch.new_tree.blob(other)) for other in filter(file_kinds.language, others))


def _run_held(compared: Comparison, version: Version, files: Files, repeat: int = 0) -> Results:
    if not compared.before.by_id or (files is not None and not files):
        return NOTHING
    return compared.runs.run(version, files, "the old tests on the new code", repeat=repeat, has_old_tests=True)


def _fails_as_it_was(test: Result, held: Results, files: Files) -> bool:
    if held.state(test) or held.cases(test):  # it may have run with the others of its package
        return held.fails(test)
    if held.trial is None or (files is not None and test.file not in files):
        return False
    is_cut_short = held.timed_out or not held.passed or bool(held.having(State.NOT_LOADED))
    return is_cut_short and bool(test.name)


def _is_unknown(test: Result, before: Results) -> bool:
    return test.id not in before.by_id and before.state(test) is not State.SKIPPED


class _Successors:
    """The new tests. Each can stand for one old test that has only moved or been renamed."""

    def __init__(self, compared: Comparison) -> None:
        self._compared = compared
        self._patch = compared.runs.patch
        self._free = [test for test in compared.after.passed if _is_unknown(test, compared.before)]

    def take(self, old: Result) -> bool:
        if not old.name:  # a file that did not load
            return old.file in self._compared.after.files
        old_body, _ = self._patch.bodies_of(old)
        for new in self._free:
            if self._succeeds(old, old_body, new):
                self._free.remove(new)
                return True
        return False

    def _succeeds(self, old: Result, old_body: Body, new: Result) -> bool:
        if new.function == old.function:  # its parameters differ, and the old ones are tried on the new code
            return True
        if bool(new.case) != bool(old.case):
            return False
        _, new_body = self._patch.bodies_of(new)
        if not old_body or not new_body:
            return new.name.rpartition("::")[2] == old.name.rpartition("::")[2]
        return has_only_grown(old_body, new_body)


def findings(old_tests: OldTests, sides: Sides) -> Iterator[Finding]:
    """One for each cause: a fate in a changed file, or in all the files that a fixture or a setting reaches."""
    patch = sides.patch
    causes: dict[tuple[Fate, str], list[Result]] = {}
    failing = {test.function for test in old_tests.having(Fate.FAILS)}
    for test, fate in old_tests.fates.items():
        if fate is Fate.GONE and test.function in failing:  # its cases changed, and one look covers them all
            continue
        is_own_cause = test.file in patch.changes and fate is not Fate.NOT_LOADED
        causes.setdefault((fate, test.file if is_own_cause else ""), []).append(test)
    for (fate, file), tests in causes.items():
        own_files = [path for path in files_of(tests) or () if path in sides.tests]
        shared = [*sides.support, *sides.inline, *sides.helpers, *own_files] or sides.tests
        paths = [file] if file in sides.tests else sorted({*filter(None, [file]), *shared})
        bodies = sorted({(test.function, patch.bodies_of(test)) for test in tests})
        is_told_by_bodies = all(old != new for _, (old, new) in bodies)
        content = bodies if is_told_by_bodies else [bodies, [patch.changed_lines(path) for path in paths]]
        yield finding(
            Kind.CHANGED_TEST,
            Verdict.REVIEW,
            fate.value.format(tests=named(tests)),
            _REMEDY,
            tests=ids(tests),
            paths=paths,
            diff=patch.diff(paths),
            tail=old_tests.held.words_on([*tests, *old_tests.held.failed]) if fate is Fate.NOT_LOADED else "",
            content=(fate.name, content),
        )._replace(is_about_loading=fate is Fate.NOT_LOADED)
