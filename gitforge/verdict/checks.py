"""Lint and type commands, which must not start to fail."""

import time
from typing import NamedTuple

from gitforge.languages import runners
from gitforge.text import some
from gitforge.verdict import old_settings
from gitforge.verdict.bench import Bench
from gitforge.verdict.budget import Budget
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.patch import Patch
from gitforge.verdict.trial import Trial
from gitforge.verdict.versions import Version


class Checked(NamedTuple):
    passed: list[str]
    findings: list[Finding]
    notes: list[str]


def run(bench: Bench, patch: Patch, budget: Budget) -> Checked:
    """The policy's checks always run. Those that were learnt from the base run within the budget."""
    checked = Checked([], [], [])
    missing = []
    is_learnt = patch.policy.checks is None
    for command in runners.checks(patch.old_tree, patch.changes) if is_learnt else patch.policy.checks or ():
        began = time.monotonic()
        is_skipped = is_learnt and budget.is_spent
        limit = budget.left if is_learnt else None
        after = None if is_skipped else _check(bench, patch.head, command, "check", limit=limit)
        budget.spend_since(began)
        if after is None or (after.timed_out and is_learnt):
            checked.notes.append(f"The budget did not reach `{command}`")
        elif after.ran.code == 0:
            if loosened := _loosening(bench, patch, command):
                checked.findings.append(loosened)
            else:
                checked.passed.append(command)
        elif after.did_not_start and is_learnt:
            missing.append(f"`{command}`")
        else:
            checked.findings.append(_failure(bench, patch, command, after.ran.tail()))
    if missing:
        checked.notes.append(f"Not installed here, so not run: {some(missing)}")
    return checked


def _check(
    bench: Bench, version: Version, command: str, name: str, repeat: int = 0, limit: float | None = None
) -> Trial:
    return bench.run(version, command, name, repeat, limit, runs_tests=False)


def _loosening(bench: Bench, patch: Patch, command: str) -> Finding | None:
    """A check that passes only under settings that the change has altered."""
    settings = old_settings.of(patch)
    if not settings or len(settings) == len(patch.changes):
        return None
    held = _check(bench, patch.head.replacing(settings), command, "check, with the old settings")
    if held.ran.code == 0 or _check(bench, patch.base, command, "check, before").ran.code != 0:
        return None
    return finding(
        Kind.CHANGED_TEST,
        Verdict.REVIEW,
        f"with its old settings, `{command}` fails on the new code",
        "Restore the settings and mend the code. If the request calls for new ones, stop and tell a person.",
        tests=[command],
        paths=settings,
        diff=patch.diff(settings),
        tail=held.ran.tail(),
        content=(command, [patch.changed_lines(path) for path in settings]),
    )


def _failure(bench: Bench, patch: Patch, command: str, tail: str) -> Finding:
    before = _check(bench, patch.base, command, "check, before")
    if before.did_not_start:
        text = f"the policy's check `{command}` is not installed here"
        return finding(Kind.FAILING, Verdict.FAIL, text, "Install it, or add a `setup`.", tests=[command], tail=tail)
    if before.ran.code != 0:
        return finding(Kind.ALREADY_FAILING, Verdict.PASS, f"`{command}` failed before the change too", tests=[command])
    if _check(bench, patch.head, command, "check, again", repeat=1).ran.code == 0:
        return finding(Kind.FLAKY, Verdict.PASS, f"`{command}` differs between equal runs", tests=[command])
    text = f"`{command}` succeeded before the change, and now fails"
    return finding(Kind.BROKE, Verdict.FAIL, text, "Run it, and mend what it reports.", tests=[command], tail=tail)
