"""What every way of trying a break shares."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitforge.languages.orders import Order
from gitforge.verdict.budget import Budget
from gitforge.verdict.code.breaks import Break
from gitforge.verdict.findings import LineState
from gitforge.verdict.runs import Files, Results, Runs
from gitforge.verdict.versions import Version

Breaks = Mapping[int, Break]
"""By their numbers in the whole change."""


class Answer(NamedTuple):
    """What one suite says of a break."""

    state: LineState
    noticing: Sequence[str] = ()
    compiles: bool = True

    @property
    def is_final(self) -> bool:
        """Whether no other suite can change it."""
        return self.state is LineState.PINNED or not self.compiles


def run_within(
    budget: Budget,
    runs: Runs,
    version: Version,
    files: Files,
    purpose: str,
    limit: float | None,
    order: Order,
    repeat: int = 0,
) -> Results | None:
    """None if the budget ends first. What a run told of its swaps by then still counts."""
    if budget.is_spent:
        return None
    allowed = budget.cut(limit)
    began = time.monotonic()
    results = runs.run(version, files, purpose, limit=allowed, order=order, repeat=repeat)
    budget.spend_since(began)
    is_cut_short = allowed != limit and results.timed_out
    return None if is_cut_short and not order.swaps else results
