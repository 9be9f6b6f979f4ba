"""Tries a change's breaks on one suite, with as few tests as will tell."""

import re
import time
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gitforge.languages.orders import PLAIN, SHARED, Order, Swap
from gitforge.languages.results import Result, State
from gitforge.text import count
from gitforge.verdict import suites
from gitforge.verdict.bench import Bench
from gitforge.verdict.budget import Budget
from gitforge.verdict.code import marks
from gitforge.verdict.code.breaks import Break
from gitforge.verdict.code.source import syntax_of
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.failures import MISSING_NAME, ids
from gitforge.verdict.findings import LineState, Way
from gitforge.verdict.runs import Files, Results, files_of, hang_limit, only
from gitforge.verdict.versions import Version

# All that a command with no report can tell us of a break that does not compile
_DID_NOT_COMPILE = rf"{MISSING_NAME}|: (?:fatal )?error[:\[ ]|\bSyntaxError\b|(?i:syntax|parse) error"

_MOST_BESIDE = 50  # each holds a copy of its file
_SECONDS_OF_A_SWAP = 0.1
_SECONDS_WORTH_HALVING = 0.6

Breaks = Mapping[int, Break]
"""By their numbers in the whole change."""


class Answer(NamedTuple):
    state: LineState
    noticing: Sequence[str] = ()
    compiles: bool = True

    @property
    def is_final(self) -> bool:
        """Whether no other suite can change it."""
        return self.state is LineState.PINNED or not self.compiles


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
        self._sound = set(ids(sound))
        self._watched = compared.watched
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
        self._try_watched(breaks)
        files = self._likely_files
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

    def _try_watched(self, breaks: Breaks) -> None:
        """The first run has told which tests run these. Most breaks fall to the changed tests, which load quickly."""
        runners = {number: tests for number, each in breaks.items() if (tests := self._runners(each)) is not None}
        self._run_by_a_test |= {number for number, tests in runners.items() if tests}
        self.answers |= dict.fromkeys(runners.keys() - self._run_by_a_test, Answer(LineState.NOT_RUN))
        functions = list(dict.fromkeys(test.function for test in self._tests))
        likely = list(dict.fromkeys(test.function for test in self._tests if test.file in (self._likely_files or ())))
        for candidates, wants_each in ((likely, self._wants_each), (functions, False)):
            swaps = []
            for number, broken in self._open({number: breaks[number] for number in runners}).items():
                in_order = tuple(function for function in candidates if function in runners[number])
                if in_order and broken.way is not Way.NONE:
                    swaps.append(Swap(number, broken.path, _as_text(broken), in_order, wants_each))
            noticing = self._swapped(swaps)
            for swap in swaps:
                untried = runners[swap.number].intersection([SHARED, *functions]).difference(swap.tests)
                if noticing.get(swap.number):
                    self.answers[swap.number] = Answer(LineState.PINNED, noticing[swap.number])
                elif swap.number in noticing and not untried:
                    self.answers[swap.number] = Answer(LineState.UNNOTICED)

    def _runners(self, broken: Break) -> set[str] | None:
        """None if that is not known."""
        tests = self._watched.get(broken.path, {}).get(broken.entrance_line or 0)
        return None if tests is None else set(tests)

    def _swapped(self, swaps: Sequence[Swap]) -> dict[int, list[str]]:
        """If there is much to do, half of it may go on beside the rest."""
        if len(swaps) < 2 or self._budget.is_spent or self._seconds_for(swaps) < _SECONDS_WORTH_HALVING:
            return self._in_one_run(swaps)
        longest_first = sorted(swaps, key=lambda swap: -len(swap.tests))
        files, order = self._plan(longest_first[1::2])
        self._runs.expect(self._head, files, limit=self._budget.left, order=order)
        return self._in_one_run(longest_first[0::2]) | self._in_one_run(longest_first[1::2])

    def _seconds_for(self, swaps: Sequence[Swap]) -> float:
        """At most, and roughly."""
        trial = self._compared.after.trial
        seconds_of_a_test = trial.seconds / len({test.function for test in self._tests}) if trial else 0
        return sum(_SECONDS_OF_A_SWAP + seconds_of_a_test * len(swap.tests) for swap in swaps)

    def _plan(self, swaps: Sequence[Swap]) -> tuple[Files, Order]:
        functions = {function for swap in swaps for function in swap.tests}
        involved = [test for test in self._compared.after.by_id.values() if test.function in functions]
        ignored = tuple(test.id for test in involved if test.id not in self._sound)
        return files_of(involved), only(involved)._replace(swaps=tuple(swaps), ignored=ignored)

    def _in_one_run(self, swaps: Sequence[Swap]) -> dict[int, list[str]]:
        if not swaps:
            return {}
        files, order = self._plan(swaps)
        results = self._run(self._head, files, f"with each of {count(len(swaps), 'statement')} broken", None, order)
        if results is None or results.trial is None:
            return {}
        # An id that we do not know may hold a secret, or the time of day.
        return {
            number: [test if test in self._sound else test.partition("[")[0] for test in tests]
            for number, tests in results.trial.told.noticing.items()
        }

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
        results = self._run(self._head.replacing(contents), files, "which changed statements run", self._limit)
        self._run_by_a_test |= marks.left_in(folder)
        if results is None or not self._all_pass(results, files):
            return breaks
        unmarked = with_a_mark - self._run_by_a_test
        return {number: broken for number, broken in breaks.items() if number not in unmarked}

    def _try_each_on_disk(self, breaks: Breaks, files: Files) -> None:
        """Runs beside these begin at the other end."""
        due = {number: broken for number, broken in breaks.items() if broken.way is not Way.NONE}
        order = PLAIN if self._wants_each else self._until_a_new_failure
        if not self._budget.is_spent:
            for broken in reversed(list(due.values())[1:_MOST_BESIDE]):
                self._runs.expect(self._version(broken), files, limit=self._budget.cut(self._limit), order=order)
        for number, broken in due.items():
            self._try_on_disk(number, broken, files, order)

    def _try_on_disk(self, number: int, broken: Break, files: Files, order: Order) -> None:
        purpose = f"with {broken.path}:{broken.line} broken"
        results = self._run(self._version(broken), files, purpose, self._limit, order)
        if results is None:
            return
        failing = self._failing(results, files, broken)
        if self._did_not_compile(results, failing):
            self.answers[number] = Answer(LineState.NOT_CHECKED, compiles=False)
        elif noticing := self._steady(failing, broken, purpose):
            self.answers[number] = Answer(LineState.PINNED, ids(noticing))
        elif files is None and self._all_pass(results, files):
            self.answers[number] = Answer(LineState.UNNOTICED)

    @cached_property
    def _until_a_new_failure(self) -> Order:
        after = self._compared.after
        if after.having(State.NOT_LOADED):
            return PLAIN
        return Order(ignored=tuple(ids(after.failed)), stops_early=True)

    def _failing(self, results: Results, files: Files, broken: Break) -> list[Result]:
        passing = self._passing(files) if results.failed else []
        if broken.way is Way.PUT_BACK or not syntax_of(broken.path).statements.breaks_compile:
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
        again = self._run(self._version(broken), files, f"{purpose}, again", self._limit, repeat=1)
        return failing[:1] if again and failing[0] in self._failing(again, files, broken) else []

    def _version(self, broken: Break) -> Version:
        return self._head.replacing({broken.path: broken.content})

    def _unbroken(self, files: Files) -> Results:
        return self._compared.after if files is None else self._runs.run(self._head, files, "after")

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

    def _run(
        self, version: Version, files: Files, purpose: str, limit: float | None, order: Order = PLAIN, repeat: int = 0
    ) -> Results | None:
        """None if the budget ends first. What a run told of its swaps by then still counts."""
        if self._budget.is_spent:
            return None
        allowed = self._budget.cut(limit)
        began = time.monotonic()
        results = self._runs.run(version, files, purpose, limit=allowed, order=order, repeat=repeat)
        self._budget.spend_since(began)
        return None if allowed != limit and results.timed_out and not order.swaps else results


def _as_text(broken: Break) -> tuple[tuple[int, int, str], ...]:
    in_order = sorted(broken.splices, key=lambda splice: (splice.start, splice.end))
    return tuple((start, end, text.decode("latin-1")) for start, end, text in in_order)
