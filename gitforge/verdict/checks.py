"""Lint and type commands, which must not start to fail."""

import time
from typing import NamedTuple

from gitforge.languages import runners
from gitforge.verdict.bench import Bench
from gitforge.verdict.comparison import Budget
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.patch import Patch


class Checked(NamedTuple):
    passed: list[str]
    findings: list[Finding]
    notes: list[str]


def run(bench: Bench, patch: Patch, budget: Budget) -> Checked:
    """The policy's checks always run. Those that were learnt from the base run within the budget."""
    checked = Checked([], [], [])
    is_learnt = patch.policy.checks is None
    for command in runners.checks(patch.old_tree, patch.changes) if is_learnt else patch.policy.checks or ():
        began = time.monotonic()
        is_skipped = is_learnt and budget.is_spent
        after = (
            None if is_skipped else bench.run(patch.head, command, "check", limit=budget.left if is_learnt else None)
        )
        budget.spend_since(began)
        if after is None or (after.timed_out and is_learnt):
            checked.notes.append(f"The budget did not reach `{command}`")
        elif after.ran.code == 0:
            checked.passed.append(command)
        elif after.did_not_start and is_learnt:
            checked.notes.append(f"`{command}` is not installed here")
        else:
            checked.findings.append(_failure(bench, patch, command, after.ran.tail()))
    return checked


def _failure(bench: Bench, patch: Patch, command: str, tail: str) -> Finding:
    before = bench.run(patch.base, command, "check, before")
    if before.did_not_start:
        text = f"the policy's check `{command}` is not installed here"
        return finding(Kind.FAILING, Verdict.FAIL, text, "Install it, or add a `setup`.", tests=[command], tail=tail)
    if before.ran.code != 0:
        return finding(Kind.ALREADY_FAILING, Verdict.PASS, f"`{command}` failed before the change too", tests=[command])
    if bench.run(patch.head, command, "check, again", repeat=1).ran.code == 0:
        return finding(Kind.FLAKY, Verdict.PASS, f"`{command}` differs between equal runs", tests=[command])
    text = f"`{command}` succeeded before the change, and now fails"
    return finding(Kind.BROKE, Verdict.FAIL, text, "Run it, and mend what it reports.", tests=[command], tail=tail)
