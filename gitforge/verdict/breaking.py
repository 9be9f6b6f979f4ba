"""Tries a change's breaks on one suite, with as few tests as will tell."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from gitforge.languages.known import all_reports, any_of, language_of
from gitforge.languages.orders import Order
from gitforge.languages.results import Result, State
from gitforge.verdict import suites
from gitforge.verdict.bench import Bench
from gitforge.verdict.break_runs import Answer, Breaks, run_within
from gitforge.verdict.budget import Budget
from gitforge.verdict.code import marks
from gitforge.verdict.code.breaks import Break
from gitforge.verdict.code.source import syntax_of
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.failures import MISSING_NAME, ids
from gitforge.verdict.findings import LineState, Way
from gitforge.verdict.runs import Files, Results, files_of, hang_limit
from gitforge.verdict.swapping import Swapping
from gitforge.verdict.versions import Version

# All that a command with no report can tell us of a break that does not compile
_DID_NOT_COMPILE = rf"{MISSING_NAME}|: (?:fatal )?error[:\[ ]|\bSyntaxError\b|(?i:syntax|parse) error"
_CRASH_AT_START = any_of(reports.crash for reports in all_reports())

_MOST_BESIDE = 50  # each holds a copy of its file


class Breaking:
    def __init__(
        self,
        bench: Bench,
        compared: Comparison,
        shown: Sequence[Result],
        flaky: Collection[str],
        budget: Budget,
        wants_each: bool,
    ) -> None:
        """`wants_each` asks for every shown test that notices a break, and not just for one."""
        self._bench = bench
        self._compared = compared
        self._runs = compared.runs
        self._head = compared.runs.patch.head
        self._budget = budget
        self._wants_each = wants_each
        self._shown = set(ids(shown))
        sound = [test for test in compared.after.passed if test.id not in flaky]
        self._tests = sorted(sound, key=self._unlikeliness)
        self._run_by_a_test: set[int] = set()
        self.answers: dict[int, Answer] = {}

    def _unlikeliness(self, test: Result) -> tuple[bool, bool, bool]:
        changes = self._runs.patch.changes
        return test.id not in self._shown, not self._compared.is_changed(test), test.file not in changes

    @cached_property
    def _likely_files(self) -> Files:
        """None if the suite can only run whole."""
        patch = self._runs.patch
        files = files_of(test for test in self._tests if test.id in self._shown or test.file in patch.changes)
        if files is None or not self._runs.can_select:
            return None
        return files or sorted(self._compared.after.files.intersection(suites.related_tests(patch)))

    def try_likely_tests(self, breaks: Breaks) -> None:
        files = self._likely_files
        swapping = Swapping(self._compared, self._tests, self._budget, breaks)
        self._run_by_a_test |= swapping.run_by_a_test
        self.answers |= swapping.answers(files or (), self._wants_each)
        if not files or not self._runs.suite.files:
            return
        self._try_each_on_disk(self._without_unmarked(self._open(breaks), files), files)

    def try_all_tests(self, breaks: Breaks) -> None:
        """Where the budget cut the suite short, nothing can be said of all its tests."""
        if self._compared.files is not None:
            return
        waiting = self._open(breaks)
        reached = self._without_unmarked(waiting, None)
        self.answers |= dict.fromkeys(waiting.keys() - reached.keys(), Answer(LineState.NOT_RUN))
        self._try_each_on_disk(reached, None)

    def _open(self, breaks: Breaks) -> Breaks:
        return {number: broken for number, broken in breaks.items() if number not in self.answers}

    def _without_unmarked(self, breaks: Breaks, files: Files) -> Breaks:
        """Less those whose statements these tests surely do not run."""
        entrances: dict[str, dict[int, int]] = {}
        for number, broken in breaks.items():
            if broken.entrance is not None and number not in self._run_by_a_test:
                entrances.setdefault(broken.path, {})[number] = broken.entrance
        if not entrances:
            return breaks
        folder = self._bench.spare_folder()
        contents = {}
        with_a_mark: set[int] = set()
        for path, offsets in entrances.items():
            contents[path], numbers = marks.at_statements(path, self._runs.patch.edit(path).new, offsets, str(folder))
            with_a_mark |= numbers
        if not with_a_mark:
            return breaks
        results = self._run(self._head.replacing(contents), files, "which changed statements run", self._order(files))
        self._run_by_a_test |= marks.left_in(folder)
        if results is None or not self._all_pass(results, files):
            return breaks
        unmarked = with_a_mark - self._run_by_a_test
        return {number: broken for number, broken in breaks.items() if number not in unmarked}

    def _try_each_on_disk(self, breaks: Breaks, files: Files) -> None:
        """Runs beside these begin at the other end."""
        due = {number: broken for number, broken in breaks.items() if broken.way is not Way.NONE}
        order = self._order(files) if self._wants_each else self._until_a_new_failure(files)
        if not self._budget.is_spent:
            for broken in reversed(list(due.values())[1:_MOST_BESIDE]):
                self._runs.expect(self._version(broken), files, limit=self._budget.cut(self._limit), order=order)
        for number, broken in due.items():
            self._try_on_disk(number, broken, files, order)

    def _try_on_disk(self, number: int, broken: Break, files: Files, order: Order) -> None:
        purpose = f"with {broken.path}:{broken.line} broken"
        results = self._run(self._version(broken), files, purpose, order)
        if results is None:
            return
        failing = self._failing(results, files, broken)
        if self._did_not_compile(results, failing):
            self.answers[number] = Answer(LineState.NOT_CHECKED, compiles=False)
        elif noticing := self._steady(failing, broken, purpose):
            self.answers[number] = Answer(LineState.PINNED, ids(noticing))
        elif files is None and self._all_pass(results, files):
            self.answers[number] = Answer(LineState.UNNOTICED)

    def _order(self, files: Files) -> Order:
        """A test may mind a hasty build, so the unbroken code gets one too. For a whole suite that does not pay."""
        return Order(builds_hastily=any(language_of(file).tests.can_build_hastily for file in files or ()))

    def _until_a_new_failure(self, files: Files) -> Order:
        after = self._compared.after
        if after.having(State.NOT_LOADED):
            return self._order(files)
        return self._order(files)._replace(ignored=tuple(ids(after.failed)), stops_early=True)

    def _failing(self, results: Results, files: Files, broken: Break) -> list[Result]:
        passing = self._passing(files) if results.failed else []
        has_crashed = any(re.search(_CRASH_AT_START, test.message) for test in results.having(State.NOT_LOADED))
        may_not_compile = broken.way is Way.PUT_BACK or not syntax_of(broken.path).statements.breaks_compile
        if may_not_compile and not has_crashed:
            return [test for test in passing if results.state(test) is State.FAILED]
        has_not_started = self._runs.name in ids(results.failed)
        return passing if has_not_started else list(filter(results.fails, passing))

    def _did_not_compile(self, results: Results, failing: Sequence[Result]) -> bool:
        if results.trial and results.trial.reported is None and self._runs.is_opaque:
            return bool(failing) and re.search(_DID_NOT_COMPILE, results.trial.ran.output) is not None
        unloaded = [test for test in results.failed if not test.file or not test.name]
        return not failing and any(not self._compared.after.fails(test) for test in unloaded)

    def _steady(self, failing: list[Result], broken: Break, purpose: str) -> list[Result]:
        """The changed tests have passed twice by now. Any other must fail again, and pass again unbroken."""
        changes = self._runs.patch.changes
        tried = [test for test in failing if test.id in self._shown or test.file in changes]
        if tried or not failing:
            return tried
        files = files_of(failing[:1])
        again = self._run(self._version(broken), files, f"{purpose}, again", self._order(files), repeat=1)
        return failing[:1] if again and failing[0] in self._failing(again, files, broken) else []

    def _version(self, broken: Break) -> Version:
        return self._head.replacing({broken.path: broken.content})

    def _unbroken(self, files: Files) -> Results:
        return (
            self._compared.after
            if files is None
            else self._runs.run(self._head, files, "after", order=self._order(files))
        )

    def _passing(self, files: Files) -> list[Result]:
        """A test may need others to run before it."""
        return list(filter(self._unbroken(files).passes, self._tests))

    def _all_pass(self, results: Results, files: Files) -> bool:
        passing = self._passing(files)
        return not results.timed_out and all(results.cases(test) and not results.fails(test) for test in passing)

    @property
    def _limit(self) -> float:
        trial = self._compared.after.trial
        return hang_limit(trial.seconds if trial else 0)

    def _run(self, version: Version, files: Files, purpose: str, order: Order, repeat: int = 0) -> Results | None:
        return run_within(self._budget, self._runs, version, files, purpose, self._limit, order, repeat)
