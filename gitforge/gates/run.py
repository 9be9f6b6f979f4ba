"""The run that the gates judge, and how they write to its drawers."""

import graphlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import ForgeError, Refusal
from gitforge.lifecycle import GateResult
from gitforge.model import contract
from gitforge.model.seal import pretty
from gitforge.store import approvals
from gitforge.store.branch import Branch, Draft
from gitforge.store.evidence import Evidence, Record
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work
from gitforge.text import some

Records = Mapping[str, Record | str]
"""By path: data, which is stored as JSON, or a file's text."""


class Run(NamedTuple):
    """The run in force, validated in full, since it may have been sealed by someone else's tool."""

    store: Store
    scope: Snapshot
    evidence: Evidence
    contract: contract.Contract
    plan: contract.Plan

    @classmethod
    def of(cls, store: Store, scope: Snapshot) -> "Run":
        sealed = scope.seal()
        terms = contract.validate(contract.Contract, sealed.contract, f"the contract of {sealed.run}")
        plan = contract.validate(contract.Plan, sealed.plan, f"the plan of {sealed.run}")
        try:
            plan.levels()
        except graphlib.CycleError:
            hint = f"Mend it: git forge edit {scope.name} plan"
            raise ForgeError(f"the plan of {sealed.run} has a cycle", hint) from None
        return cls(store, scope, Evidence(scope), terms, plan)

    @property
    def id(self) -> str:
        return self.evidence.seal.run

    def reaches(self, stage: str, work: Work, **assumed: int) -> GateResult:
        """Whether the evidence takes the work to this stage, given the `assumed` metrics."""
        metrics = self.evidence.metrics(work.tree) | work.metrics() | assumed
        return self.evidence.lifecycle.check(stage, metrics)

    def demands(self, ids: Collection[str]) -> str:
        """The text of these requirements."""
        return "\n".join(requirement.text for requirement in self.contract.requirements if requirement.id in ids)

    def refuse_no_go(self) -> None:
        if self.evidence.council_blocks:
            raise Refusal(
                f"the Council said NO_GO to {self.id}",
                f"Mend the cause and ask again: git forge council {self.scope.name}\n"
                f"Or a person overrules it: git forge council {self.scope.name} --overrule 'why'",
            )

    def require_go(self) -> None:
        """Refuses unless no NO_GO stands, and this clone may run the plan's commands."""
        self.refuse_no_go()
        approvals.require(self.scope)

    def drafts(self, now: Snapshot, subject: str, records: Records, events: Sequence[str] = ()) -> list[Draft]:
        """One commit, with a line in the journal for each event, or else for its subject. Nothing new, no commit."""
        texts = {path: value if isinstance(value, str) else pretty(value) for path, value in records.items()}
        if all(now.text(path) == secrets.redact(text) for path, text in texts.items()):
            return []
        files = texts | Evidence(now, self.id).logged(*(events or [subject]))
        return [Draft(subject, files)]

    def record(self, subject: str, records: Records, events: Sequence[str] = ()) -> "Run":
        """Commits the `drafts`, and returns the run as it is afterwards."""
        scope = Branch(self.store, self.scope.name).update(lambda now: self.drafts(now, subject, records, events))
        if scope.run != self.id:
            raise Refusal(f"{self.id} was superseded by {scope.run} meanwhile", "Run the command again.")
        return self._replace(scope=scope, evidence=Evidence(scope))


def no_such_unit(name: str, known: Iterable[str]) -> ForgeError:
    return ForgeError(f"the plan has no unit {name}", f"Its units are {some(known, 20)}.")
