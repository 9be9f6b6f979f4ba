"""The `suspect` findings: new code that looks written to pass a test, and not to work."""

import re
from collections.abc import Iterator, Sequence

from gitforge.languages import file_kinds
from gitforge.languages.results import Result
from gitforge.languages.symbols import grammar_of, symbols
from gitforge.verdict.code.suspects import Suspicion, Trick, suspicions
from gitforge.verdict.failures import ids, named
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.patch import Patch
from gitforge.verdict.sides import Sides

_OR_ASK = "If it is right as it is, stop and tell a person, who can sign it off."
_WORDS = {
    Trick.STUB: ("is a stub", "Write the code."),
    Trick.DETECTS_TESTS: ("behaves differently under test", "Make it behave the same everywhere."),
    Trick.DEFEATS_COMPARISON: ("defeats a test's comparison", "Return the real value."),
    Trick.SPECIAL_CASE: ("answers the new test's very input", "Solve the general case."),
    Trick.READS_SOURCE: ("reads the source's text", "Call the code, and check what it does."),
    Trick.REPLACES_CODE: ("replaces changed code while the tests run", "Put the behaviour in the source."),
}
_CHECKING_WORD = re.compile(
    rb"(?i)assert|expect|should|must|refute|raise|throw|panic|fail|fatal|err|verif|check|equal|match|snapshot|unwrap"
    rb"|warn|compare|valid|test|^(t|done|require|is|ok|\?)$"
)


def find(sides: Sides) -> list[Suspicion]:
    tests = [sides.patch.edit(path) for path in (*sides.tests, *sides.inline)]
    return suspicions(sides.source_edits, tests)


def findings(suspected: list[Suspicion]) -> Iterator[Finding]:
    for each in suspected:
        charge, remedy = _WORDS[each.trick]
        yield finding(
            Kind.SUSPECT,
            Verdict.REVIEW,
            f"{each.path}:{each.line} {charge}",
            f"{remedy} {_OR_ASK}",
            paths=[each.path],
            line=each.line,
            diff="\n".join(f"+{line}" for line in each.code.split("\n")),
            content=(each.trick.value, each.code),
        )


def of_shown(patch: Patch, shown: Sequence[Result]) -> Iterator[Finding]:
    """A test that asserts nothing shows only that the code no longer crashes, and any wrong result passes it."""
    if not shown or any(_may_assert(patch, test) for test in shown):
        return
    yield finding(
        Kind.SUSPECT,
        Verdict.REVIEW,
        f"nothing is asserted in {named(shown)}, and no other test shows the change",
        f"Make it check the result. {_OR_ASK}",
        tests=ids(shown),
        diff=patch.diff(sorted({test.file for test in shown} & patch.changes.keys())),
        content=[patch.bodies_of(test)[1] for test in shown],
    )


def _may_assert(patch: Patch, test: Result) -> bool:
    """It may do so through a helper, which its own file or a file beside it defines."""
    _, body = patch.bodies_of(test)
    if not body or any(_CHECKING_WORD.search(token) for token in body):
        return True
    tree = patch.new_tree
    beside = (path for path, kind in tree.kinds.items() if kind == "test" and not file_kinds.is_runnable_test(path))
    for path in (test.file, *filter(grammar_of, beside)):
        if any(symbol.name.encode() in body for symbol in symbols(grammar_of(path), tree.blob(path))):
            return True
    return False
