"""Judges a change. docs/verdict.md gives the rules."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitforge.git import Change, Git
from gitforge.languages.results import Result
from gitforge.model import proof_commands
from gitforge.model.policy import NO_POLICY, Policy
from gitforge.model.unit_rules import Behaviour
from gitforge.text import Progress, quiet, some
from gitforge.verdict import checks, failures, not_shown, old_tests, suites, suspicion, untested
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs
from gitforge.verdict.code.suspects import Trick
from gitforge.verdict.comparison import Budget, Comparison, compare
from gitforge.verdict.findings import Finding, Judgement, Kind, Verdict, overall
from gitforge.verdict.old_tests import Fate, OldTests
from gitforge.verdict.patch import Patch
from gitforge.verdict.runs import Runs
from gitforge.verdict.showing import Search, Showing
from gitforge.verdict.sides import Sides
from gitforge.verdict.suites import Suite
from gitforge.verdict.versions import Tree


class Request(NamedTuple):
    """What is claimed of a change."""

    behaviour: Behaviour | None = "new"  # None where a person will decide
    proofs: Sequence[str] = ()  # commands to count as tests, besides the project's suites
    goal: str = ""  # a test that it names must pass
    wants_each: bool = False  # whether to find every test that shows the change, or just one
    known_flaky: Collection[str] = ()
    budget: float | None = None  # seconds


def needs_of(policy: Policy, own_setup: Sequence[str] = ()) -> Needs:
    """A plan's own setup replaces the borrowed dependencies. The policy's builds on them."""
    return Needs(setup=tuple(own_setup) or policy.setup, borrows=not own_setup, lend=policy.lend)


def patch_of(bench: Bench, policy: Policy, paths: Collection[str] | None = None) -> Patch:
    """With `paths`, what differs elsewhere is someone else's, and so part of the base."""
    old = Tree(bench.git, bench.base.commit).entries
    new = Tree(bench.git, bench.head.commit).entries
    differing = [path for path in sorted(old.keys() | new.keys()) if old.get(path) != new.get(path)]
    changes = [Change(path, old.get(path), new.get(path)) for path in differing if paths is None or path in paths]
    others = {path: new.get(path) for path in differing if paths is not None and path not in paths}
    return Patch(bench.git, bench.base.replacing(others), bench.head, changes, policy)


def judge_commits(
    git: Git,
    base: str,
    head: str,
    request: Request | None = None,
    policy: Policy = NO_POLICY,
    progress: Progress = quiet,
) -> Judgement:
    with Bench(git, base, head, needs_of(policy), f"verdict/{head[:12]}", progress) as bench:
        return judge(bench, patch_of(bench, policy), request or Request())


def judge(bench: Bench, patch: Patch, request: Request) -> Judgement:
    """A failure ends it early, since what follows would have to be run again anyway."""
    inquiry = _Inquiry(bench, patch, request)
    for step in (inquiry.find_failures, inquiry.weigh_tests, inquiry.find_untested, inquiry.run_checks):
        if overall(inquiry.findings) is not Verdict.FAIL:
            step()
    return inquiry.judgement()


