"""What can become of a unit, and of a validation. These values are stored in reports and printed."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple


class Outcome(StrEnum):
    # From the Proof gate
    PASSED = "passed"
    REUSED = "reused"
    FAILED = "failed"
    BLOCKED = "blocked"
    MANUAL = "manual"
    # From the Validator, which keeps the last three above and replaces the first two
    CONFIRMED = "confirmed"
    WEAK = "weak"
    SAME = "same"
    SIGNED_OFF = "signed off"
    NOT_SHOWN = "not shown"
    COULD_NOT_RUN = "could not run"
    INSEPARABLE = "inseparable"
    UNATTRIBUTED = "unattributed"


PASSING = (Outcome.CONFIRMED, Outcome.WEAK, Outcome.SAME, Outcome.SIGNED_OFF)
FOR_A_PERSON = (Outcome.MANUAL, Outcome.INSEPARABLE, Outcome.UNATTRIBUTED)


class Verdict(NamedTuple):
    unit: str
    outcome: Outcome
    reason: str = ""
    flipped: Sequence[str] = ()  # the tests that fail without the change
    tail: str = ""  # shown, never committed

    @property
    def failed(self) -> bool:
        """The work itself has to change: no person's word would pass it."""
        return self.outcome not in (*PASSING, *FOR_A_PERSON)

    @property
    def tone(self) -> Literal["good", "wait", "bad"]:
        if self.failed:
            return "bad"
        return "wait" if self.outcome in (*FOR_A_PERSON, Outcome.WEAK) else "good"


class Validated(NamedTuple):
    passed: bool
    tree: str
    units: list[Verdict]
    requirements: dict[str, bool]
    problems: list[str]
    deleted_tests: list[str]
    skipped_tests: list[str]

    @property
    def waiting(self) -> list[str]:
        return [verdict.unit for verdict in self.units if verdict.outcome in FOR_A_PERSON]

    @property
    def needs_sign_off(self) -> bool:
        """Some units wait for a person, and none has failed."""
        return not self.passed and bool(self.waiting) and not any(verdict.failed for verdict in self.units)
