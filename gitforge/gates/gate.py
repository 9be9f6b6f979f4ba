"""What a gate is: a name, and a function that rules on a case."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gitforge.gates.case import Case


class Standing(Enum):
    PASSED = "passed"
    FAILED = "failed"
    WAITING = "waiting"  # for a person, or for an earlier gate


class Ruling(NamedTuple):
    standing: Standing
    reason: str = ""  # for the person, unless the gate has shown them its findings already


class Gate(NamedTuple):
    name: str
    rule: Callable[[Case], Ruling]
    """Later gates run after a failed one, so that one pass shows all. To stop at once, raise a `Refusal`."""
