"""What a run's drawers record about a tree, and the stage that follows from it."""

import posixpath
from typing import Any

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE, Check, Lifecycle
from gitforge.model import names
from gitforge.store.snapshot import Snapshot

Record = dict[str, Any]

# Keys of a record
PASSED = "passed"
OVERRULED = "overruled"  # in the Council's votes
MEASURED = "metrics"  # in the Validator's report
JUDGED_BY = "rules"  # there too; absent under the first rules

RULES = 2  # the edition of the rules by which this version judges

SEAL_CONFIRMED = "seal_confirmed"  # the one metric that a draft has too


def read_record(scope: Snapshot, path: str) -> Record:
    """An absent record is empty; a malformed one fails."""
    try:
        return scope.data(path) or {}
    except ForgeError:
        return {PASSED: False}


def is_pass(record: Record) -> bool:
    return record.get(PASSED) is True


def is_failure(record: Record) -> bool:
    """A record that holds no verdict, such as that of parked work, is neither a pass nor a failure."""
    return PASSED in record and not is_pass(record)


class Evidence:
    """The drawers of a run, by default the one in force."""

    def __init__(self, scope: Snapshot, run: str | None = None) -> None:
        self.scope = scope
        self.seal = scope.seal(run)
        self.folder = names.run_folder(self.seal.run)

    def unit_path(self, tree: str, unit: str) -> str:
        return f"{self.folder}/{names.UNITS_DRAWER}/{tree}/{unit}.json"

    def claim_path(self, folder: str, key: str) -> str:
        """Of a sign-off or a link. These are about no tree, so they outlast a rebase."""
        return f"{self.folder}/{names.UNITS_DRAWER}/{folder}/{key}.json"

    def claim(self, folder: str, key: str) -> Record:
        """This run's, or else an earlier run's: its key is drawn from what it vouches for."""
        tail = self.claim_path(folder, key).removeprefix(self.folder)
        records = (self.read(names.run_folder(run) + tail) for run in (self.seal.run, *self.scope.runs))
        return next(filter(None, records), {})

    def tree_path(self, drawer: str, tree: str) -> str:
        return f"{self.folder}/{drawer}/{tree}.json"

    @property
    def council_path(self) -> str:
        return f"{self.folder}/{names.COUNCIL_DRAWER}/{names.VOTES}"

    def read(self, path: str) -> Record:
        return read_record(self.scope, path)

    def passed(self, path: str) -> bool:
        return is_pass(self.read(path))

    def report(self, tree: str) -> Record:
        """What the Validator recorded."""
        return self.read(self.tree_path(names.REPORTS_DRAWER, tree))

    @property
    def last_published(self) -> str | None:
        """The tree that a person approved last."""
        drawer = f"{self.folder}/{names.APPROVALS_DRAWER}"
        paths = [f"{drawer}/{name}" for name in self.scope.entries(drawer) if name.endswith(".json")]
        if len(paths) > 1:
            pathspecs = [f":(top){path}" for path in paths]
            options = ("--format=", "--name-only", "--no-renames", "--no-relative", "--no-show-signature")
            paths = self.scope.git.lines("log", *options, self.scope.tip, "--", *pathspecs)
        approved = (path for path in paths if self.passed(path))
        return next((posixpath.basename(path).removesuffix(".json") for path in approved), None)

    @property
    def council_blocks(self) -> bool:
        votes = self.read(self.council_path)
        if not votes:
            return False
        return not is_pass(votes) and not votes.get(OVERRULED)

    def logged(self, *events: str) -> dict[str, str]:
        """The journal with a line added for each event, as a change to commit."""
        path = f"{self.folder}/{names.JOURNAL}"
        journal = self.scope.text(path) or ""
        return {path: journal + "".join(f"- {event}\n" for event in events)}

    def metrics(self, tree: str | None) -> dict[str, Any]:
        """All that the branch alone tells about a tree; with None, about a run that has no work."""
        if tree is None:
            return self._run_metrics() | {"commits": 0}
        report = self.report(tree)
        reported = report.get(MEASURED)
        if not isinstance(reported, dict):
            reported = {}
        unproven = [unit for unit in self.seal.unit_ids if not self.passed(self.unit_path(tree, unit))]
        is_approved = self.passed(self.tree_path(names.APPROVALS_DRAWER, tree))
        # What earlier rules passed counts only if it was published under them.
        is_validated = is_pass(report) and (is_approved or report.get(JUDGED_BY) == RULES)
        return {
            **reported,
            **self._run_metrics(),
            "units_unproven": len(unproven),
            "validated": int(is_validated),
            "approved": int(is_approved),
        }

    def _run_metrics(self) -> dict[str, Any]:
        requirements = self.seal.contract.get("requirements")
        return {
            SEAL_CONFIRMED: 1,
            "requirements": len(requirements) if isinstance(requirements, list) else None,
            "units": len(self.seal.unit_ids),
            "council_blocks": int(self.council_blocks),
        }

    @property
    def lifecycle(self) -> Lifecycle:
        """The product's stages, with the contract's own checks."""
        checks = self.seal.contract.get("checks", [])
        return LIFECYCLE.with_checks(
            (check["stage"], Check(check["metric"], check["op"], check["value"])) for check in checks
        )
