"""The run before the change. It leaves out what could not tell anything new."""

import re
from typing import NamedTuple

from gitforge.languages.orders import PLAIN, Order
from gitforge.languages.results import Result
from gitforge.verdict.runs import Results, Runs
from gitforge.verdict.shelf import Shelf

_DIFFERS_BY_RUN = r"0x[0-9a-f]+|:\d+\b|pytest-\d+"  # addresses, line numbers and temporary folders


class Baseline(NamedTuple):
    results: list[Result]
    has_spared: bool


def before(runs: Runs, after: Results, may_spare: bool) -> Results:
    """With `may_spare`, a test that passes now need only be found at the base, and is taken to have passed there."""
    patch = runs.patch
    key = (patch.base, runs.command(patch.base, None, has_old_tests=True), runs.needs)
    shelf = Shelf(patch.git, Baseline, key)
    kept = shelf.take()
    if kept and (may_spare or not kept.has_spared) and _is_unchanged(kept, after):
        return Results({result.id: result for result in kept.results}, has_spared=kept.has_spared)
    order = _sparing(after) if may_spare else PLAIN
    results = runs.run(patch.base, None, "before", has_old_tests=True, order=order)
    if results.has_spared and not _explains_failures(runs, results, after):
        results = runs.run(patch.base, None, "before", has_old_tests=True)
    if results.passed and not results.timed_out:
        shelf.put(Baseline([result._replace(message="") for result in results.by_id.values()], results.has_spared))
    return results


def _is_unchanged(kept: Baseline, after: Results) -> bool:
    """The machine may have changed since, so any failure or loss is judged against a fresh run."""
    return not after.failed and all(after.state(result) is result.state for result in kept.results)


def _sparing(after: Results) -> Order:
    """A test that fails runs among the others of its file, which it may depend on."""
    if after.trial is None or after.trial.fails_outside_tests or not after.takes_orders:
        return PLAIN
    failing_files = {test.file for test in after.failed}
    return Order(spared=tuple(test.id for test in after.passed if test.file not in failing_files))


def _explains_failures(runs: Runs, partial: Results, after: Results) -> bool:
    """Whether each old test that fails now failed there in the same words, and not for want of a spared one."""
    for test in after.failed:
        earlier = partial.by_id.get(test.id)
        if earlier is None and not partial.cases(test) and test.file in runs.patch.changes:
            continue
        if earlier is None or _gist(earlier) != _gist(test):
            return False
    return True


def _gist(test: Result) -> str:
    return re.sub(_DIFFERS_BY_RUN, "", test.message)[-1000:]
