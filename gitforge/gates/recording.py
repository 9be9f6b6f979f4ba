"""What the later gates share: the run that they judge, and how they write to its drawers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import ForgeError, Refusal
from gitforge.model import contract
from gitforge.model.seal import pretty
from gitforge.objects import Content
from gitforge.store import approvals
from gitforge.store.branch import Branch, Draft
from gitforge.store.evidence import Evidence, Record
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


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
        except ValueError:
            raise ForgeError(
                f"the plan of {sealed.run} has a cycle", f"Mend it: git forge edit {scope.name} plan"
            ) from None
        return cls(store, scope, Evidence(scope), terms, plan)

    @property
    def id(self) -> str:
        return self.evidence.seal.run

    def require_go(self) -> None:
        """Refuses unless this clone may run the plan's commands, and no NO_GO stands."""
        if self.evidence.council_blocks:
            raise Refusal(
                f"the Council said NO_GO to {self.id}",
                f"Mend the cause and ask again: git forge council {self.scope.name}\n"
                f"Or a person overrules it: git forge council {self.scope.name} --overrule 'why'",
            )
        approvals.require(self.scope)

    def drafts(
        self, now: Snapshot, subject: str, files: Mapping[str, Record | str], events: Sequence[str] = ()
    ) -> list[Draft]:
        """One commit, with a line in the journal for each event. Nothing new, no commit."""
        texts = {path: value if isinstance(value, str) else pretty(value) for path, value in files.items()}
        if all(now.text(path) == secrets.redact(text) for path, text in texts.items()):
            return []
        drawers = {path.split("/")[2] for path in texts if path.count("/") > 2}
        used: dict[str, Content] = {f"runs/{self.id}/{drawer}/.gitkeep": None for drawer in drawers}
        return [Draft(subject, {**used, **texts, **Evidence(now, self.id).logged(*events or [subject])})]

    def record(self, subject: str, files: Mapping[str, Record | str], events: Sequence[str] = ()) -> "Run":
        scope = Branch(self.store, self.scope.name).update(lambda now: self.drafts(now, subject, files, events))
        if scope.run != self.id:
            raise Refusal(f"{self.id} was superseded by {scope.run} meanwhile", "Run the command again.")
        return self._replace(scope=scope, evidence=Evidence(scope))
