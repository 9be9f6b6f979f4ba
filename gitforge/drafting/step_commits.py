"""Commits a step's new output, and keeps what a person had changed in the old one."""

import difflib
from dataclasses import dataclass
from enum import StrEnum

from gitforge.drafting import staleness, trio_merging
from gitforge.errors import ForgeError, Refusal
from gitforge.model import brief, names
from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, STEP_TRAILER
from gitforge.model.seal import Source, Trio
from gitforge.steps.step import Step
from gitforge.store.branch import Branch, Draft
from gitforge.store.snapshot import Snapshot

MOST_DIFF_LINES = 60


class Conflict(StrEnum):
    """What to do where a person's edit and a step's new output cannot be merged."""

    KEEP = "keep"
    REGENERATE = "regenerate"


def by_hand(step: Step) -> dict[str, str]:
    """The trailers of an edit of a step's file."""
    return {STEP_TRAILER: step.name, AUTHOR_TRAILER: BY_HAND}


@dataclass
class StepCommits:
    """The step's own output and then, if a person had edited it, their edit on top.

    Keeping the two apart lets the next rerun tell them apart again.
    """

    branch: Branch
    step: Step
    output: Draft
    made_from: Snapshot
    last_run: Snapshot | None
    conflict: Conflict | None  # with none, a conflict is refused
    was_overtaken: bool = False  # whether another command wrote to the scope while the step ran

    def write(self) -> Snapshot:
        return self.branch.update(self._drafts)

    def _drafts(self, scope: Snapshot) -> list[Draft]:
        step = self.step
        last_run = self.last_run
        if scope.tip != self.made_from.tip:
            self.was_overtaken = True
            last_run = staleness.last_runs(scope).get(step.name)
            if not staleness.is_due(step, scope, last_run):
                return []
            if staleness.inputs_differ(step, scope, self.made_from):
                raise ForgeError(f"{scope.name} changed while {step.name} ran", f"Run: git forge continue {scope.name}")
        edits = self._surviving_edits(scope, last_run)
        if not edits:
            return [self.output]
        return [self.output, Draft(f"edit: keep the changes to {', '.join(edits)}", edits, by_hand(step))]

    def _surviving_edits(self, scope: Snapshot, last_run: Snapshot | None) -> dict[str, str]:
        """The files that differ from the new output once a person's edits are merged into it."""
        new = {path: str(content) for path, content in self.output.files.items() if path not in self.step.inputs}
        merged = dict(new)
        if all(scope.entry(path) == (last_run and last_run.entry(path)) for path in new):
            return {}
        for path in sorted(new, key=lambda path: path == names.GOAL):  # the goal follows the other two
            edited = scope.text(path)
            old = (last_run.text(path) or "") if last_run else ""
            sides = [old, old if edited is None else edited, new[path]]
            if path == names.GOAL and names.CONTRACT in merged:
                sides = [_following(side, merged) for side in sides]
            merged[path] = self._merge(path, *sides)
        return {path: text for path, text in merged.items() if text != new[path]}

    def _merge(self, path: str, old: str, edited: str, new: str) -> str:
        if edited == old:
            return new
        merged = self.branch.objects.merge(old, edited, new)
        if merged is None and path in self.step.data:
            merged = trio_merging.merge(path, old, edited, new)
        elif merged is None:
            merged = self.step.merge(old, edited, new)
        if merged is not None:
            return merged
        if self.conflict is None:
            raise Refusal(
                f"{path} was edited where {self.step.name} now has something new to say\n"
                f"{_diff(old, edited, 'the edit')}\n{_diff(old, new, self.step.name)}",
                f"Keep the edit: git forge continue {self.made_from.name} --keep\n"
                f"Or drop it: git forge continue {self.made_from.name} --regenerate",
            )
        return edited if self.conflict == Conflict.KEEP else new


def _following(goal: str, files: dict[str, str]) -> str:
    contract = Source(names.CONTRACT, files[names.CONTRACT])
    return brief.in_step(Trio(goal, contract, Source(names.PLAN, files[names.PLAN]))).goal


def _diff(old: str, new: str, whose: str) -> str:
    lines = difflib.unified_diff(old.split("\n"), new.split("\n"), "as it was", whose, lineterm="", n=1)
    return "\n".join(list(lines)[:MOST_DIFF_LINES])
