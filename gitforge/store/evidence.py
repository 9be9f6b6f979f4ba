"""What a run's drawers record about a tree, and the stage that follows from it."""

import hashlib
from collections.abc import Iterator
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
OWN_TESTS = "evidence"  # there too: each requirement's
FILES = "files"  # there too: the blob of each changed path
PATCH = "patch"  # there too: git's patch id of the work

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


def _link_key(requirement: str, text: str) -> str:
    """A link outlasts an amendment, unless that rewords the requirement."""
    return f"{requirement}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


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

    def link_path(self, requirement: str, text: str) -> str:
        return self.claim_path(names.LINKS, _link_key(requirement, text))

    def linked(self, requirement: str, text: str) -> list[str]:
        """The tests that are claimed for a requirement."""
        tests = self.claim(names.LINKS, _link_key(requirement, text)).get("tests")
        return [test for test in tests if isinstance(test, str)] if isinstance(tests, list) else []

    @property
    def last_published(self) -> str | None:
        """The tree that a person approved last."""
        return next(self._passed_trees(names.APPROVALS_DRAWER), None)

    @property
    def last_proven(self) -> str | None:
        """The tree that was published last, or else the last to pass."""
        passed = self._passed_trees(names.REPORTS_DRAWER)
        return self.last_published or next((tree for tree in passed if self.metrics(tree)["validated"]), None)

    def _passed_trees(self, drawer: str) -> Iterator[str]:
        """Newest first."""
        folder = f"{self.folder}/{drawer}"
        paths = [f"{folder}/{name}" for name in self.scope.entries(folder) if name.endswith(".json")]
        passed = [path for path in paths if self.passed(path)]
        if len(passed) > 1:
            options = ("--format=", "--name-only", "--no-renames", "--no-relative", "--no-show-signature")
            written = self.scope.git.lines("log", *options, self.scope.tip, "--", f":(top){folder}")
            passed = [path for path in dict.fromkeys([*written, *passed]) if path in passed]
        for path in passed:
            yield path.removeprefix(f"{folder}/").removesuffix(".json")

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
