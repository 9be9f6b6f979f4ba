"""The first two runs of a suite: after the change, and before it."""

import time
from typing import NamedTuple

from gitforge.errors import Refusal
from gitforge.languages import file_kinds
from gitforge.languages.results import Result
from gitforge.text import count
from gitforge.verdict import advice, suites
from gitforge.verdict.baseline import Baseline
from gitforge.verdict.bench import Bench
from gitforge.verdict.runs import NOTHING, Files, Results, Runs


class Budget:
    """The time that tests which are unrelated to the change may take."""

    def __init__(self, seconds: float | None) -> None:
        self.left = seconds

    @property
    def is_spent(self) -> bool:
        return self.left is not None and self.left <= 0

    def spend_since(self, began: float) -> None:
        if self.left is not None:
            self.left -= time.monotonic() - began


class Comparison(NamedTuple):
    runs: Runs
    after: Results
    before: Results
    files: Files = None  # all that was run, if the budget did not reach the rest
    note: str = ""

    def is_new(self, test: Result) -> bool:
        return self.before.state(test) is None

    def less_new_tests_in(self, files: set[str]) -> "Comparison":
        """A suite at the root may sweep up a package's new tests, which run only under that package's settings."""
        foreign = files - self.before.files
        own = {test: result for test, result in self.after.by_id.items() if result.file not in foreign}
        return self._replace(after=Results(own, self.after.trial))

    def is_changed(self, test: Result) -> bool:
        """Whether the change wrote or rewrote it."""
        patch = self.runs.patch
        if not test.name:
            return test.file in patch.test_files
        return patch.rewrites(test) or (self.is_new(test) and not self.before.cases(test))


def compare(bench: Bench, runs: Runs, budget: Budget) -> Comparison:
    is_related = bool(runs.suite.files)
    can_be_cut = not is_related or (runs.can_select and bool(runs.suite.new.everything))
    if can_be_cut and budget.is_spent:
        return _within_budget(runs, NOTHING, NOTHING)
    limit = budget.left if can_be_cut else None
    began = time.monotonic()
    after = runs.run(runs.patch.head, None, "after", limit=limit)
    budget.spend_since(began)
    if after.timed_out and limit is not None:
        before = runs.run(runs.patch.base, None, "before", limit=limit, has_old_tests=True)
        # The change is what makes a suite hang, if the base is through it in half the time.
        if before.trial is None or before.trial.timed_out or 2 * before.trial.seconds > limit:
            return _within_budget(runs, after, before)
        after = runs.run(runs.patch.head, None, "after", limit=3 * limit)
    runs.is_opaque = after.trial is not None and after.trial.reported is None
    before = _before(bench, runs, after)
    if cannot_run(after) and cannot_run(before):
        return _broken_environment(runs, after, before)
    return Comparison(runs, _with_uncollected(runs, after), before)


def _before(bench: Bench, runs: Runs, after: Results) -> Results:
    patch = runs.patch
    baseline = Baseline(patch.git, (patch.base, runs.command(patch.base, None, has_old_tests=True), bench.needs))
    before = baseline.if_unchanged_in(after)
    if before is None:
        before = runs.run(patch.base, None, "before", has_old_tests=True)
        baseline.keep(before)
    return before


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
    way_out = "give --budget more seconds, or 0 for no limit"
    if not runs.suite.files:
        return Comparison(runs, NOTHING, NOTHING, (), f"The budget did not reach `{runs.name}`; {way_out}")
    failing = [test.file for test in after.failed if not before.fails(test)]
    files = runs.fitting({*patch.changes, *suites.related_tests(patch), *failing})
    files = sorted(filter(file_kinds.is_runnable_test, files))
    after = runs.run(patch.head, files, "after")
    before = runs.run(patch.base, files, "before", has_old_tests=True)
    note = f"`{runs.name}` outlasts the budget, so only {count(len(files), 'related file')} counted; {way_out}"
    return Comparison(runs, after, before, files, note)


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
        return Comparison(runs, NOTHING, NOTHING, (), f"`{runs.name}` cannot run here, with the change or without")
    words = before.words_on(before.failed)
    raise Refusal(
        f"the tests cannot run here, even without the change: {runs.name}\n{words}",
        advice.on_environment(runs.patch, words) or advice.IN_GENERAL,
    )
