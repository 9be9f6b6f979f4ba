"""Shows a verdict."""

from gitforge.cli.terminal import Style, Terminal
from gitforge.gates.outcomes import Outcome, Validated
from gitforge.store.evidence import RULES
from gitforge.text import some
from gitforge.verdict.findings import Finding, Kind

_LABELS = {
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
_DIFF_STYLES: dict[str, Style] = {"+": "good", "-": "bad"}
_MOST_IN_FULL = 6


def show_output(terminal: Terminal, tail: str, log: str = "") -> None:
    if not tail:
        return
    lines = [f"    | {line}" for line in tail.split("\n")]
    if log:
        lines.append(f"    The log: {log}")
    terminal.note("\n".join(lines))


def show(terminal: Terminal, validated: Validated) -> None:
    if validated.rules != RULES:
        terminal.row("Rules", "published under the first rules, which ran only the proofs", "wait")
    _show_evidence(terminal, validated)
    for number, finding in enumerate(validated.findings):
        _show_finding(terminal, finding, in_full=number < _MOST_IN_FULL)
    blocked = (f"{each.unit}: {each.reason}" for each in validated.units if each.outcome is Outcome.BLOCKED)
    terminal.field("Blocked", blocked, "bad", most=5)
    terminal.field("Problem", validated.problems, "bad", most=10)
    terminal.field("Note", validated.notes, "dim")
    met = [requirement for requirement, is_met in validated.requirements.items() if is_met]
    not_met = [requirement for requirement, is_met in validated.requirements.items() if not is_met]
    terminal.row("Met", some(met, 20), "good")
    terminal.row(
        "Waiting" if validated.waiting else "Not met", some(not_met, 20), "wait" if validated.waiting else "bad"
    )


def _show_evidence(terminal: Terminal, validated: Validated) -> None:
    owners = {test: f"{name}: " for name, tests in validated.evidence.items() for test in tests}
    shown = (f"{owners.get(test, '')}{test} fails without the change" for test in validated.shown)
    terminal.field("Shown", shown, "good", most=5)
    kept = []
    if validated.kept:
        kept.append("1 old test" if validated.kept == 1 else f"{validated.kept:,} old tests")
    kept += [f"`{command}`" for command in validated.checks]
    terminal.row("Kept", ", ".join(kept))


def _show_finding(terminal: Terminal, finding: Finding, in_full: bool) -> None:
    label = _LABELS[finding.kind]
    if finding.signed_by:
        terminal.row(label, f"{finding.id} {finding.text} (signed off by {finding.signed_by})", "dim")
        return
    if finding.waits:
        terminal.row(label, f"{finding.id} {finding.text}", "wait")
    else:
        terminal.row(label, finding.text, "bad" if finding.fails else "dim")
    if in_full:
        for line in finding.diff.split("\n") if finding.diff else ():
            terminal.say(f"    | {line}", _DIFF_STYLES.get(line[:1], "dim"))
        show_output(terminal, finding.tail)
    terminal.row("", finding.remedy)
