"""Finds the tests that show a change: they pass with it and fail without it, every time."""

import re
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from gitforge.languages.orders import PLAIN
from gitforge.languages.results import Result, State
from gitforge.verdict.code.breaks import Break, breaks
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.failures import MISSING_NAME, apart_from
from gitforge.verdict.findings import Way
from gitforge.verdict.old_tests import Fate, OldTests
from gitforge.verdict.runs import Files, Results, files_of, only
from gitforge.verdict.sides import Sides
from gitforge.verdict.versions import Version

ROUNDS = 2
ROUNDS_WITH_CHANCE = 6
MOST_BREAKS = 12
_MOST_BREAKS_OF_A_FILE = 100
_UNBOUND = r"\b(Name|Reference)Error\b"
_WORD = re.compile(rb"\w+")
# These ask only whether a name exists.
_PROBES = {b"hasattr", b"callable", b"dir", b"typeof", b"toBeDefined", b"toHaveProperty", b"respond_to?"}
_CHANCE = rb"(?i)rand|shuffle|choice|uuid|secrets|getpid|\b(time|now|time_ns|nanotime|hash)\b"


class Showing(NamedTuple):
    shown: list[Result]
    flaky: list[Result]
    unconfirmed: list[Result]  # they fail without the change only for a missing name, and noticed no break
    is_settled: bool  # whether every break that could tell was tried


