"""Runs one of a plan's commands on the head, and says whether it holds."""

from collections.abc import Sequence
from typing import NamedTuple

from gitforge.languages.results import Result
from gitforge.model.proof_commands import is_one_runner
from gitforge.text import some
from gitforge.verdict import advice, failures
from gitforge.verdict.bench import Bench
from gitforge.verdict.comparison import Comparison, cannot_run
from gitforge.verdict.patch import Patch
from gitforge.verdict.runs import Runs
from gitforge.verdict.suites import Suite
from gitforge.verdict.trial import Trial


class Attempt(NamedTuple):
    trial: Trial | None  # None if no test fits the command's placeholder
    why_failed: str = ""
    remedy: str = ""
    passed: Sequence[str] = ()


def attempt(bench: Bench, patch: Patch, command: str, name: str, goal: str) -> Attempt:
    """A test that failed before the change is excused, unless the change, the command or the goal is about it."""
    runs = Runs(bench, patch, Suite.of(command, list(patch.changes)))
    after = runs.run(patch.head, None, name)
    trial = after.trial
    if trial is None:
        return Attempt(None, f"the work adds or changes no test for {command}")
    if trial.why_not_run:
        return Attempt(trial, trial.why_not_run, advice.IN_GENERAL if trial.did_not_start else "")
    held = Attempt(trial, passed=failures.ids(after.passed))
    if trial.ran.code == 0 and not after.failed:
        return held
    failed = Attempt(trial, f"exit {trial.ran.code}")
    if trial.reported is None:
        return failed._replace(remedy=advice.on_environment(patch, trial.ran.tail()))
    # Otherwise what follows the runner may have failed, or never have run.
    is_all_heard = is_one_runner(command)
    if not after.failed:  # such as a threshold of coverage, which some of the tests cannot meet
        return held if is_all_heard and runs.can_select else failed
    compared = Comparison(runs, after, runs.run(patch.base, None, f"{name}, before", has_old_tests=True))
    due = [test for test in after.failed if not failures.is_old_news(compared, test, f"{goal}\n{command}")]
    if not due and after.passed and is_all_heard:
        return held
    return _failure(failed, compared, due or after.failed)


def _failure(failed: Attempt, compared: Comparison, tests: list[Result]) -> Attempt:
    remedy = ""
    if compared.before.failed or not compared.before.by_id:
        remedy = advice.on_environment(compared.runs.patch, compared.after.words_on(tests))
    if not remedy and cannot_run(compared.before) and not all(test.name for test in compared.before.failed):
        remedy = f"These tests do not load without the change either. {advice.IN_GENERAL}"
    return failed._replace(why_failed=f"{failed.why_failed}: {some(failures.ids(tests), 3)}", remedy=remedy)
