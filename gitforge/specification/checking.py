"""Runs the tests of merged requirements. It runs the project's own suites, and a plan's command only once approved."""

from collections.abc import Iterable, Sequence

from gitforge.git import Git
from gitforge.languages.results import Result
from gitforge.languages.results import State as Outcome
from gitforge.model.policy import Policy
from gitforge.model.proof_commands import needs_tests
from gitforge.specification.following import Test
from gitforge.specification.promises import Promise, State
from gitforge.store import approvals, history, policies
from gitforge.store.scopes import Store
from gitforge.text import Progress, one_line, some
from gitforge.verdict import engine, suites
from gitforge.verdict.bench import Bench
from gitforge.verdict.patch import patch_between
from gitforge.verdict.runs import Results, Runs
from gitforge.verdict.suites import Suite


def check(
    store: Store, git: Git, head: str, promises: Sequence[Promise], yes: bool, progress: Progress
) -> list[Promise]:
    """`git` can read `head`. `yes` approves the commands of the plans."""
    policy = policies.for_scope(store, None)
    with Bench(git, head, head, engine.needs_of(policy), f"spec/{head[:12]}", progress) as bench:
        hearing = _Hearing(bench, policy)
        hearing.run_suites({test.file for promise in promises for test in promise.tests})
        return [_checked(store, promise, hearing, yes) for promise in promises]


class _Hearing:
    """What the runs have said so far."""

    def __init__(self, bench: Bench, policy: Policy) -> None:
        self._bench = bench
        self.patch = patch_between(bench.git, bench.head.commit, bench.head.commit, policy)
        self._by_file: dict[str, list[Result]] = {}  # a command with no report stands for its own file
        self.silent: dict[str, str] = {}  # for each file, why its suite told nothing of it

    def run_suites(self, files: Iterable[str]) -> None:
        present = sorted(path for path in files if path in self.patch.new_tree.entries)
        for suite in suites.of_files(self.patch, present) if present else ():
            self.run(suite)

    def run(self, suite: Suite) -> None:
        """A test counts as failing only if it fails twice."""
        runs = Runs(self._bench, self.patch, suite)
        files = suite.files if suite.files and runs.fitting(suite.files) == suite.files else None
        results = runs.run(self.patch.head, files, "spec")
        again = runs.run(self.patch.head, files, "spec, again", repeat=1) if results.failed else results
        for result in results.by_id.values():
            counted = again.by_id[result.id] if result.failed and again.passes(result) else result
            self._by_file.setdefault(result.file or result.name, []).append(counted)
        if not results.files or results.timed_out:
            self.silent |= dict.fromkeys(suite.files, _why_silent(runs.name, results))

    def results_of(self, test: Test) -> list[Result]:
        """A file that did not load answers for its tests, and the first rules knew some tests only by their file."""
        in_file = self._by_file.get(test.file, []) or self._by_file.get(test.id, [])
        exact = [result for result in in_file if result.id == test.id]
        wider = (each for each in in_file if test.is_reported_as(each.id) or not each.name or test.id == test.file)
        return exact or list(wider)


def _why_silent(command: str, results: Results) -> str:
    cause = results.trial.why_not_run if results.trial else ""
    return f"`{command}` told nothing of its tests: {cause or one_line(results.words_on([]), 200)}"


def _checked(store: Store, promise: Promise, hearing: _Hearing, yes: bool) -> Promise:
    if not promise.tests:
        return promise._replace(state=State.UNCHECKED, reason="no test is recorded for it")
    withheld = _run_own_proofs(store, promise, hearing, yes)
    results = [result for test in promise.tests for result in hearing.results_of(test)]
    if failed := [result.id for result in results if result.failed]:
        state, reason = State.BROKEN, f"{some(dict.fromkeys(failed), 3)} fails"
    elif any(result.state is Outcome.PASSED for result in results):
        return promise._replace(state=State.HOLDS)
    else:
        state, reason = State.ORPHANED, f"{some((test.id for test in promise.tests), 3)} is gone or skipped"
    if not _is_in_history(hearing.patch.git, promise, hearing.patch.head.commit):
        state, reason = State.UNCHECKED, "this checkout does not have its work"
    elif not results and (
        silent := [hearing.silent[each.file] for each in promise.tests if each.file in hearing.silent]
    ):
        state, reason = State.UNCHECKED, silent[0]
    elif not results and withheld:
        state, reason = State.UNCHECKED, f"`{withheld[0]}` is not approved in this clone; --yes runs it"
    return promise._replace(state=state, reason=reason)


def _run_own_proofs(store: Store, promise: Promise, hearing: _Hearing, yes: bool) -> list[str]:
    """For tests that no suite has: runs the commands that showed them, or returns those that may not run."""
    if any(hearing.results_of(test) for test in promise.tests):
        return []
    seal = store.require(promise.scope).seal()
    units = [unit for unit in seal.plan["units"] if promise.id in unit["covers"]]
    commands = [command for unit in units for command in unit.get("proof", ()) if not needs_tests(command)]
    if not (yes or approvals.is_approved(store.git, seal.run)):
        return commands
    for command in commands:
        hearing.run(Suite.of(command, []))
    return []


def _is_in_history(git: Git, promise: Promise, head: str) -> bool:
    if git.is_ancestor(promise.commit, head):
        return True
    stamped = history.commits(git, *history.STAMPED, "--all-match", f"--grep={promise.scope}", head)
    return any(promise.scope in commit.scopes for commit in stamped)
