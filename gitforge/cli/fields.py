"""Rows that several commands show."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gitforge.cli.terminal import Terminal
from gitforge.model.policy import Policy
from gitforge.store.amendments import Amendment
from gitforge.text import some


def show_bounds(terminal: Terminal, allow: Sequence[str], create: Sequence[str], deny: Sequence[str]) -> None:
    terminal.row("Allowed", "  ".join(allow))
    terminal.row("New", "  ".join(create))
    terminal.row("Denied", "  ".join(deny))


def show_proofs(terminal: Terminal, units: Iterable[Mapping[str, Any]], setup: Iterable[str] = ()) -> None:
    """Every command, in full: agreeing to a run is agreeing to run these."""
    units_by_command: dict[str, list[str]] = {}
    for unit in units:
        otherwise = "a person signs off" if unit.get("manual") else "only docs change, and nothing breaks"
        for command in unit.get("proof") or [otherwise]:
            units_by_command.setdefault(command, []).append(unit["id"])
    terminal.field("Setup", setup)
    if len(units_by_command) == 1:
        terminal.field("Proof", units_by_command)
    else:
        terminal.field("Proof", (f"{command}   ({some(ids)})" for command, ids in units_by_command.items()))


def show_policy(terminal: Terminal, policy: Policy) -> None:
    """What the trunk's policy runs and lends."""
    terminal.field("Builds", policy.setup)
    terminal.row("Suite", policy.suite)
    terminal.field("Checks", policy.checks or ())
    terminal.row("Lent", "  ".join(policy.lend))


def show_overlaps(terminal: Terminal, overlaps: Mapping[str, list[str]], most: int) -> None:
    terminal.field("Overlap", (f"{scope}: {' '.join(shared)}" for scope, shared in overlaps.items()), "wait", most)


def show_amendments(terminal: Terminal, amendments: list[Amendment]) -> None:
    lines = []
    for amendment in amendments:
        lines.append(f"{amendment.why} ({amendment.by})")
        lines += [f"  {change}" for change in amendment.changes]
    terminal.field("Amended", lines, "wait")
