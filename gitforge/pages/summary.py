"""A verdict in sentences, which every view shows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from gitforge.text import count, path_on_one_line
from gitforge.verdict.findings import Finding, Judgement, Kind, Line, LineState, Verdict, Way

Tone = Literal["good", "wait", "bad", "dim"]

LABELS = {
    Kind.BROKE: "Broke",
    Kind.FAILING: "Failing",
    Kind.NOT_SHOWN: "Unshown",
    Kind.UNLINKED: "Unlinked",
    Kind.CHANGED_TEST: "Changed",
    Kind.UNTESTED: "Untested",
    Kind.SUSPECT: "Suspect",
    Kind.MANUAL: "Manual",
    Kind.ALREADY_FAILING: "Red",
    Kind.FLAKY: "Flaky",
}
TONES: dict[Verdict, Tone] = {Verdict.PASS: "good", Verdict.REVIEW: "wait", Verdict.FAIL: "bad"}
READING_ORDER = (LineState.NOT_RUN, LineState.UNNOTICED, LineState.NOT_CHECKED, LineState.PINNED)

_BREAKS = {
    Way.NEGATED: "the condition is negated",
    Way.REPLACED: "the value is wrong",
    Way.LEFT_OUT: "it is left out",
    Way.PUT_BACK: "this edit is undone",
}
_WIDEST_GAP = 4  # in lines, between two statements of one passage


class Passage(NamedTuple):
    """Neighbouring statements that no test pins, for the same reason."""

    lines: list[Line]

    @property
    def path(self) -> str:
        return self.lines[0].path

    @property
    def state(self) -> LineState:
        return self.lines[0].state

    @property
    def numbers(self) -> range:
        return range(self.lines[0].line, max(line.numbers.stop for line in self.lines))

    @property
    def place(self) -> str:
        first = self.numbers[0]
        last = self.numbers[-1]
        return f"{path_on_one_line(self.path)}:{first}" + (f"-{last}" if last > first else "")

    @property
    def reason(self) -> str:
        if self.state is LineState.UNNOTICED and len({line.way for line in self.lines}) > 1:
            return "no test notices if it is broken"
        return reason(self.lines[0])


def reason(line: Line) -> str:
    match line.state:
        case LineState.PINNED:
            return f"{line.test} fails if {_BREAKS.get(line.way, 'it is broken')}"
        case LineState.UNNOTICED:
            return f"no test notices if {_BREAKS[line.way]}"
        case LineState.NOT_RUN:
            return "no test runs it"
    if line.way is Way.NONE:
        return "not checked, since it could not be broken"
    return "not checked against all the tests"


def to_read(lines: Sequence[Line]) -> list[Passage]:
    """What no test runs comes first."""
    passages: list[Passage] = []
    previous = None
    for line in lines:
        if line.state is not LineState.PINNED:
            if previous and _continues(previous, line):
                passages[-1].lines.append(line)
            else:
                passages.append(Passage([line]))
        previous = line
    return sorted(passages, key=lambda passage: READING_ORDER.index(passage.state))


def _continues(previous: Line, line: Line) -> bool:
    is_near = line.path == previous.path and line.line - previous.numbers.stop <= _WIDEST_GAP
    return is_near and line.state is previous.state


def pinned(lines: Sequence[Line]) -> str:
    """Empty if there is no map."""
    if not lines:
        return ""
    number = sum(line.state is LineState.PINNED for line in lines)
    share = f"{number:,} of {count(len(lines), 'changed statement')}"
    return f"{share}: a test fails when {'it' if number == 1 else 'each'} is broken" if number else share


def kept(judgement: Judgement) -> str:
    """Empty if nothing is."""
    passing = [f"`{command}`" for command in judgement.checks]
    if judgement.kept:
        passing.insert(0, count(judgement.kept, "old test"))
    is_one = len(passing) == 1 and judgement.kept < 2
    return f"{in_a_row(passing)} {'passes' if is_one else 'pass'}" if passing else ""


def in_a_row(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def by_function(tests: Iterable[str]) -> list[tuple[str, int]]:
    """A test with several cases stands once, with their number. One with a single case keeps its whole id."""
    functions = {test: function_of(test) for test in tests}
    cases = Counter(functions.values())
    names = (function if cases[function] > 1 else test for test, function in functions.items())
    return list(Counter(names).items())


def function_of(test: str) -> str:
    """A title may hold any character, but a name has no space, and then its case follows a bracket or a slash."""
    file, separator, name = test.partition("::")
    bare = name.partition("[")[0].partition("/")[0]
    return test if " " in bare else file + separator + bare


def tone_of(finding: Finding) -> Tone:
    if finding.fails:
        return "bad"
    return "wait" if finding.waits else "dim"


def conclusion(judgement: Judgement) -> str:
    waiting = [finding.id for finding in judgement.findings if finding.waits]
    if judgement.verdict is Verdict.FAIL:
        return "The change has to be mended."
    if waiting:
        return f"A person must look at {in_a_row(waiting) if len(waiting) < 5 else count(len(waiting), 'finding')}."
    if judgement.shown:
        return "A test shows the change, and none is broken."
    return "No test is broken." if judgement.kept else "There is nothing for a test to show."
