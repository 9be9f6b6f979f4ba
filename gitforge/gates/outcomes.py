"""What can become of a unit, and of a validation. These values are stored in reports and printed."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from gitforge.verdict.findings import Finding, Judgement, Line, Verdict


class Outcome(StrEnum):
    # From the Proof gate
    PASSED = "passed"
    REUSED = "reused"
    FAILED = "failed"
    BLOCKED = "blocked"
    MANUAL = "manual"
    # From the Validator, which keeps the last three above and replaces the first two
    CONFIRMED = "confirmed"
    SAME = "same"
    SIGNED_OFF = "signed off"
    NOT_SHOWN = "not shown"
    UNATTRIBUTED = "unattributed"
    # Only in reports made under the first rules
    WEAK = "weak"
    COULD_NOT_RUN = "could not run"
    INSEPARABLE = "inseparable"


class UnitVerdict(NamedTuple):
    unit: str
    outcome: Outcome
    reason: str = ""
    flipped: Sequence[str] = ()  # its tests that fail without the change

    @property
    def tone(self) -> Literal["good", "wait", "bad"]:
        if self.outcome in (Outcome.CONFIRMED, Outcome.SAME, Outcome.SIGNED_OFF):
            return "good"
        is_for_a_person = self.outcome in (Outcome.MANUAL, Outcome.UNATTRIBUTED, Outcome.WEAK, Outcome.INSEPARABLE)
        return "wait" if is_for_a_person else "bad"


class Validated(NamedTuple):
    passed: bool
    tree: str
    units: list[UnitVerdict]
    requirements: dict[str, bool]
    problems: list[str]
    deleted_tests: list[str]
    skipped_tests: list[str]
    # A report made under the first rules has none of these.
    rules: int = 1
    verdict: Verdict = Verdict.PASS
    findings: Sequence[Finding] = ()
    shown: Sequence[str] = ()
    evidence: Mapping[str, Sequence[str]] = {}  # each requirement's own tests
    by_proof: Mapping[str, Sequence[str]] = {}  # for each unit, the shown tests that its proof ran
    kept: int = 0
    checks: Sequence[str] = ()
    lines: Sequence[Line] = ()
    notes: Sequence[str] = ()
    edited: Sequence[str] = ()
    unmapped: Sequence[str] = ()
    alike: Sequence[Sequence[str]] = ()

    @property
    def judgement(self) -> Judgement:
        """What the engine found, as any view takes it."""
        shared = {name: getattr(self, name) for name in Judgement._fields if name in self._fields}
        return Judgement(**shared, gone=self.deleted_tests, skipped=self.skipped_tests)

    @property
    def waiting(self) -> list[Finding]:
        """What a person has to decide. Nothing, while the work itself has to change."""
        return [finding for finding in self.findings if finding.waits] if self.verdict is Verdict.REVIEW else []
