"""One pass through the gates: what is judged, whom the gates may ask, and what they have found so far."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.gates.workbench import Workbench
from gitforge.model.contract import Requirement
from gitforge.store.work import Work
from gitforge.text import Progress
from gitforge.verdict.findings import Finding


class Destination(NamedTuple):
    remote: str
    branch: str
    first_trunk: str = ""  # the trunk that the work also becomes, where the remote has no code yet

    def __str__(self) -> str:
        return f"{self.remote}/{self.branch}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self}"


class Person:
    """Whom the gates show and ask. This one is away, and so agrees to nothing; a front end overrides the methods."""

    def can_answer(self) -> bool:
        return False

    def sees_verdict(self, validated: Validated) -> None:
        """Called after each validation."""

    def sees_change(self, run: Run, work: Work) -> None:
        """Called once the work is proven, before it is published."""

    def signs_off(self, finding: Finding) -> bool:
        """Whether they accept this, which no command can decide."""
        return False

    def links(self, requirement: Requirement, candidates: list[str]) -> list[str]:
        """Which of these tests are the requirement's own."""
        return []

    def approves(self, tree: str, destination: Destination) -> bool:
        return False

    def lets_replace(self) -> bool:
        """Whether a push may replace their own commits from before a rebase."""
        return False


@dataclass
class Case:
    run: Run  # a gate that records something replaces it
    work: Work
    person: Person
    progress: Progress
    cleanup: ExitStack  # closed when the last gate has ruled
    may_push: bool
    remote: str | None = None
    sign_off: Collection[str] = ()  # the findings and units that a person accepts
    budget: int | None = None

    stopped_by: dict[str, str] = field(default_factory=dict)  # the gates that it has not passed, with their reasons
    bench: Workbench | None = None  # where the proofs have run, if they had to
    validated: Validated | None = None
    parked: bool = False  # it lacks nothing but a person's approval
    pushed_to: Destination | None = None
