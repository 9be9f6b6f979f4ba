"""What fails after the change, and whether that is the change's doing."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gitforge.languages.file_kinds import is_runnable_test
from gitforge.languages.known import all_reports, any_of, language_of
from gitforge.languages.results import Result, State
from gitforge.text import count, some
from gitforge.verdict import advice
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.patch import Patch
from gitforge.verdict.runs import files_of

_SPEAKS_OF_RED_TESTS = r"(?i)\b(failing|broken|red) (\w+ )?tests\b|\btests (that )?(fail|are (failing|broken|red))\b"
_SKIPPING = rb"(?i)skip|xfail|todo"
_NOT_LINKED = "undefined (reference|symbol)|undeclared|implicit declaration|was not declared"  # C and its like

MISSING_NAME = any_of([_NOT_LINKED, *(reports.missing_name for reports in all_reports())])


def ids(tests: Sequence[Result]) -> list[str]:
    return [test.id for test in tests]


def apart_from(tests: Iterable[Result], others: Iterable[Result]) -> list[Result]:
    left_out = {test.id for test in others}
    return [test for test in tests if test.id not in left_out]


def named(tests: Sequence[Result]) -> str:
    """One test by its id. Of several, a file stands once, and so does a function for all its cases."""
    first = tests[0]
    functions = list({test.function: test for test in tests}.values())
    if len(functions) == 1:
        return first.id if len(tests) == 1 else f"{len(tests)} cases of {first.function}"
    others = (test.name if test.file == first.file and test.name else test.function for test in functions[1:])
    return f"{count(len(tests), 'test')} ({some([first.function, *others], 3)})"


def flaky(tests: Sequence[Result]) -> Finding:
    text = f"{named(tests)}: the result differs between equal runs, so it is no evidence"
    return finding(Kind.FLAKY, Verdict.PASS, text, tests=ids(tests))


def _is_asked_for(test: Result, goal: str) -> bool:
    """Whether the goal names this test. A plain word, such as a title may be, names nothing."""
    name = test.name.rpartition("::")[2]
    is_distinctive = re.search(r"(?i)test.|[\W_]", name) is not None
    return is_distinctive and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", goal) is not None


def _meant_by(goal: str, red: list[Result]) -> list[Result]:
    """If a goal is about failing tests: those in the test files that it names, or else all."""
    if not re.search(_SPEAKS_OF_RED_TESTS, goal):
        return []
    files = [word.rstrip(".") for word in re.findall(r"[\w./-]+", goal) if is_runnable_test(word.rstrip("."))]
    return [test for test in red if not files or test.file.endswith(tuple(files))]


def is_old_news(compared: Comparison, test: Result, goal: str) -> bool:
    return compared.before.fails(test) and not compared.is_changed(test) and not _is_asked_for(test, goal)


def find(compared: Comparison, goal: str) -> Iterator[Finding]:
    due = []
    red_before = []
    for test in compared.after.failed:
        if is_old_news(compared, test, goal):
            red_before.append(test)
        else:
            due.append(test)
    steady = _failing_again(compared, due)
    own = [test for test in steady if compared.is_changed(test) or compared.before.fails(test)]
    broken = apart_from(steady, own)
    if broken:
        remedy = "Mend the code so that this passes again. Do not edit, skip or delete a test to get round it."
        yield _failure(
            compared, Kind.BROKE, f"{named(broken)} passed before the change, and not after it", remedy, broken
        )
    if own:
        remedy = "Mend the code or the test until it passes."
        yield _failure(compared, Kind.FAILING, f"{named(own)} must pass, and failed", remedy, own)
    if unsteady := apart_from(due, steady):
        yield flaky(unsteady)
    if meant := _meant_by(goal, red_before):
        text = f"the goal speaks of failing tests, and {named(meant)} failed before the change and after it"
        remedy = "Mend the code until they pass. If they are not the ones meant, stop and tell a person."
        yield finding(Kind.FAILING, Verdict.REVIEW, text, remedy, tests=ids(meant), tail=compared.after.words_on(meant))
        red_before = apart_from(red_before, meant)
    if red_before:
        text = f"{named(red_before)} failed before the change too"
        hint = advice.on_environment(compared.runs.patch, compared.after.words_on(red_before))
        yield finding(Kind.ALREADY_FAILING, Verdict.PASS, text, hint, tests=ids(red_before))
    yield from _outside_tests(compared)
    yield from _not_run(compared)


def _failing_again(compared: Comparison, tests: list[Result]) -> list[Result]:
    """A test may fail only after others have run, so one that passes alone gets the whole run again."""
    runs = compared.runs
    steady: list[Result] = []
    for files in (files_of(tests), compared.files):
        if len(steady) < len(tests):
            first = compared.after.trial
            limit = first.seconds if first and first.timed_out else None
            again = runs.run(runs.patch.head, files, "after, again", repeat=1, limit=limit)
            steady += filter(again.fails, apart_from(tests, steady))
    return steady


def _failure(compared: Comparison, kind: Kind, text: str, remedy: str, tests: list[Result]) -> Finding:
    words = compared.after.words_on(tests)
    if kind is Kind.FAILING and compared.before.failed:
        remedy = f"{remedy}\n{advice.on_environment(compared.runs.patch, words)}".strip()
    return finding(kind, Verdict.FAIL, text, remedy, tests=ids(tests), tail=words)


def _outside_tests(compared: Comparison) -> Iterator[Finding]:
    after = compared.after.trial
    before = compared.before.trial
    runs = compared.runs
    if after is None or not after.fails_outside_tests or compared.files is not None or not runs.suite.new.everything:
        return
    before = before or runs.run(runs.patch.base, None, "before", has_old_tests=True).trial
    if before is None or (before.ran.code != 0 and not after.timed_out) or before.timed_out:
        return
    again = after if after.timed_out else runs.run(runs.patch.head, None, "after, again", repeat=1).trial
    if again and again.ran.code != 0:
        text = f"`{runs.name}` succeeded before the change, and now {'hangs' if after.timed_out else 'fails'}"
        remedy = "Run it, and mend what it reports."
        yield finding(Kind.BROKE, Verdict.FAIL, text, remedy, tests=[runs.name], tail=after.ran.tail())


def _not_run(compared: Comparison) -> Iterator[Finding]:
    """A new test that is skipped here may be meant for another system, which only a person can tell."""
    after = compared.after
    idle = []
    for test in after.having(State.SKIPPED):
        if not compared.is_new(test) or not compared.is_changed(test):
            continue
        # A new case may fall under a rule for skipping that was there already.
        old, new = (len(re.findall(_SKIPPING, b" ".join(body))) for body in compared.runs.patch.bodies_of(test))
        if new > old or not any(after.passes(case) for case in after.cases(test)):
            idle.append(test)
    if idle:
        patch = compared.runs.patch
        yield finding(
            Kind.FAILING,
            Verdict.REVIEW,
            f"the change adds {named(idle)}, but skipped or expected to fail",
            "Make it run and pass, or take it out.",
            tests=ids(idle),
            content=[(test.function, patch.bodies_of(test)) for test in idle],
        )


def never_run(comparisons: Sequence[Comparison], patch: Patch) -> Iterator[Finding]:
    """New tests that no runner took. A project's suite that gives no report may have, for all that we can tell."""
    if any(each.runs.is_opaque and (each.runs.suite.new.source or patch.policy.suite) for each in comparisons):
        return
    collected = {file for compared in comparisons for file in compared.after.files}
    for path in patch.test_files:
        old, new = patch.bodies(path)
        has_tests = bool(new.keys() - language_of(path).tests.hooks)
        if collected and path not in collected and has_tests and not old:
            text = f"no runner collects the new tests in {path}"
            remedy = "Put them where the project's tests are, or take them out."
            yield finding(Kind.FAILING, Verdict.REVIEW, text, remedy, paths=[path], content=sorted(new.items()))
