"""Tries many breaks in one run, each on just the tests that the first run saw reach it."""

from collections.abc import Collection, Sequence

from gitforge.languages.orders import SHARED, Order, Swap
from gitforge.languages.results import Result
from gitforge.text import count
from gitforge.verdict.break_runs import Answer, Breaks, run_within
from gitforge.verdict.budget import Budget
from gitforge.verdict.code.breaks import Break
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.findings import LineState, Way
from gitforge.verdict.runs import Files, files_of, only

# Below these, a second start of the runner costs more than it saves.
_SWAPS_WORTH_HALVING = 8
_TESTS_WORTH_HALVING = 200


class Swapping:
    def __init__(self, compared: Comparison, tests: Sequence[Result], budget: Budget, breaks: Breaks) -> None:
        """`tests` are those that may count, the likeliest first."""
        self._compared = compared
        self._runs = compared.runs
        self._tests = tests
        self._ids = {test.id for test in tests}
        self._functions = _functions(tests)
        self._budget = budget
        self._breaks = breaks
        self._runners: dict[int, set[str]] = {}  # for each break that was watched, the functions that ran it
        watched = compared.watched
        for number, broken in breaks.items():
            runners = watched.get(broken.path, {}).get(broken.entrance_line or 0)
            if runners is not None:
                self._runners[number] = set(runners)
        self.run_by_a_test = {number for number, runners in self._runners.items() if runners}

    def answers(self, likely_files: Collection[str], wants_each: bool) -> dict[int, Answer]:
        """For the breaks that this can settle. Most fall to the likely tests, which load quickly."""
        answers = dict.fromkeys(self._runners.keys() - self.run_by_a_test, Answer(LineState.NOT_RUN))
        likely = _functions([test for test in self._tests if test.file in likely_files])
        answers |= self._among(likely, self.run_by_a_test, wants_each)
        return answers | self._among(self._functions, self.run_by_a_test - answers.keys(), wants_each=False)

    def _among(self, functions: Sequence[str], numbers: set[int], wants_each: bool) -> dict[int, Answer]:
        swaps = []
        for number in sorted(numbers):
            broken = self._breaks[number]
            runners = tuple(function for function in functions if function in self._runners[number])
            if runners and broken.way is not Way.NONE:
                swaps.append(Swap(number, broken.path, _as_text(broken), runners, wants_each))
        noticing = self._noticing(swaps)
        answers = {}
        for swap in swaps:
            untried = self._runners[swap.number].intersection([SHARED, *self._functions]).difference(swap.tests)
            if noticing.get(swap.number):
                answers[swap.number] = Answer(LineState.PINNED, noticing[swap.number])
            elif swap.number in noticing and not untried:
                answers[swap.number] = Answer(LineState.UNNOTICED)
        return answers

    def _noticing(self, swaps: Sequence[Swap]) -> dict[int, list[str]]:
        """If there is much to do, half of it may go on beside the rest."""
        is_much = len(swaps) >= _SWAPS_WORTH_HALVING or sum(len(swap.tests) for swap in swaps) >= _TESTS_WORTH_HALVING
        if len(swaps) < 2 or not is_much or self._budget.is_spent:
            return self._in_one_run(swaps)
        longest_first = sorted(swaps, key=lambda swap: -len(swap.tests))
        first_half = longest_first[0::2]
        second_half = longest_first[1::2]
        files, order = self._plan(second_half)
        self._runs.expect(self._runs.patch.head, files, limit=self._budget.left, order=order)
        return self._in_one_run(first_half) | self._in_one_run(second_half)

    def _plan(self, swaps: Sequence[Swap]) -> tuple[Files, Order]:
        functions = {function for swap in swaps for function in swap.tests}
        involved = [test for test in self._compared.after.by_id.values() if test.function in functions]
        ignored = tuple(test.id for test in involved if test.id not in self._ids)
        return files_of(involved), only(involved)._replace(swaps=tuple(swaps), ignored=ignored)

    def _in_one_run(self, swaps: Sequence[Swap]) -> dict[int, list[str]]:
        if not swaps:
            return {}
        files, order = self._plan(swaps)
        purpose = f"with each of {count(len(swaps), 'statement')} broken"
        results = run_within(self._budget, self._runs, self._runs.patch.head, files, purpose, None, order)
        if results is None or results.trial is None:
            return {}
        # An id that we do not know may hold a secret, or the time of day.
        return {
            number: [test if test in self._ids else test.partition("[")[0] for test in tests]
            for number, tests in results.trial.told.noticing.items()
        }


def _functions(tests: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(test.function for test in tests))


def _as_text(broken: Break) -> tuple[tuple[int, int, str], ...]:
    in_order = sorted(broken.splices, key=lambda splice: (splice.start, splice.end))
    return tuple((start, end, text.decode("latin-1")) for start, end, text in in_order)
