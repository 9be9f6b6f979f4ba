"""What must hold for units, whether they stand in issues.md or in a plan. Each caller words its own messages."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, Protocol, get_args

from gitforge.model import proof_commands

Behaviour = Literal["new", "same", "docs"]
BEHAVIOURS = get_args(Behaviour)


class AnyUnit(Protocol):
    @property
    def covers(self) -> Sequence[str]: ...
    @property
    def needs(self) -> Sequence[str]: ...
    @property
    def proof(self) -> Sequence[str]: ...
    @property
    def manual(self) -> str | None: ...
    @property
    def behaviour(self) -> str: ...


def is_decidable(unit: AnyUnit) -> bool:
    """A unit has commands or a person's check, and not both. One of docs has neither."""
    if unit.behaviour == "docs":
        return not unit.proof and not unit.manual
    return bool(unit.proof) != bool(unit.manual)


def cannot_fail(unit: AnyUnit) -> bool:
    return bool(unit.proof) and all(map(proof_commands.cannot_fail, unit.proof))


def unknown_needs(unit: AnyUnit, unit_ids: Collection[str]) -> list[str]:
    return [name for name in unit.needs if name not in unit_ids]


def unknown_covers(unit: AnyUnit, requirement_ids: Collection[str]) -> list[str]:
    return [name for name in unit.covers if name not in requirement_ids]


def covered(units: Iterable[AnyUnit]) -> set[str]:
    return {name for unit in units for name in unit.covers}


def uncovered(requirement_ids: Iterable[str], units: Iterable[AnyUnit]) -> list[str]:
    claimed = covered(units)
    return [name for name in requirement_ids if name not in claimed]
