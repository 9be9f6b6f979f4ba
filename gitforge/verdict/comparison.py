"""The first two runs of a suite: after the change, and before it."""

import time
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from gitforge.errors import Refusal
from gitforge.languages import file_kinds
from gitforge.languages.orders import PLAIN, Order
from gitforge.languages.results import Result
from gitforge.verdict import advice, suites
from gitforge.verdict.baseline import Baseline
from gitforge.verdict.budget import Budget
from gitforge.verdict.runs import NOTHING, Files, Results, Runs, files_of

# A `repeat` that nothing else asks for. Code that is compiled further may mind being watched, and a test may mind
# a busy machine. So such a run is done again, plainly and alone, before any failure of it counts.
_UNDISTURBED = -1


class LeftOut(Enum):
    """Why a suite did not run whole."""

    CUT = f"Past the budget, so only related tests counted: {{}}; {Budget.WAY_OUT}"
    UNREACHED = f"The budget did not reach {{}}; {Budget.WAY_OUT}"
    BROKEN = "Cannot run here, with the change or without: {}"


class Comparison(NamedTuple):
    runs: Runs
    after: Results
    before: Results
    files: Files = None  # all that was run, if the budget did not reach the rest
    left_out: LeftOut | None = None
    watched: Mapping[str, Mapping[int, list[str]]] = {}  # as `Told.runners`, if the first run had all the tests

    def is_new(self, test: Result) -> bool:
        return self.before.state(test) is None

    def less_new_tests_in(self, files: set[str]) -> "Comparison":
        """A suite at the root may sweep up a package's new tests, which run only under that package's settings."""
        foreign = files - self.before.files
        own = {test: result for test, result in self.after.by_id.items() if result.file not in foreign}
        if len(own) == len(self.after.by_id):
            return self
        return self._replace(after=Results(own, self.after.trial), watched={})

    def is_changed(self, test: Result) -> bool:
        """Whether the change wrote or rewrote it."""
        patch = self.runs.patch
        if not test.name:
            return test.file in patch.test_files
        return patch.rewrites(test) or (self.is_new(test) and not self.before.cases(test))

    def with_a_whole_before(self) -> "Comparison":
        if not self.before.is_listed:
            return self
        return self._replace(before=Baseline(self.runs, may_list=False).results(self.after))


def compare(runs: Runs, baseline: Baseline, budget: Budget, watching: Order = PLAIN) -> Comparison:
    is_related = bool(runs.suite.files)
    can_be_cut = not is_related or (runs.can_select and bool(runs.suite.new.everything))
    if can_be_cut and budget.is_spent:
        return _within_budget(runs, NOTHING, NOTHING)
    limit = budget.left if can_be_cut else None
    began = time.monotonic()
    after = runs.run(runs.patch.head, None, "after", limit=limit, order=watching)
    budget.spend_since(began)
    if after.failed or not after.passed or _fails_outside_tests(after):
        runs.bench.be_alone()
    if after.timed_out and limit is not None:
        if _was_only_slow(runs, after, limit):
            return _within_budget(runs, after, NOTHING)
        before = runs.run(runs.patch.base, None, "before", limit=limit, has_old_tests=True)
        # The change is what makes a suite hang, if the base is through it in half the time.
        if before.trial is None or before.trial.timed_out or 2 * before.trial.seconds > limit:
            return _within_budget(runs, after, before)
        after = runs.run(runs.patch.head, None, "after", limit=3 * limit)
    first = after
    may_be_disturbed = bool(watching.watched) or runs.bench.is_crowded
    before = baseline.results(after)
    may_have_crashed = not after.timed_out and (not after.passed or _fails_outside_tests(after))
    if may_be_disturbed and may_have_crashed and (after.passed or before.passed or runs.suite.files):
        after = runs.run(runs.patch.head, None, "after, again", repeat=_UNDISTURBED)
    runs.is_opaque = after.trial is not None and after.trial.reported is None
    if may_be_disturbed and _fails_only_once(runs, after, before):
        after = runs.run(runs.patch.head, None, "after, again", repeat=_UNDISTURBED)
    if cannot_run(after) and cannot_run(before):
        return _broken_environment(runs, after, before)
    after = _with_uncollected(runs, after)
    return Comparison(runs, after, before, watched=_watched(first, after))


