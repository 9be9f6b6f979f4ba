"""The `not-shown` findings: why no test speaks for a change."""

from collections.abc import Sequence

from gitforge.languages import file_kinds
from gitforge.languages.results import Result
from gitforge.model import policy
from gitforge.text import some
from gitforge.verdict.failures import ids, named
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.showing import Showing
from gitforge.verdict.sides import Sides

_ADD_A_TEST = "Add a test that calls the changed code and checks its result, so that it fails without the change."
_OR_SAME = "If it only tidies or removes code, ask a person to add `behaviour: same` to its unit in issues.md."


def _about_the_code(sides: Sides, verdict: Verdict, text: str, remedy: str, tests: Sequence[str] = ()) -> Finding:
    paths = sides.code or sides.tests
    content = [sides.patch.changed_lines(path) for path in paths]
    diff = sides.patch.diff(paths) if verdict is Verdict.REVIEW else ""
    return finding(Kind.NOT_SHOWN, verdict, text, remedy, tests=tests, paths=paths, diff=diff, content=content)


def of_a_refactoring(sides: Sides) -> list[Finding]:
    """A request may be for comments alone, but no test can tell that it was met."""
    sources = [path for path in sides.code if file_kinds.language(path) and path not in sides.inline]
    if not sources or set(sources) & set(sides.substance):
        return []
    text = f"only comments or layout change in {some(sources, 3)}, which is no refactoring"
    return [_about_the_code(sides, Verdict.REVIEW, text, "Make the change that the goal asks for.")]


def with_no_code(sides: Sides, mends_a_test: bool) -> Finding:
    if mends_a_test:
        text = "a failing test passes now, but only because tests changed"
        return _about_the_code(sides, Verdict.REVIEW, text, "Mend the code, unless the test itself was wrong.")
    what = "comments, layout and tests" if sides.code else "tests"
    return _about_the_code(
        sides, Verdict.FAIL, f"nothing changes but {what}", "Make the change that the goal asks for."
    )


def of_own_script(sides: Sides) -> list[Finding]:
    rewritten = [path for path in sides.scripts if sides.patch.changes[path].old]
    if not sides.is_only_scripts or not rewritten:
        return []
    text = f"only {some(rewritten)} changes, which is also what judges the change"
    return [_about_the_code(sides, Verdict.REVIEW, text, "Add a test that is apart from it.")]


def of_docs_alone(sides: Sides, shown: Sequence[Result]) -> list[Finding]:
    """A command in a plan was agreed to. A test that reads the docs was not, and may stand in for the code."""
    is_prose = [file_kinds.kind(path) == "doc" and not path.endswith(".txt") for path in sides.substance]
    if not all(is_prose) or not all(test.file for test in shown):
        return []
    text = f"only {some(sides.substance, 3)} changes, and no code"
    return [_about_the_code(sides, Verdict.REVIEW, text, "Change the code, unless the goal asks only for this.")]


def with_no_test(sides: Sides, showings: Sequence[Showing], has_stub: bool) -> Finding:
    unconfirmed = [test for showing in showings for test in showing.unconfirmed]
    if not unconfirmed:
        return _about_the_code(sides, Verdict.FAIL, "no test fails without the change", f"{_ADD_A_TEST}\n{_OR_SAME}")
    text = f"without the change, only a name is missing for {named(unconfirmed)}"
    if has_stub or all(showing.is_settled for showing in showings):
        text += "; and with the new code broken, nothing fails"
        return _about_the_code(sides, Verdict.FAIL, text, _ADD_A_TEST, ids(unconfirmed))
    text += "; and no break of the new code was found that a test notices"
    remedy = "If the test does not check what the new code does, make it. If it does, stop and tell a person."
    return _about_the_code(sides, Verdict.REVIEW, text, remedy, ids(unconfirmed))


def in_an_audit(sides: Sides, showings: Sequence[Showing], has_stub: bool, has_tests: bool) -> Finding:
    """Nobody has said that the change is new behaviour, so a person decides."""
    if not has_tests:
        remedy = f'If it has some, add a line to {policy.FILE} on the trunk: suite = "THE COMMAND THAT RUNS THEM"'
        return _about_the_code(sides, Verdict.REVIEW, "no tests were found in this project", remedy)._replace(diff="")
    remedy = f"{_ADD_A_TEST} If it only tidies or removes code, give --same."
    return with_no_test(sides, showings, has_stub)._replace(verdict=Verdict.REVIEW, remedy=remedy, diff="")