class _Inquiry:
    """What has been found so far."""

    def __init__(self, bench: Bench, patch: Patch, request: Request) -> None:
        self._bench = bench
        self._patch = patch
        self._request = request
        self._budget = Budget(request.budget)
        self._comparisons = list(_comparisons(bench, patch, request, self._budget))
        self._notes = _notes(self._comparisons)
        self._old_tests: list[OldTests] = []  # one for each comparison
        self._showings: list[Showing] = []
        self._passed_checks: list[str] = []
        self.findings: list[Finding] = []

    @cached_property
    def _sides(self) -> Sides:
        collected = {file for each in self._comparisons for file in each.after.files | each.before.files}
        commands = [*self._request.proofs, *(each.runs.name for each in self._comparisons)]
        scripts = {path for command in commands for path in proof_commands.scripts(command)}
        return Sides(self._patch, collected, scripts)

    def find_failures(self) -> None:
        for compared in self._comparisons:
            self.findings += failures.find(compared, self._request.goal)

    def weigh_tests(self) -> None:
        """What the change does to the old tests, and what its own tests show."""
        for compared in self._comparisons:
            examined = old_tests.examine(compared, self._sides)
            self._old_tests.append(examined)
            self.findings += old_tests.findings(examined, self._sides)
        self.findings += failures.never_run(self._comparisons, self._patch)
        suspected = suspicion.find(self._sides)
        self.findings += suspicion.findings(suspected)
        if self._request.behaviour == "same":
            self.findings += not_shown.of_a_refactoring(self._sides)
        elif self._request.behaviour == "new":
            self._find_shown(has_stub=any(each.trick is Trick.STUB for each in suspected))

    def _find_shown(self, has_stub: bool) -> None:
        sides = self._sides
        if not sides.substance:
            mends_a_test = any(test.failed for test in self._old(Fate.FAILS))
            self.findings.append(not_shown.with_no_code(sides, mends_a_test))
            return
        caught = [test for each in self.findings if each.kind is Kind.FLAKY for test in each.tests]
        known_flaky = {*self._request.known_flaky, *caught}
        for compared, examined in zip(self._comparisons, self._old_tests, strict=True):
            self._showings.append(Search(compared, sides, self._request.wants_each, known_flaky).find(examined))
        if flaky := [test for showing in self._showings for test in showing.flaky]:
            self.findings.append(failures.flaky(flaky))
        if self._shown:
            self.findings += suspicion.of_shown(self._patch, self._shown)
            self.findings += not_shown.of_own_script(sides)
            self.findings += not_shown.of_docs_alone(sides, self._shown)
        else:
            self.findings.append(not_shown.with_no_test(sides, self._showings, has_stub))

    def find_untested(self) -> None:
        if self._request.behaviour is None:
            return
        unmarked = untested.find(self._bench, self._comparisons, self._sides)
        if unmarked is None:
            self._notes.append("It could not be told which new functions the tests run")
        else:
            self.findings += untested.findings(unmarked, self._sides)

    def run_checks(self) -> None:
        checked = checks.run(self._bench, self._patch, self._budget)
        self.findings += checked.findings
        self._notes += checked.notes
        self._passed_checks = checked.passed

    @property
    def _shown(self) -> list[Result]:
        return [test for showing in self._showings for test in showing.shown]

    def _old(self, fate: Fate) -> list[Result]:
        return [test for examined in self._old_tests for test in examined.having(fate)]

    def judgement(self) -> Judgement:
        distinct = {each.digest: each for each in self.findings}  # two commands may find the same thing
        gravest_first = sorted(distinct.values(), key=lambda each: -list(Verdict).index(each.verdict))
        kept = {test.id for each in self._comparisons for test in each.after.passed if each.before.passes(test)}
        return Judgement(
            gravest_first,
            shown=sorted(set(failures.ids(self._shown))),
            kept=len(kept),
            checks=self._passed_checks,
            lines=[line for showing in self._showings for line in showing.lines],
            notes=self._notes,
            gone=failures.ids(self._old(Fate.GONE)),
            skipped=failures.ids(self._old(Fate.SKIPPED)),
        )


def _comparisons(bench: Bench, patch: Patch, request: Request, budget: Budget) -> Iterator[Comparison]:
    """A suite or a proof whose tests another has run already is left out."""
    heard_files: set[str] = set()
    heard_tests: set[str] = set()
    learnt = suites.learn(patch)
    for suite in learnt:
        if suite.sample not in heard_files:
            compared = compare(bench, Runs(bench, patch, suite), budget)
            if not suite.files:
                compared = compared.less_new_tests_in(heard_files)
            heard_files |= compared.after.files
            heard_tests |= compared.after.by_id.keys()
            yield compared
    for proof in dict.fromkeys(request.proofs):
        runs = Runs(bench, patch, Suite.of(proof, list(patch.changes)))
        passed = runs.run(patch.head, None, "after").passed
        if not heard_tests.issuperset(test.id for test in passed):
            yield compare(bench, runs, budget)


def _notes(comparisons: list[Comparison]) -> list[str]:
    notes = [compared.note for compared in comparisons if compared.note]
    opaque = [f"`{each.runs.name}`" for each in comparisons if each.runs.is_opaque and each.after.by_id]
    if opaque:
        notes.append(f"With no report for each test, a whole command counts as one: {some(opaque)}")
    return notes
