"""Commits a step's new output, and keeps what a person had changed in the old one."""

from dataclasses import dataclass
from enum import StrEnum

from gitforge.drafting import staleness
from gitforge.errors import ForgeError, Refusal
from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, STEP_TRAILER
from gitforge.steps.step import Step
from gitforge.store.branch import Branch, Draft
from gitforge.store.snapshot import Snapshot


class Conflict(StrEnum):
    """What to do where a person's edit and a step's new output cannot be merged."""

    KEEP = "keep"
    REGENERATE = "regenerate"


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
        trailers = {STEP_TRAILER: step.name, AUTHOR_TRAILER: BY_HAND}
        return [self.output, Draft(f"edit: keep the changes to {', '.join(edits)}", edits, trailers)]

    def _surviving_edits(self, scope: Snapshot, last_run: Snapshot | None) -> dict[str, str]:
        """The files that differ from the new output once a person's edits are merged into it."""
        edits = {}
        for path, content in self.output.files.items():
            edited = scope.text(path)
            old = (last_run.text(path) or "") if last_run else ""
            if edited is None or edited == old or path in self.step.inputs:
                continue
            merged = self._merge(path, old, edited, str(content))
            if merged != content:
                edits[path] = merged
        return edits

    def _merge(self, path: str, old: str, edited: str, new: str) -> str:
        merged = self.branch.objects.merge(old, edited, new)
        if merged is not None:
            return merged
        if self.conflict is None:
            raise Refusal(
                f"{path} was edited where {self.step.name} now has something new to say",
                f"Keep the edit: git forge continue {self.made_from.name} --keep\n"
                f"Or drop it: git forge continue {self.made_from.name} --regenerate",
            )
        return edited if self.conflict == Conflict.KEEP else new
