"""A scope's stage, which is computed and never stored."""

from typing import Any, NamedTuple

from gitforge.lifecycle import LIFECYCLE, Position
from gitforge.model.names import MERGED
from gitforge.store import landing
from gitforge.store.binding import Bindings
from gitforge.store.evidence import SEAL_CONFIRMED, Evidence
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work


class Measured(NamedTuple):
    position: Position
    metrics: dict[str, Any]
    tree: str | None = None  # the one whose evidence counts

    @property
    def stage(self) -> str:
        return self.position.stage or LIFECYCLE.names[0]


def measure(bindings: Bindings, scope: Snapshot, work: Work | None, may_be_merged: bool = True) -> Measured:
    if scope.run is None:
        metrics = {SEAL_CONFIRMED: 0}
        return Measured(LIFECYCLE.position(metrics), metrics)
    evidence = Evidence(scope)
    is_merged = may_be_merged and bool(landing.merged_by(bindings, scope, work))
    if is_merged and (proven := evidence.last_proven):
        return Measured(Position(MERGED, None), evidence.metrics(proven), proven)
    tree = _tree_to_judge(evidence, work)
    metrics = evidence.metrics(tree) | (work.metrics() if work and work.commits else {})
    if is_merged:  # what it lacks still shows
        return Measured(Position(MERGED, evidence.lifecycle.check("proven", metrics)), metrics, tree)
    return Measured(evidence.lifecycle.position(metrics), metrics, tree)


def _tree_to_judge(evidence: Evidence, work: Work | None) -> str | None:
    """Once the branch is merged and gone, later commits of others take nothing from the proof."""
    if work is None:
        return evidence.last_published
    if not work.commits:
        return None
    if work.branch is None and not evidence.report(work.tree):
        return work.commits[-1].tree
    return work.tree
