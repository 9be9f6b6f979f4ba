"""The run before the change. It leaves out what could not tell anything new."""

import re
from typing import NamedTuple

from gitforge.languages.orders import Order
from gitforge.languages.results import Result
from gitforge.verdict.hearing import Job
from gitforge.verdict.runs import Results, Runs, files_of
from gitforge.verdict.shelf import Shelf

_LISTING = Order(lists=True)
_LISTING_SECONDS = 300.0
_DIFFERS_BY_RUN = r"0x[0-9a-f]+|:\d+\b|pytest-\d+"  # addresses, line numbers and temporary folders


class Known(NamedTuple):
    """The base's tests."""

    results: list[Result]
    is_listed: bool  # then none was run, and each that is not marked as skipped stands as passed


class Baseline:
    def __init__(self, runs: Runs, may_list: bool) -> None:
        """With `may_list`, a test that passes now need only be found at the base.

        The listing starts at once, and goes on beside the run after the change.
        """
        patch = runs.patch
        self._runs = runs
        key = (patch.base, runs.command(patch.base, None, has_old_tests=True), runs.bench.needs)
        self._shelf = Shelf(patch.git, Known, key)
        self._known = self._shelf.take()
        self._command = runs.suite.old.listing if may_list else ""
        if self._command and self._known is None:
            runs.bench.expect(Job(patch.base, self._command, order=_LISTING), _LISTING_SECONDS)

    def results(self, after: Results) -> Results:
        known = self._known
        if known and not known.is_listed and _is_unchanged(known, after):
            return Results({result.id: result for result in known.results})
        is_whole = after.trial is not None and not after.trial.fails_outside_tests and not after.timed_out
        if self._command and is_whole and after.passed and (listed := self._listed()):
            completed = self._completed(listed, after)
            if _explains_failures(self._runs, completed, after):
                return completed
        results = self._runs.run(self._runs.patch.base, None, "before", has_old_tests=True)
        if results.passed and not results.timed_out:
            self._keep(results, is_listed=False)
        return results

    def _keep(self, results: Results, is_listed: bool) -> None:
        self._shelf.put(Known([result._replace(message="") for result in results.by_id.values()], is_listed))

    def _listed(self) -> Results | None:
        """What an earlier run said may serve as a listing too."""
        if self._known:
            return Results({result.id: result for result in self._known.results})
        runs = self._runs
        trial = runs.bench.run(runs.patch.base, self._command, "before", limit=_LISTING_SECONDS, order=_LISTING)
        if not trial.reported or trial.fails_outside_tests:
            return None
        self._keep(Results(trial.reported), is_listed=True)
        return Results(trial.reported)

    def _completed(self, listed: Results, after: Results) -> Results:
        """Runs each test that differs. One that fails runs among the others of its file, which it may depend on."""
        failing_files = {test.file for test in (*after.failed, *listed.failed)}
        differing = [test for test in listed.by_id.values() if after.state(test) is not test.state]
        differing += [test for test in after.by_id.values() if listed.state(test) is None and listed.cases(test)]
        differing += [test for test in listed.by_id.values() if test.file in failing_files]
        if not differing:
            return Results(listed.by_id, is_listed=True)
        functions = {test.function for test in differing}
        has_whole_files = any(not test.name for test in differing)
        order = Order(only=() if has_whole_files else tuple(sorted(functions)))
        real = self._runs.run(self._runs.patch.base, files_of(differing), "before", has_old_tests=True, order=order)
        if real.timed_out or not real.by_id:
            return Results({})
        others = {test.id: test for test in listed.by_id.values() if test.function not in functions}
        return Results(others | real.by_id, real.trial, is_listed=True)


def _is_unchanged(known: Known, after: Results) -> bool:
    """The machine may have changed since, so any failure or loss is judged against a fresh run."""
    return not after.failed and all(after.state(result) is result.state for result in known.results)


def _explains_failures(runs: Runs, partial: Results, after: Results) -> bool:
    """Whether each old test that fails now failed there in the same words, and not for want of another."""
    for test in after.failed:
        earlier = partial.by_id.get(test.id)
        if earlier is None and not partial.cases(test) and test.file in runs.patch.changes:
            continue
        if earlier is None or not earlier.failed or _gist(earlier) != _gist(test):
            return False
    return bool(partial.passed)


def _gist(test: Result) -> str:
    return re.sub(_DIFFERS_BY_RUN, "", test.message[-1000:])[-700:]
