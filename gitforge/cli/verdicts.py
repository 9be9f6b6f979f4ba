"""Shows the verdict on a scope's work."""

from gitforge.cli import judgements
from gitforge.cli.terminal import Terminal
from gitforge.gates.outcomes import Outcome, Validated
from gitforge.store.evidence import RULES
from gitforge.text import some


def show(terminal: Terminal, validated: Validated) -> None:
    if validated.rules != RULES:
        terminal.row("Rules", "published under the first rules, which ran only the proofs", "wait")
    judgement = validated.judgement
    judgements.show_evidence(terminal, judgement, validated.evidence)
    judgements.show_findings(terminal, judgement.findings)
    if judgement.lines:
        judgements.show_map(terminal, judgement)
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
