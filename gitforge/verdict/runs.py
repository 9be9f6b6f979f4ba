"""One suite, run whole or in part on any version of the code."""

from collections.abc import Collection, Iterable
from functools import cached_property

from gitforge.languages import placeholders
from gitforge.languages.orders import PLAIN, Order
from gitforge.languages.results import Result, State
from gitforge.model.proof_commands import needs_tests
from gitforge.verdict import suites
from gitforge.verdict.bench import Bench
from gitforge.verdict.hearing import Job
from gitforge.verdict.patch import Patch
from gitforge.verdict.suites import Suite
from gitforge.verdict.trial import Trial
from gitforge.verdict.versions import Version

# On other code than the head's, a run hangs if it takes this much longer than the suite's longest.
_HANG_FACTOR = 4
_HANG_SECONDS = 20.0

Files = Collection[str] | None
"""Test files, or None for the whole suite."""


def hang_limit(usual_seconds: float) -> float:
    return _HANG_SECONDS + _HANG_FACTOR * usual_seconds


class Results:
    """What some runs said of each test."""

    def __init__(self, by_id: dict[str, Result], trial: Trial | None = None, is_listed: bool = False) -> None:
        self.by_id = by_id
        self.trial = trial  # None if nothing had to run
        self.is_listed = is_listed  # then some were only found, and are taken to have passed

    def having(self, state: State) -> list[Result]:
        return [result for result in self.by_id.values() if result.state is state]

    @property
    def passed(self) -> list[Result]:
        return self.having(State.PASSED)

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.by_id.values() if result.failed]

    @property
    def timed_out(self) -> bool:
        return self.trial is not None and self.trial.timed_out

    @property
    def takes_orders(self) -> bool:
        return self.trial is not None and self.trial.told.takes_orders

    @cached_property
    def files(self) -> set[str]:
        return {result.file for result in self.by_id.values() if result.file}

    @cached_property
    def _by_function(self) -> dict[str, list[Result]]:
        grouped: dict[str, list[Result]] = {}
        for result in self.by_id.values():
            grouped.setdefault(result.function, []).append(result)
        return grouped

    def cases(self, test: Result) -> list[Result]:
        return self._by_function.get(test.function, [])

    def state(self, test: Result) -> State | None:
        """A file that did not load, or was skipped whole, answers for its tests."""
        result = self.by_id.get(test.id) or self.by_id.get(test.file)
        return result.state if result else None

    def fails(self, test: Result) -> bool:
        """Parameters can differ between equal runs, so an unknown case goes by its function."""
        if state := self.state(test):
            return state in (State.FAILED, State.NOT_LOADED)
        return any(case.failed for case in self.cases(test))

    def passes(self, test: Result) -> bool:
        return self.state(test) is State.PASSED

    def named_as_in(self, first: "Results") -> "Results":
        """Of the same tests. A case may be named by the time of day, so unknown ones are matched in their order."""
        by_id = dict(self.by_id)
        for function, cases in self._by_function.items():
            unknown = [case for case in cases if case.id not in first.by_id]
            unmatched = [case for case in first._by_function.get(function, ()) if case.id not in self.by_id]
            if len(unknown) == len(unmatched):
                for case, namesake in zip(unknown, unmatched, strict=True):
                    by_id[namesake.id] = by_id.pop(case.id)._replace(case=namesake.case)
        return Results(by_id, self.trial)

    def words_on(self, tests: Iterable[Result]) -> str:
        """Why the first of these failed, or else the end of the log."""
        messages = (self.by_id[test.id].message for test in tests if test.id in self.by_id)
        message = next(filter(None, messages), "")
        if self.trial is None:
            return message
        ran = self.trial.ran
        return ran._replace(output=message).tail() if message else ran.tail()


NOTHING = Results({})


class Runs:
    def __init__(self, bench: Bench, patch: Patch, suite: Suite) -> None:
        self.patch = patch
        self.suite = suite
        self.name = suite.new.everything or suite.new.changed
        self.is_opaque = False  # known after the first run
        self.bench = bench
        self._longest = 0.0
        self._first: Results | None = None  # whose names for the cases count

    @property
    def can_select(self) -> bool:
        return needs_tests(self.suite.new.changed) and not self.is_opaque

    def fitting(self, files: Iterable[str]) -> list[str]:
        """Those that its runner takes."""
        template = self.suite.new.changed
        return [path for path in files if needs_tests(template) and placeholders.expand(template, [path])]

    def command(self, version: Version, files: Files, has_old_tests: bool = False) -> str | None:
        """None if that version has none of the files."""
        runner = self.suite.old if has_old_tests else self.suite.new
        if files is None or not self.can_select:
            if runner.everything:
                return runner.everything
            files = suites.deciding_tests(self.patch, runner.changed)
        present = self.fitting(path for path in files if self.patch.has(version, path))
        if not present:
            return None
        return suites.selecting(runner.changed, present) or runner.everything or None

    def run(
        self,
        version: Version,
        files: Files,
        purpose: str,
        *,
        repeat: int = 0,
        limit: float | None = None,
        has_old_tests: bool = False,
        order: Order = PLAIN,
    ) -> Results:
        command = self.command(version, files, has_old_tests)
        if command is None:
            return NOTHING
        if limit is None and version != self.patch.head:
            limit = hang_limit(self._longest)
        trial = self.bench.run(version, command, purpose, repeat, limit, order)
        if version == self.patch.head and not order.swaps:
            self._longest = max(self._longest, trial.seconds)
        if trial.reported is None:
            whole = Result("", self.name, State.PASSED if trial.ran.code == 0 else State.FAILED)
            return Results({whole.id: whole}, trial)
        results = Results(trial.reported, trial)
        if has_old_tests:
            return results
        if self._first is None or (version == self.patch.head and files is None and not repeat and not order.only):
            self._first = results
        return results.named_as_in(self._first)

    def expect(
        self,
        version: Version,
        files: Files,
        *,
        repeat: int = 0,
        limit: float | None = None,
        has_old_tests: bool = False,
        order: Order = PLAIN,
    ) -> None:
        """Begins that run beside the others, if this suite's runner can be guarded."""
        runner = self.suite.old if has_old_tests else self.suite.new
        command = self.command(version, files, has_old_tests)
        if limit is None and not order.swaps:
            limit = hang_limit(self._longest)
        if command and runner.listing and self._first and self._first.takes_orders:
            self.bench.expect(Job(version, command, repeat, order), limit)


def files_of(tests: Iterable[Result]) -> Files:
    """None if a runner has not told some test's file."""
    files = {test.file for test in tests}
    return None if "" in files else sorted(files)


def only(tests: Iterable[Result]) -> Order:
    return Order(only=tuple(sorted({test.function for test in tests})))