def _watched(first: Results, after: Results) -> dict[str, dict[int, list[str]]]:
    """A test that failed only while it was watched may not have got to a line, so it is taken to run them all."""
    if first.trial is None or first.by_id.keys() != after.by_id.keys():
        return {}
    stopped = [test.function for test in first.failed if after.passes(test)]
    runners = first.trial.told.runners
    return {path: {line: [*tests, *stopped] for line, tests in lines.items()} for path, lines in runners.items()}


def _was_only_slow(runs: Runs, after: Results, limit: float) -> bool:
    """Whether the tests that were cut off come to an end in a run of their own."""
    files = files_of(test for test in after.failed if not test.has_ended)
    if not files or not runs.can_select:
        return False
    return not runs.run(runs.patch.head, files, "after, what was cut off", limit=limit / 4).timed_out


def _fails_outside_tests(results: Results) -> bool:
    return results.trial is not None and results.trial.fails_outside_tests


def _fails_only_once(runs: Runs, after: Results, before: Results) -> bool:
    failing = [test for test in after.failed if not before.fails(test)]
    if not failing or after.timed_out:
        return False
    again = runs.run(runs.patch.head, files_of(failing), "after, again", repeat=1)
    return not all(map(again.fails, failing))


def _with_uncollected(runs: Runs, after: Results) -> Results:
    """A new file of tests may lie outside what the suite runs by default. An old one that drops out is gone."""
    patch = runs.patch
    added = [path for path in patch.test_files if path in runs.suite.files and patch.changes[path].old is None]
    missed = [path for path in runs.fitting(added) if path not in after.files and patch.bodies(path)[1]]
    if not missed or not runs.can_select or after.timed_out:
        return after
    extra = runs.run(patch.head, missed, "after")
    ran = {test: result for test, result in extra.by_id.items() if result.file in missed}
    return Results(after.by_id | ran, after.trial)


def _within_budget(runs: Runs, after: Results, before: Results) -> Comparison:
    """The changed and related tests run in any case, and so do those that were seen to fail."""
    patch = runs.patch
    if not runs.suite.files:
        return Comparison(runs, NOTHING, NOTHING, (), LeftOut.UNREACHED)
    failing = [test.file for test in after.failed if not before.fails(test)]
    files = runs.fitting({*patch.changes, *suites.related_tests(patch), *failing})
    files = sorted(filter(file_kinds.is_runnable_test, files))
    after = runs.run(patch.head, files, "after")
    before = runs.run(patch.base, files, "before", has_old_tests=True)
    return Comparison(runs, after, before, files, LeftOut.CUT)


def cannot_run(results: Results) -> bool:
    """A runner that finds no test has not failed."""
    if results.trial is None or results.passed:
        return False
    return bool(results.failed) or (results.timed_out and not results.by_id)


def _broken_environment(runs: Runs, after: Results, before: Results) -> Comparison:
    """Nothing passes on either side, so this is not the work's fault."""
    has_tests = any(map(file_kinds.is_runnable_test, runs.patch.old_tree.kinds))
    is_only_red = not runs.is_opaque and all(test.name for test in before.failed) and not before.timed_out
    if is_only_red or not has_tests:
        return Comparison(runs, after, before)
    if not runs.suite.files:
        return Comparison(runs, NOTHING, NOTHING, (), LeftOut.BROKEN)
    words = before.words_on(before.failed)
    raise Refusal(
        f"the tests cannot run here, even without the change: {runs.name}\n{words}",
        advice.on_environment(runs.patch, words) or advice.IN_GENERAL,
    )
