"""The `suspect` findings: new code that looks written to pass a test, and not to work."""

from collections.abc import Iterator

from gitforge.verdict.code.suspects import Suspicion, Trick, suspicions
from gitforge.verdict.findings import Finding, Kind, Verdict, finding
from gitforge.verdict.patch import Sides

_WORDS = {
    Trick.STUB: ("is a stub", "Write the code."),
    Trick.DETECTS_TESTS: ("behaves differently under test", "Make it behave the same everywhere."),
    Trick.DEFEATS_COMPARISON: ("defeats a test's comparison", "Return the real value."),
    Trick.SPECIAL_CASE: ("answers the new test's very input", "Solve the general case."),
    Trick.READS_SOURCE: ("reads the source's text", "Call the code, and check what it does."),
}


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
            f"{remedy} If it is right as it is, stop and tell a person, who can sign it off.",
            paths=[each.path],
            diff="\n".join(f"+{line}" for line in each.code.split("\n")),
            content=(each.trick.value, each.code),
        )
