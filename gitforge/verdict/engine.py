"""Judges a change. docs/verdict.md gives the rules."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitforge.git import Git
from gitforge.languages.orders import PLAIN
from gitforge.languages.results import Result
from gitforge.model import proof_commands
from gitforge.model.policy import NO_POLICY, Policy
from gitforge.model.unit_rules import Behaviour
from gitforge.text import Progress, quiet, some
from gitforge.verdict import checks, failures, head_start, not_shown, old_tests, proof_map, suites, suspicion, untested
from gitforge.verdict.baseline import Baseline
from gitforge.verdict.bench import Bench
from gitforge.verdict.budget import Budget
from gitforge.verdict.checkout import Needs
from gitforge.verdict.code.suspects import Trick
from gitforge.verdict.comparison import Comparison, LeftOut, cannot_run, compare
from gitforge.verdict.findings import Finding, Judgement, Kind, Verdict, overall
from gitforge.verdict.memory import Memory
from gitforge.verdict.old_tests import Fate, OldTests
from gitforge.verdict.patch import Patch, patch_between
from gitforge.verdict.proof_map import ProofMap
from gitforge.verdict.runs import Runs
from gitforge.verdict.showing import Search, Showing
from gitforge.verdict.sides import Sides
from gitforge.verdict.suites import Suite


class Request(NamedTuple):
    """What is claimed of a change."""

    behaviour: Behaviour | None = "new"  # None where a person will decide
    proofs: Sequence[str] = ()  # commands to count as tests, besides the project's suites
    goal: str = ""  # a test that it names must pass
    wants_each: bool = False  # whether to find every test that shows the change, or just one
    known_flaky: Collection[str] = ()
    budget: float | None = None  # seconds for unrelated tests, and as many for the proof map
    maps: bool = False  # whether to draw the proof map
    is_audit: bool = False  # then nothing was promised, and a reviewer wants all that can be found


def needs_of(policy: Policy, own_setup: Sequence[str] = ()) -> Needs:
    """A plan's own setup replaces the borrowed dependencies. The policy's builds on them."""
    return Needs(setup=tuple(own_setup) or policy.setup, borrows=not own_setup, lend=policy.lend)


def judge_commits(
    git: Git,
    base: str,
    head: str,
    request: Request | None = None,
    policy: Policy = NO_POLICY,
    progress: Progress = quiet,
    memory: Memory | None = None,
) -> Judgement:
    with Bench(git, base, head, needs_of(policy), f"verdict/{head[:12]}", progress, memory) as bench:
        return judge(bench, patch_between(git, base, head, policy), request or Request())


def judge(bench: Bench, patch: Patch, request: Request) -> Judgement:
    """But for an audit, a failure ends it early, since what follows would have to be run again anyway."""
    inquiry = _Inquiry(bench, patch, request)
    steps = (inquiry.find_failures, inquiry.weigh_tests, inquiry.find_untested, inquiry.run_checks, inquiry.draw_map)
    for step in steps:
        if request.is_audit or overall(inquiry.findings) is not Verdict.FAIL:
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
        self._map = ProofMap([], [], [])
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
        """If nothing shows the change, an old test that was red may, and only a whole run of the base finds that."""
        earlier = list(self.findings)
        self._weigh_tests()
        is_unshown = any(each.kind is Kind.NOT_SHOWN for each in self.findings)
        if is_unshown and any(each.before.is_listed for each in self._comparisons):
            self._comparisons = [each.with_a_whole_before() for each in self._comparisons]
            self.findings = earlier
            self._weigh_tests()

    def _weigh_tests(self) -> None:
        """What the change does to the old tests, and what its own tests show."""
        self._old_tests = [old_tests.examine(compared, self._sides) for compared in self._comparisons]
        self._showings = []
        for examined in self._old_tests:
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
        is_audit = self._request.is_audit
        if not sides.substance:
            if not is_audit:
                mends_a_test = any(test.failed for test in self._old(Fate.FAILS))
                self.findings.append(not_shown.with_no_code(sides, mends_a_test))
            return
        for compared, examined in zip(self._comparisons, self._old_tests, strict=True):
            self._showings.append(Search(compared, sides, self._request.wants_each, self._flaky).find(examined))
        if flaky := [test for showing in self._showings for test in showing.flaky]:
            self.findings.append(failures.flaky(flaky))
        if self._shown:
            self.findings += suspicion.of_shown(self._patch, self._shown)
            self.findings += not_shown.of_own_script(sides)
            self.findings += [] if is_audit else not_shown.of_docs_alone(sides, self._shown)
        elif not is_audit:
            self.findings.append(not_shown.with_no_test(sides, self._showings, has_stub))
        elif sides.product:
            has_tests = any(each.after.by_id or each.left_out for each in self._comparisons)
            self.findings.append(not_shown.in_an_audit(sides, self._showings, has_stub, has_tests))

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

    def draw_map(self) -> None:
        request = self._request
        if request.maps:
            budget = Budget(request.budget)
            self._map = proof_map.draw(
                self._bench, self._comparisons, self._sides, self._shown, self._flaky, budget, request.wants_each
            )

    @property
    def _flaky(self) -> set[str]:
        caught = [test for each in self.findings if each.kind is Kind.FLAKY for test in each.tests]
        return {*self._request.known_flaky, *caught}

    @property
    def _edited(self) -> list[str]:
        accounted_for = {test.function for test in self._old(*Fate)}
        passing = (test for each in self._comparisons for test in each.after.passed if each.before.cases(test))
        return sorted({test.function for test in passing if self._patch.rewrites(test)} - accounted_for)

    @property
    def _shown(self) -> list[Result]:
        return [test for showing in self._showings for test in showing.shown]

    def _old(self, *fates: Fate) -> list[Result]:
        return [test for examined in self._old_tests for test in examined.having(*fates)]

    def judgement(self) -> Judgement:
        distinct = {each.digest: each for each in self.findings}  # two commands may find the same thing
        gravest_first = sorted(distinct.values(), key=lambda each: -list(Verdict).index(each.verdict))
        kept = {test.id for each in self._comparisons for test in each.after.passed if each.before.passes(test)}
        return Judgement(
            gravest_first,
            shown=sorted(set(failures.ids(self._shown))),
            kept=len(kept),
            checks=self._passed_checks,
            lines=self._map.lines,
            notes=[*self._notes, *self._map.notes],
            gone=failures.ids(self._old(Fate.GONE)),
            skipped=failures.ids(self._old(Fate.SKIPPED)),
            edited=self._edited if self._old_tests else (),
            unmapped=self._sides.unmapped,
            alike=self._map.alike,
        )


def _comparisons(bench: Bench, patch: Patch, request: Request, budget: Budget) -> Iterator[Comparison]:
    """A suite or a proof whose tests another has run already is left out."""
    heard_files: set[str] = set()
    heard_tests: set[str] = set()
    watching = proof_map.watching(patch) if request.maps else PLAIN
    for suite in suites.learn(patch):
        if suite.sample not in heard_files:
            runs = Runs(bench, patch, suite)
            baseline = Baseline(runs, may_list=not request.wants_each)
            if request.is_audit and suite.files:
                head_start.take(runs, must_show=request.behaviour == "new")
            compared = compare(runs, baseline, budget, watching)
            if not suite.files:
                compared = compared.less_new_tests_in(heard_files)
            heard_files |= compared.after.files
            heard_tests |= compared.after.by_id.keys()
            yield compared
    for proof in dict.fromkeys(request.proofs):
        runs = Runs(bench, patch, Suite.of(proof, list(patch.changes)))
        passed = runs.run(patch.head, None, "after").passed
        if not heard_tests.issuperset(test.id for test in passed):
            yield compare(runs, Baseline(runs, may_list=False), budget)


def _notes(comparisons: list[Comparison]) -> list[str]:
    notes = []
    for reason in LeftOut:
        if commands := [f"`{each.runs.name}`" for each in comparisons if each.left_out is reason]:
            notes.append(reason.value.format(some(commands)))
    if mended := [f"`{each.runs.name}`" for each in comparisons if each.after.files and cannot_run(each.before)]:
        notes.append(f"No test passes without the change, for whatever cause: {some(mended)}")
    opaque = [f"`{each.runs.name}`" for each in comparisons if each.runs.is_opaque and each.after.by_id]
    if opaque:
        notes.append(f"With no report for each test, a whole command counts as one: {some(opaque)}")
    return notes
