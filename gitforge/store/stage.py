"""A scope's stage, which is computed and never stored."""

from typing import Any, NamedTuple

from gitforge.lifecycle import LIFECYCLE, Position
from gitforge.store.evidence import SEAL_CONFIRMED, Evidence
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work


class Measured(NamedTuple):
    position: Position
    metrics: dict[str, Any]


def measure(scope: Snapshot, work: Work | None) -> Measured:
    if scope.run is None:
        metrics = {SEAL_CONFIRMED: 0}
        return Measured(LIFECYCLE.position(metrics), metrics)
    evidence = Evidence(scope)
    if work is None:
        metrics = evidence.metrics(evidence.last_published)
    elif not work.commits:
        metrics = evidence.metrics(None)
    else:
        metrics = evidence.metrics(_tree_to_judge(evidence, work)) | work.metrics()
    return Measured(evidence.lifecycle.position(metrics), metrics)


def _tree_to_judge(evidence: Evidence, work: Work) -> str:
    """Once the branch is merged and gone, later commits of others take nothing from the proof."""
    if work.branch is None and not evidence.report(work.tree):
        return work.commits[-1].tree
    return work.tree
