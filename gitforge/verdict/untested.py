"""Finds the new functions that no test runs, by making each leave a mark."""

from collections.abc import Iterator, Sequence

from gitforge.languages import file_kinds
from gitforge.text import some
from gitforge.verdict.bench import Bench
from gitforge.verdict.code import marks
from gitforge.verdict.code.functions import Function
from gitforge.verdict.comparison import Comparison
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.sides import Sides

_MOST_SHOWN_LINES = 30


def find(bench: Bench, comparisons: Sequence[Comparison], sides: Sides) -> list[Function] | None:
    """None if the marks broke the tests, so that nothing can be told."""
    due = [function for function in sides.new_functions if _needs_a_test(function)]
    due = [function for function in due if not any(any(_runners(function, each)) for each in comparisons)]
    if not due:
        return []
    folder = bench.spare_folder()
    patch = sides.patch
    paths = {function.path for function in due}
    traced = patch.head.replacing({path: marks.in_functions(patch.edit(path), due, str(folder)) for path in paths})
    unmarked = due
    for is_whole in (False, True):
        for compared in (each for each in comparisons if each.after.by_id):
            if is_whole and all(_runners(function, compared) for function in unmarked):
                continue  # the first run watched these, and no test ran them
            files = compared.files if is_whole else patch.test_files
            results = compared.runs.run(traced, files, "which new functions run")
            left = marks.left_in(folder)
            unmarked = [function for number, function in enumerate(due) if number not in left]
            if not unmarked:
                return []
            if results.timed_out or any(not compared.after.fails(test) for test in results.failed if not test.name):
                return None
    return unmarked


def _runners(function: Function, compared: Comparison) -> list[list[str]]:
    """For each of its lines that the first run watched, the tests that ran it."""
    runners = compared.watched.get(function.path, {})
    return [tests for line, tests in runners.items() if function.line < line <= function.last_line]


def _needs_a_test(function: Function) -> bool:
    is_product = file_kinds.kind(function.path) != "doc"
    return is_product and function.takes_mark and not function.is_boilerplate


def findings(unmarked: Sequence[Function], sides: Sides) -> Iterator[Finding]:
    for path in dict.fromkeys(function.path for function in unmarked):
        own = [function for function in unmarked if function.path == path]
        lines = sides.patch.edit(path).new.decode(errors="replace").split("\n")
        code = [line for function in own for line in lines[function.line - 1 : function.last_line]]
        yield finding(
            Kind.UNTESTED,
            Verdict.REVIEW,
            f"no test runs the new {some(function.name for function in own)} at {path}:{own[0].line}",
            "Add a test that calls it and checks the result, or take it out.",
            paths=[path],
            line=own[0].line,
            diff="\n".join(f"+{line[:200]}" for line in code[:_MOST_SHOWN_LINES]),
            content=code,
        )
