"""What a verdict is made of. These values are stored in reports and printed."""

import hashlib
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

_ID_DIGITS = 5


class Verdict(StrEnum):
    PASS = "pass"
    REVIEW = "review"  # it waits for a person
    FAIL = "fail"


class Kind(StrEnum):
    BROKE = "broke"
    FAILING = "failing"
    NOT_SHOWN = "not-shown"
    UNLINKED = "unlinked"
    CHANGED_TEST = "changed-test"
    UNTESTED = "untested"
    SUSPECT = "suspect"
    MANUAL = "manual"
    ALREADY_FAILING = "already-failing"
    FLAKY = "flaky"


class Finding(NamedTuple):
    id: str  # short, for a person to type
    digest: str  # of its content; a sign-off lasts for as long as this does
    kind: Kind
    verdict: Verdict  # `pass` for what is only said
    text: str
    remedy: str = ""
    tests: Sequence[str] = ()
    paths: Sequence[str] = ()
    units: Sequence[str] = ()  # empty if it is about the whole change
    diff: str = ""
    requirement: str = ""  # the one that is unlinked
    signed_by: str = ""
    tail: str = ""  # a runner's words; shown, never committed
    line: int = 0  # in the first path, if it is about one place
    is_about_loading: bool = False  # the old tests do not load, so what they check may well hold
    earlier: Sequence[str] = ()  # the merged requirements that its tests showed, each as `scope:id`
    supersedes: Sequence[str] = ()  # those of them that a sign-off does away with

    @property
    def fails(self) -> bool:
        return self.verdict is Verdict.FAIL

    @property
    def waits(self) -> bool:
        return self.verdict is Verdict.REVIEW and not self.signed_by


def finding(
    kind: Kind,
    verdict: Verdict,
    text: str,
    remedy: str = "",
    *,
    tests: Iterable[str] = (),
    paths: Iterable[str] = (),
    units: Sequence[str] = (),
    diff: str = "",
    tail: str = "",
    line: int = 0,
    content: object = (),
) -> Finding:
    """`content` is what a person vouches for by signing it off. It must hold no line number and no commit id."""
    sorted_tests = sorted(tests)
    sorted_paths = sorted(paths)
    identity = ascii((kind.value, sorted_paths, content or sorted_tests))
    digest = hashlib.sha256(identity.encode()).hexdigest()
    short = f"{kind[0].upper()}-{digest[:_ID_DIGITS]}"
    return Finding(
        short, digest, kind, verdict, text, remedy, sorted_tests, sorted_paths, units, diff, tail=tail, line=line
    )


def overall(findings: Sequence[Finding]) -> Verdict:
    if any(each.fails for each in findings):
        return Verdict.FAIL
    return Verdict.REVIEW if any(each.waits for each in findings) else Verdict.PASS


class LineState(StrEnum):
    PINNED = "pinned"  # a test fails when it is broken
    UNNOTICED = "unnoticed"  # every test passes when it is broken
    NOT_RUN = "not-run"
    NOT_CHECKED = "not-checked"


class Way(StrEnum):
    """How a break differs from the code."""

    NONE = ""  # no break is known that would compile
    NEGATED = "negated"
    REPLACED = "replaced"
    LEFT_OUT = "left out"
    PUT_BACK = "put back"


class Line(NamedTuple):
    """What is known of a changed statement, or of a hunk that has none."""

    path: str
    line: int
    state: LineState
    test: str = ""  # one that pins it
    last_line: int = 0
    way: Way = Way.NONE
    requirement: str = ""  # whose test that is

    @property
    def numbers(self) -> range:
        return range(self.line, max(self.line, self.last_line) + 1)


class Judgement(NamedTuple):
    findings: Sequence[Finding]
    shown: Sequence[str] = ()  # the tests that pass with the change, and fail without it
    kept: int = 0  # the number of old tests that still pass
    checks: Sequence[str] = ()  # the commands that still pass
    lines: Sequence[Line] = ()
    notes: Sequence[str] = ()  # what was left out
    gone: Sequence[str] = ()  # old tests that no longer exist
    skipped: Sequence[str] = ()  # tests that the change keeps from running
    edited: Sequence[str] = ()  # old tests that the change rewrites, and whose old versions still pass
    unmapped: Sequence[str] = ()  # changed settings, generated files and removed code, which have no lines
    alike: Sequence[Sequence[str]] = ()  # groups of shown tests that count as one

    @property
    def verdict(self) -> Verdict:
        return overall(self.findings)
