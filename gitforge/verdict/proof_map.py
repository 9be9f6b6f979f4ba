"""The proof map: for each changed statement, whether a test fails when it is broken."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from gitforge.languages import file_kinds
from gitforge.languages.known import language_of
from gitforge.languages.orders import Order
from gitforge.languages.results import Result
from gitforge.text import count
from gitforge.verdict.bench import Bench
from gitforge.verdict.break_runs import Answer
from gitforge.verdict.breaking import Breaking
from gitforge.verdict.budget import Budget
from gitforge.verdict.code.breaks import Break
from gitforge.verdict.code.source import syntax_of
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.findings import Line, LineState, Way
from gitforge.verdict.patch import Patch
from gitforge.verdict.sides import Sides

MOST_STATEMENTS = 5000


class ProofMap(NamedTuple):
    lines: list[Line]
    notes: list[str]
    alike: list[list[str]]  # shown tests that differ only in their cases or numbers, and that no break tells apart


def watching(patch: Patch) -> Order:
    """What the first run is to watch, so that each break is later tried on just the tests that run it."""
    paths = [path for path, change in patch.changes.items() if change.new and file_kinds.kind(path) == "source"]
    lines: dict[str, set[int]] = {}
    for broken in _parts(patch, [path for path in paths if language_of(path).tests.can_be_watched]):
        if line := broken.entrance_line:
            lines.setdefault(broken.path, set()).add(line)
    return Order(watched=tuple((path, tuple(sorted(numbers))) for path, numbers in lines.items()))


def _parts(patch: Patch, paths: Sequence[str]) -> list[Break]:
    return list(islice(chain.from_iterable(map(patch.parts, paths)), MOST_STATEMENTS))


def draw(
    bench: Bench,
    comparisons: Sequence[Comparison],
    sides: Sides,
    shown: Sequence[Result],
    flaky: Collection[str],
    budget: Budget,
    wants_each: bool,
) -> ProofMap:
    """Every break meets the likely tests before any meets a whole suite."""
    parts = _parts(sides.patch, sides.mapped)
    suites = [Breaking(bench, each, shown, flaky, budget, wants_each) for each in comparisons if each.after.passed]
    for step in (Breaking.try_likely_tests, Breaking.try_all_tests):
        for suite in suites:
            step(suite, {number: part for number, part in enumerate(parts) if _is_open(suites, number)})
    answers = [_joined(suites, number) for number in range(len(parts))]
    lines = sorted(_line(part, answer) for part, answer in zip(parts, answers, strict=True) if _counts(part, answer))
    notes = list(_notes(lines, budget, is_cut=len(parts) == MOST_STATEMENTS))
    return ProofMap(lines, notes, _alike(sides.patch, shown, answers) if wants_each else [])


def _is_open(suites: Sequence[Breaking], number: int) -> bool:
    return not any(suite.answers[number].is_final for suite in suites if number in suite.answers)


def _joined(suites: Sequence[Breaking], number: int) -> Answer:
    """One test that notices is enough. To say that none does takes every suite."""
    answers = [suite.answers.get(number, Answer(LineState.NOT_CHECKED)) for suite in suites]
    for answer in answers:
        if answer.is_final:
            return answer
    states = {answer.state for answer in answers}
    if not states or LineState.NOT_CHECKED in states:
        return Answer(LineState.NOT_CHECKED)
    return Answer(LineState.UNNOTICED if LineState.UNNOTICED in states else LineState.NOT_RUN)


def _counts(part: Break, answer: Answer) -> bool:
    """In a parsed file, a hunk with no statement that the code cannot compile without is a mere declaration."""
    is_parsed = bool(syntax_of(part.path).functions.types)
    return answer.compiles or part.way is not Way.PUT_BACK or not is_parsed


def _line(part: Break, answer: Answer) -> Line:
    way = part.way if answer.compiles else Way.NONE
    test = answer.noticing[0] if answer.noticing else ""
    return Line(part.path, part.line, answer.state, test, part.last_line, way)


def _notes(lines: Sequence[Line], budget: Budget, is_cut: bool) -> Iterator[str]:
    unreached = [line for line in lines if line.state is LineState.NOT_CHECKED and line.way is not Way.NONE]
    if unreached and budget.is_spent:
        yield f"The budget did not reach {count(len(unreached), 'changed statement')}; {Budget.WAY_OUT}"
    if is_cut:
        yield f"Only the first {MOST_STATEMENTS:,} changed statements are mapped"


def _alike(patch: Patch, shown: Sequence[Result], answers: Sequence[Answer]) -> list[list[str]]:
    groups: dict[object, list[str]] = {}
    for test in shown:
        _, body = patch.bodies_of(test)
        shape = tuple(b"0" if re.match(rb"\d", token) else token for token in body) or test.function
        noticed = tuple(test.id in answer.noticing for answer in answers)
        groups.setdefault((shape, noticed), []).append(test.id)
    return sorted(sorted(set(tests)) for tests in groups.values() if len(set(tests)) > 1)
