"""The old tests that a change rewrites or removes, as they were and as they are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitforge.languages.results import Result, State
from gitforge.pages import highlight
from gitforge.pages.diff import Row
from gitforge.pages.summary import function_of
from gitforge.verdict.code import test_bodies
from gitforge.verdict.code.edit import Edit, hunks
from gitforge.verdict.code.source import first_line, last_line, parsed
from gitforge.verdict.findings import Finding, Judgement, Kind
from gitforge.verdict.patch import Patch

MOST_TESTS = 40
MOST_LINES = 150

_LONGEST_SHOWN_WHOLE = 25
_CONTEXT = 4


class Altered(NamedTuple):
    path: str
    name: str
    finding: Finding | None  # None if its old version still passes
    before: list[Row]
    after: list[Row]  # none if it is gone


def of(patch: Patch, judgement: Judgement) -> list[Altered]:
    """Those with a finding come first. A test that only a fixture or a setting alters has nothing to show here."""
    findings: dict[str, Finding | None] = {}
    for finding in judgement.findings:
        if finding.kind is Kind.CHANGED_TEST:
            findings |= dict.fromkeys(finding.tests, finding)
    findings |= dict.fromkeys(judgement.edited)
    altered = [test for path in patch.changes for test in _in_file(patch, path, findings)] if findings else []
    return sorted(altered, key=lambda test: test.finding is None)[:MOST_TESTS]


def _in_file(patch: Patch, path: str, findings: dict[str, Finding | None]) -> Iterator[Altered]:
    old_bodies, new_bodies = patch.bodies(path)
    names = [name for name, body in old_bodies.items() if new_bodies.get(name) != body]
    known = {name: tests[0] for name in names if (tests := [test for test in findings if _is(test, path, name, patch)])}
    if not known:
        return
    edit = patch.edit(path)
    before = _Side(edit, is_new=False)
    after = _Side(edit, is_new=True)
    for name, test in known.items():
        yield Altered(path, name, findings[test], before.rows(name), after.rows(name))


def _is(test: str, path: str, name: str, patch: Patch) -> bool:
    """A runner may give a crate's top file for a test in any of its files."""
    file = test.partition("::")[0]
    if file != path and (file in patch.test_files or path in patch.test_files):
        return False
    return Result("", function_of(test), State.PASSED).is_named(name)


class _Side:
    def __init__(self, edit: Edit, is_new: bool) -> None:
        data = edit.new if is_new else edit.old
        source = parsed(edit.path, data)
        self._is_new = is_new
        self._tests = test_bodies.tests_in(source) if source else []
        self._code = highlight.lines(edit.path, data)
        places = [hunk.new if is_new else hunk.old for hunk in hunks(edit)]
        self._changed = {number for place in places for number in place}
        self._near = {number for place in places for number in range(place.start - _CONTEXT, place.stop + _CONTEXT)}

    def rows(self, name: str) -> list[Row]:
        """Of namesakes, only those that change."""
        spans = [_span(test) for test in self._tests if test.name == name and test.nodes]
        changing = [span for span in spans if not self._changed.isdisjoint(span)] or spans[:1]
        numbers = [number for span in changing for number in self._worth_showing(span)][:MOST_LINES]
        return [self._row(number)._replace(follows_a_gap=number - 1 not in numbers) for number in numbers]

    def _worth_showing(self, span: Sequence[int]) -> Sequence[int]:
        """Of a long test, its start and what lies near a change."""
        if len(span) <= _LONGEST_SHOWN_WHOLE or self._near.isdisjoint(span):
            return span
        return [number for number in span if number in self._near or number in span[:2]]

    def _row(self, number: int) -> Row:
        if number not in self._changed:
            return Row(" ", number, None, self._code[number - 1])
        return Row("+" if self._is_new else "-", number, number, self._code[number - 1])


def _span(test: test_bodies.Written) -> Sequence[int]:
    return range(first_line(test.nodes[0]), last_line(test.nodes[-1]) + 1)
