"""Judges a change. docs/verdict.md gives the rules."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitforge.git import Change, Git
from gitforge.model import proof_commands
from gitforge.model.policy import NO_POLICY, Policy
from gitforge.model.unit_rules import Behaviour
from gitforge.text import Progress, quiet, some
from gitforge.verdict import checks, failures, not_shown, old_tests, suites, suspicion, untested
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs
from gitforge.verdict.code.suspects import Trick
from gitforge.verdict.comparison import Budget, Comparison, compare
from gitforge.verdict.findings import Finding, Judgement, Kind, Verdict, finding, overall
from gitforge.verdict.old_tests import Fate, OldTests
from gitforge.verdict.patch import Patch
from gitforge.verdict.runs import Runs
from gitforge.verdict.showing import Search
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
    budget = Budget(request.budget)
    comparisons = list(_comparisons(bench, patch, request, budget))
    findings = [each for compared in comparisons for each in failures.find(compared, request.goal)]
    judgement = Judgement(findings, kept=_kept(comparisons), notes=_notes(comparisons))
    if judgement.verdict is Verdict.FAIL:
        return _tidied(judgement)

    collected = {file for compared in comparisons for file in compared.after.files | compared.before.files}
    commands = [*request.proofs, *(compared.runs.name for compared in comparisons)]
    sides = Sides(patch, collected, {path for command in commands for path in proof_commands.scripts(command)})
    olds = [old_tests.examine(compared, sides) for compared in comparisons]
    suspected = suspicion.find(sides)
    findings += [each for old in olds for each in old_tests.findings(old, sides)]
    findings += suspicion.findings(suspected)
    findings += _never_run(comparisons, patch)
    judgement = judgement._replace(
        gone=[test.id for old in olds for test in old.having(Fate.GONE)],
        skipped=[test.id for old in olds for test in old.having(Fate.SKIPPED)],
    )

    if request.behaviour == "same":
        findings += not_shown.of_a_refactoring(sides)
    elif request.behaviour == "new":
        has_stub = any(each.trick is Trick.STUB for each in suspected)
        judgement = _with_evidence(judgement, comparisons, olds, sides, request, has_stub)
    if request.behaviour and overall(findings) is not Verdict.FAIL:
        judgement = _with_untested(judgement, bench, comparisons, sides)
    if overall(findings) is not Verdict.FAIL:
        checked = checks.run(bench, patch, budget)
        findings += checked.findings
        judgement = judgement._replace(checks=checked.passed, notes=[*judgement.notes, *checked.notes])
    return _tidied(judgement)


def _comparisons(bench: Bench, patch: Patch, request: Request, budget: Budget) -> Iterator[Comparison]:
    """A suite or a proof whose tests another has run already is left out."""
    heard_files: set[str] = set()
    heard_tests: set[str] = set()
    learnt = suites.learn(patch)
    for suite in learnt:
        if suite.sample not in heard_files:
            compared = compare(bench, Runs(bench, patch, suite), budget)
            heard_files |= compared.after.files
            heard_tests |= compared.after.by_id.keys()
            yield compared
    for proof in dict.fromkeys(request.proofs):
        runs = Runs(bench, patch, Suite.of(proof, list(patch.changes)))
        passed = runs.run(patch.head, None, "after").passed
        if not heard_tests.issuperset(test.id for test in passed):
            yield compare(bench, runs, budget)


def _kept(comparisons: list[Comparison]) -> int:
    return len({test.id for each in comparisons for test in each.after.passed if each.before.passes(test)})


def _notes(comparisons: list[Comparison]) -> list[str]:
    notes = [compared.note for compared in comparisons if compared.note]
    opaque = [f"`{each.runs.name}`" for each in comparisons if each.runs.is_opaque and each.after.by_id]
    if opaque:
        notes.append(f"With no report for each test, a whole command counts as one: {some(opaque)}")
    return notes


def _never_run(comparisons: list[Comparison], patch: Patch) -> Iterator[Finding]:
    """New tests that no runner took. An opaque command may have, for all that we can tell."""
    if any(compared.runs.is_opaque and compared.runs.suite.new.source for compared in comparisons):
        return
    if patch.policy.suite and any(compared.runs.is_opaque for compared in comparisons):
        return
    collected = {file for compared in comparisons for file in compared.after.files}
    for path in patch.test_files:
        old, new = patch.bodies(path)
        if collected and path not in collected and not old and new:
            text = f"no runner collects the new tests in {path}"
            remedy = "Put them where the project's tests are, or take them out."
            yield finding(Kind.FAILING, Verdict.REVIEW, text, remedy, paths=[path], content=sorted(new.items()))


def _with_evidence(
    judgement: Judgement,
    comparisons: list[Comparison],
    olds: list[OldTests],
    sides: Sides,
    request: Request,
    has_stub: bool,
) -> Judgement:
    findings = judgement.findings
    if not sides.substance:
        mends_a_test = any(test.failed for old in olds for test in old.having(Fate.FAILS))
        findings.append(not_shown.with_no_code(sides, mends_a_test))
        return judgement
    known_flaky = {*request.known_flaky, *(test for each in findings if each.kind is Kind.FLAKY for test in each.tests)}
    showings = []
    for compared, old in zip(comparisons, olds, strict=True):
        showings.append(Search(compared, sides, request.wants_each, known_flaky).find(old))
    shown = sorted({test.id for showing in showings for test in showing.shown})
    if flaky := [test for showing in showings for test in showing.flaky]:
        findings.append(failures.flaky(flaky))
    findings += suspicion.of_shown(sides.patch, [test for showing in showings for test in showing.shown])
    findings += not_shown.of_own_script(sides) if shown else [not_shown.with_no_test(sides, showings, has_stub)]
    return judgement._replace(shown=shown, lines=[line for showing in showings for line in showing.lines])


def _with_untested(judgement: Judgement, bench: Bench, comparisons: list[Comparison], sides: Sides) -> Judgement:
    unmarked = untested.find(bench, comparisons, sides)
    if unmarked is None:
        return judgement._replace(notes=[*judgement.notes, "It could not be told which new functions the tests run"])
    judgement.findings.extend(untested.findings(unmarked, sides))
    return judgement


def _tidied(judgement: Judgement) -> Judgement:
    """Two commands may find the same thing. The gravest come first."""
    distinct = {each.digest: each for each in judgement.findings}
    gravest_first = sorted(distinct.values(), key=lambda each: -list(Verdict).index(each.verdict))
    return judgement._replace(findings=gravest_first)
