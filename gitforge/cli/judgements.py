"""The rows that show what the engine found."""

from collections.abc import Mapping, Sequence

from gitforge.cli.terminal import Style, Terminal
from gitforge.pages import summary
from gitforge.text import count, path_on_one_line, some
from gitforge.verdict.findings import Finding, Judgement, Kind

_DIFF_STYLES: dict[str, Style] = {"+": "good", "-": "bad"}
_MOST_IN_FULL = 6
_MOST_IN_BRIEF = 4
_BRIEF_DETAIL_LINES = 6


def show_output(terminal: Terminal, tail: str, log: str = "") -> None:
    if not tail:
        return
    lines = [f"    | {line}" for line in tail.split("\n")]
    if log:
        lines.append(f"    The log: {log}")
    terminal.note("\n".join(lines))


def show_evidence(terminal: Terminal, judgement: Judgement, evidence: Mapping[str, Sequence[str]] = {}) -> None:
    """`evidence` has each requirement's own tests."""
    owned = {test for tests in evidence.values() for test in tests}
    groups = {f"{requirement}: ": tests for requirement, tests in evidence.items()}
    groups[""] = [test for test in judgement.shown if test not in owned]
    shown = []
    for owner, tests in groups.items():
        for test, cases in summary.by_function(tests):
            shown.append(f"{owner}{test} fails without the change" + (f", in {cases} cases" if cases > 1 else ""))
    terminal.field("Shown", shown, "good", most=max(2, len(evidence)))
    terminal.row("Kept", summary.kept(judgement))


def show_findings(terminal: Terminal, findings: Sequence[Finding]) -> None:
    """With all that it takes to mend each, or to sign it off."""
    for number, finding in enumerate(findings):
        _show_headline(terminal, finding)
        if finding.signed_by:
            continue
        if number < _MOST_IN_FULL:
            _show_diff(terminal, finding.diff.split("\n") if finding.diff else [])
            show_output(terminal, finding.tail)
        terminal.row("", finding.remedy)


def show_findings_briefly(terminal: Terminal, findings: Sequence[Finding]) -> None:
    """To fit a screen, only the gravest gets a few lines of detail."""
    for number, finding in enumerate(findings[:_MOST_IN_BRIEF]):
        _show_headline(terminal, finding)
        if number == 0 and finding.fails:
            show_output(terminal, "\n".join(finding.tail.split("\n")[-_BRIEF_DETAIL_LINES:]))
        elif number == 0:
            changed = [line for line in finding.diff.split("\n") if line[:1] in _DIFF_STYLES and line[1:].strip()]
            if len(changed) <= _BRIEF_DETAIL_LINES:
                _show_diff(terminal, changed)
        if finding.kind in (Kind.NOT_SHOWN, Kind.ALREADY_FAILING):
            terminal.row("", finding.remedy, "dim")
    if left_out := len(findings[_MOST_IN_BRIEF:]):
        terminal.row("", f"and {count(left_out, 'more finding')}; --html FILE shows all", "dim")


def _show_headline(terminal: Terminal, finding: Finding) -> None:
    text = f"{finding.id} {finding.text}" if finding.waits or finding.signed_by else finding.text
    signed = f" (signed off by {finding.signed_by})" if finding.signed_by else ""
    terminal.row(summary.LABELS[finding.kind], text + signed, summary.tone_of(finding))


def _show_diff(terminal: Terminal, lines: Sequence[str]) -> None:
    for line in lines:
        terminal.say(f"    | {line}", _DIFF_STYLES.get(line[:1], "dim"))


def show_map(terminal: Terminal, judgement: Judgement) -> None:
    if judgement.edited:
        terminal.row("Edited", f"{some(judgement.edited, 1)}; the old version still passes")
    terminal.row("Pinned", summary.pinned(judgement.lines))
    passages = summary.to_read(judgement.lines)
    terminal.field("Read", (f"{passage.place}: {passage.reason}" for passage in passages), "wait", most=5)
    if judgement.unmapped:
        terminal.row("Unmapped", some(map(path_on_one_line, judgement.unmapped), 3), "dim")
