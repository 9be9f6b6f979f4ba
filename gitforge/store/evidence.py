"""What a run's drawers record about a tree, and the stage that follows from it."""

from typing import Any

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE, Check, Lifecycle
from gitforge.store.snapshot import Snapshot

Record = dict[str, Any]


class Evidence:
    """The drawers of a run, by default the one in force. An absent record is empty; a malformed one fails."""

    def __init__(self, scope: Snapshot, run: str | None = None) -> None:
        self.scope, self.seal = scope, scope.seal(run)
        self.folder = f"runs/{self.seal.run}"

    def unit_path(self, tree: str, unit: str) -> str:
        return f"{self.folder}/units/{tree}/{unit}.json"

    def sign_off_path(self, tree: str, unit: str) -> str:
        return self.unit_path(tree, f"{unit}+signoff")

    def tree_path(self, drawer: str, tree: str) -> str:
        return f"{self.folder}/{drawer}/{tree}.json"

    @property
    def council_path(self) -> str:
        return f"{self.folder}/council/votes.json"

    def read(self, path: str) -> Record:
        try:
            return self.scope.data(path) or {}
        except ForgeError:
            return {"passed": False}

    def passed(self, path: str) -> bool:
        return self.read(path).get("passed") is True

    @property
    def council_blocks(self) -> bool:
        votes = self.read(self.council_path)
        return bool(votes) and votes.get("passed") is not True and not votes.get("overruled")

    def logged(self, *events: str) -> dict[str, str]:
        """LOOP-LOG.md with a line added for each event, as a change to commit."""
        path = f"{self.folder}/LOOP-LOG.md"
        return {path: (self.scope.text(path) or "") + "".join(f"- {event}\n" for event in events)}

    def metrics(self, tree: str | None) -> dict[str, Any]:
        """All that the branch alone tells about a tree."""
        seal = self.seal
        requirements = seal.contract.get("requirements")
        found: dict[str, Any] = {
            "seal_confirmed": 1,
            "requirements": len(requirements) if isinstance(requirements, list) else None,
            "units": len(seal.unit_ids),
            "council_blocks": int(self.council_blocks),
        }
        if tree is None:
            return found | {"commits": 0}
        report = self.read(self.tree_path("reports", tree))
        measured = report.get("metrics")
        return (
            (measured if isinstance(measured, dict) else {})
            | found
            | {
                "units_unproven": sum(not self.passed(self.unit_path(tree, unit)) for unit in seal.unit_ids),
                "validated": int(report.get("passed") is True),
                "approved": int(self.passed(self.tree_path("course", tree))),
            }
        )

    @property
    def lifecycle(self) -> Lifecycle:
        """The product's stages, with the contract's own checks."""
        checks = self.seal.contract.get("checks", [])
        return LIFECYCLE.with_checks((c["stage"], Check(c["metric"], c["op"], c["value"])) for c in checks)
