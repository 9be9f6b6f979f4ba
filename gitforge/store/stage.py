"""A scope's stage, which is computed and never stored."""

from typing import Any

from gitforge.lifecycle import LIFECYCLE, Position
from gitforge.store.evidence import Evidence
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work


def measure(scope: Snapshot, work: Work | None) -> tuple[Position, dict[str, Any]]:
    if scope.run is None:
        return LIFECYCLE.position({"seal_confirmed": 0}), {"seal_confirmed": 0}
    evidence = Evidence(scope)
    if work is None or not work.commits:
        metrics = evidence.metrics(None)
    else:
        # Once the branch is merged and gone, later commits of others take nothing from the proof.
        moved_on = work.branch is None and not evidence.read(evidence.tree_path("reports", work.tree))
        metrics = evidence.metrics(work.commits[-1].tree if moved_on else work.tree) | work.metrics()
    return evidence.lifecycle.position(metrics), metrics