class Search:
    def __init__(self, compared: Comparison, sides: Sides, wants_each: bool, known_flaky: Collection[str]) -> None:
        """`wants_each` asks for every such test, and not just for one."""
        self._compared = compared
        self._runs = compared.runs
        self._sides = sides
        self._patch = sides.patch
        self._wants_each = wants_each
        self._known_flaky = known_flaky
        self._new_names = {re.split(r"\W+", function.name)[-1].encode() for function in sides.new_functions}
        self._order = PLAIN  # of each run
        self._flaky: list[Result] = []
        self._failing_alone: list[Result] = []

    def find(self, old_tests: OldTests) -> Showing:
        """The likely tests first. New data may serve any old test, and a test may need its neighbours to run."""
        compared = self._compared
        likely = [test for test in compared.after.passed if self._is_likely(test)]
        files = files_of([*likely, *old_tests.having(Fate.FAILS)])
        showing = self._among_changed(likely) or self._among(files)
        may_be_elsewhere = self._sides.support or self._sides.inline or self._failing_alone
        if showing.shown or files is None or not may_be_elsewhere:
            return showing
        self._flaky = apart_from(self._flaky, self._failing_alone)
        return self._among(compared.files)

    def _among_changed(self, likely: list[Result]) -> Showing | None:
        """Where single tests can be run, those that the change wrote mostly settle it. None if they do not."""
        compared = self._compared
        changed = list(filter(self._has_news, likely))
        if self._wants_each or not changed or not compared.after.takes_orders:
            return None
        self._order = only(changed)
        showing = self._among(files_of(changed))
        self._order = PLAIN
        if showing.shown:
            return showing._replace(flaky=apart_from(showing.flaky, self._failing_alone))
        return None

    def _has_news(self, test: Result) -> bool:
        """Whether it is rewritten, was red or has more cases. An id that merely differs may hold the time of day."""
        before = self._compared.before
        has_grown = len(self._compared.after.cases(test)) > len(before.cases(test)) and not before.passes(test)
        return self._patch.rewrites(test) or before.fails(test) or has_grown

    def _is_likely(self, test: Result) -> bool:
        return test.file in self._patch.changes or not test.file or not self._compared.before.passes(test)

    def _among(self, files: Files) -> Showing:
        passed = [test for test in self._compared.after.passed if files is None or test.file in files]
        passed = [test for test in apart_from(passed, self._flaky) if test.id not in self._known_flaky]
        passed = [test for test in passed if not self._order.only or test.function in self._order.only]
        if not passed:
            return Showing([], self._flaky, [], True)
        without = self._runs.run(self._sides.without, files, "without the change", order=self._order)
        failing = [test for test in passed if self._lacks_the_change(test, without)]
        firm = [test for test in failing if self._fails_on_behaviour(test, without)]
        shown = self._steady(firm, self._sides.without, files, "without the change")
        weak = apart_from(failing, firm)
        if not weak or (shown and not self._wants_each):
            return Showing(shown, self._flaky, [], True)
        # A missing name stops every test of a file, and the old ones among them say nothing of the change.
        own = [test for test in weak if self._compared.is_changed(test) or not self._compared.before.passes(test)]
        if self._runs.is_opaque and self._sides.tests:  # its new tests cannot be told from its old ones
            own = weak
        if not own:
            return Showing(shown, self._flaky, weak, False)
        if self._only_declares(own):
            shown += self._steady(own, self._sides.without, files, "without the change")
            return Showing(shown, self._flaky, [], True)
        noticing, is_settled = self._noticing_a_break(own)
        unconfirmed = apart_from(own, noticing)
        return Showing([*shown, *noticing], self._flaky, unconfirmed, is_settled)

    def _only_declares(self, tests: list[Result]) -> bool:
        """An export or a field has no statement to break, so taking it away is the only break."""
        bodies = [self._patch.bodies_of(test)[1] for test in tests]
        if not all(body and _PROBES.isdisjoint(body) for body in bodies) or self._sides.defines_something:
            return False
        return next(self._breaks(tests), None) is None

    def _lacks_the_change(self, test: Result, without: Results) -> bool:
        """It fails, or is not even there."""
        if without.state(test):
            return without.fails(test)
        is_whole = bool(without.passed) and not without.timed_out and not without.failed
        return self._compared.is_new(test) or not is_whole

    def _fails_on_behaviour(self, test: Result, without: Results) -> bool:
        result = without.by_id.get(test.id)
        if result is None or result.state is not State.FAILED:
            return False
        _, body = self._patch.bodies_of(test)
        if not body:
            return not self._misses_a_name(result, without) and not (self._runs.is_opaque and self._new_names)
        words = set(_WORD.findall(b" ".join(body)))
        if not self._new_names.isdisjoint(words) or not _PROBES.isdisjoint(words):
            return False
        return not self._misses_a_name(result, without) or self._is_the_codes_own_lack(result, words)

    def _is_the_codes_own_lack(self, result: Result, test_words: set[bytes]) -> bool:
        """A forgotten import is a fault like any other, if the change defines nothing for the test to use."""
        if not re.search(_UNBOUND, result.message):
            return False
        return not self._sides.defines_something and self._sides.new_words.isdisjoint(test_words)

    def _misses_a_name(self, test: Result, results: Results) -> bool:
        if results.trial and results.trial.reported is None:
            return results.trial.did_not_start or re.search(MISSING_NAME, results.trial.ran.output) is not None
        return re.search(MISSING_NAME, results.by_id[test.id].message) is not None

    def _steady(self, tests: list[Result], failing_on: Version, files: Files, purpose: str) -> list[Result]:
        """Those that pass on the head and fail on this version, every time."""
        plain = [test for test in tests if not re.search(_CHANCE, b" ".join(self._patch.bodies_of(test)[1]))]
        if plain and not self._wants_each:
            tests = plain
        has_chance = len(plain) < len(tests)
        steady = tests
        for repeat in range(1, ROUNDS_WITH_CHANCE if has_chance else ROUNDS):
            if steady:
                # The head comes last, so that no state which lasts or alternates can fit all the runs.
                again = self._runs.run(failing_on, files, f"{purpose}, again", repeat=repeat, order=self._order)
                with_change = self._runs.run(self._patch.head, files, "after, again", repeat=repeat, order=self._order)
                steady = [test for test in steady if again.fails(test)]
                self._failing_alone += [test for test in steady if repeat == 1 and not with_change.passes(test)]
                steady = [test for test in steady if with_change.passes(test)]
        self._flaky += apart_from(tests, steady)
        return steady

    def _noticing_a_break(self, tests: list[Result]) -> tuple[list[Result], bool]:
        """Also tells whether the others have had every chance."""
        noticing: list[Result] = []
        candidates = self._breaks(tests)
        has_run_one = False
        for broken in islice(candidates, MOST_BREAKS):
            waiting = apart_from(tests, [*noticing, *self._flaky])
            if not waiting or (noticing and not self._wants_each):
                break
            version = self._patch.head.replacing({broken.path: broken.content})
            purpose = f"with {broken.path}:{broken.line} broken"
            files = files_of(waiting)
            results = self._runs.run(version, files, purpose, order=self._order)
            # A break that does not compile is no evidence.
            if not any(results.state(test) in (State.PASSED, State.FAILED) for test in waiting):
                continue
            has_run_one = True
            failing = [test for test in waiting if results.state(test) is State.FAILED]
            if broken.way is Way.PUT_BACK:
                failing = [test for test in failing if not self._misses_a_name(test, results)]
            noticing += self._steady(failing, version, files, purpose)
        return noticing, has_run_one and next(candidates, None) is None

    def _breaks(self, tests: list[Result]) -> Iterator[Break]:
        """Those in the functions that the tests name come first. Files and functions take turns."""
        words = {token for test in tests for token in self._patch.bodies_of(test)[1]}
        called = [each for each in self._sides.new_functions if re.split(r"\W+", each.name)[-1].encode() in words]
        first: dict[object, list[Break]] = {}
        others: dict[object, list[Break]] = {}
        for path in self._sides.product or self._sides.substance:
            if self._patch.changes[path].new is None:
                continue
            for broken in islice(breaks(self._patch.edit(path)), _MOST_BREAKS_OF_A_FILE):
                around = [each for each in called if each.path == path and each.line <= broken.line <= each.last_line]
                if around:
                    first.setdefault((path, around[0].line), []).append(broken)
                else:
                    others.setdefault(path, []).append(broken)
        for groups in (first, others):
            for turn in zip_longest(*groups.values()):
                yield from filter(None, turn)
