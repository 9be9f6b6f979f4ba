"""Leads an agent through the steps of a draft: one at a time, in order, and each answer checked."""

from collections.abc import Iterator
from typing import NamedTuple

from gitforge.drafting import editing, staleness
from gitforge.drafting.pipeline import Pipeline, context_for
from gitforge.errors import ForgeError
from gitforge.files import data_text
from gitforge.model import brief, names
from gitforge.steps import DEFAULT_STEPS, research, review
from gitforge.steps.step import Step
from gitforge.store import history
from gitforge.store.branch import Branch, Draft
from gitforge.store.snapshot import Snapshot
from gitforge.survey import Survey

MOST_OTHER_FILES = 8


class Task(NamedTuple):
    scope: str
    step: str
    position: int  # from 1
    file: str
    instructions: str  # what to find out, and the file's syntax
    facts: list[str]
    draft: str


def due(scope: Snapshot) -> Step | None:
    """The first that nobody has answered. None once the scope is sealed."""
    if scope.run or not staleness.has_steps(scope):
        return None
    commits = history.commits(scope.git, f"--grep=^{names.SETTLED_TRAILER}: ", scope.tip)
    settled = {commit.trailer(names.SETTLED_TRAILER) for commit in commits}
    return next((step for step in DEFAULT_STEPS if step.name not in settled), None)


def task(scope: Snapshot, step: Step) -> Task:
    return Task(
        scope=scope.name,
        step=step.name,
        position=DEFAULT_STEPS.index(step) + 1,
        file=step.output,
        instructions=data_text(f"guides/{step.name}.md").strip(),
        facts=list(_facts(scope, step)),
        draft=scope.text(step.output) or "",
    )


def _facts(scope: Snapshot, step: Step) -> Iterator[str]:
    if step is DEFAULT_STEPS[0]:
        yield f"The request: {scope.header.prompt}"
        step = research.STEP  # its questions are better for a look at the code
    if step is research.STEP:
        ranking = research.ranking(context_for(step, scope, Survey(scope.git, scope.header.base)))
        for lead in [*ranking.files[:MOST_OTHER_FILES], *ranking.tests[:2]]:
            yield f"`{lead.place.location}` {lead.reason}"
    elif contract := scope.data(names.CONTRACT):
        yield f"The bounds so far: {brief.bounds_sentence(contract['bounds'])}"
    if step is review.STEP:
        yield f"Read the whole: git forge show {scope.name} {names.GOAL}"


def advance(pipeline: Pipeline, scope: Snapshot, step_name: str | None, text: str | None) -> Snapshot:
    """Brings the draft up to date, and takes the answer to a step if there is one."""
    if text is not None and not step_name:
        raise ForgeError("an answer needs the step that it is for", "Name it, as in: --done grill")
    if not scope.run:
        scope = pipeline.resume(scope)
    return _answered(pipeline, scope, step_name, text) if step_name else scope


def _answered(pipeline: Pipeline, scope: Snapshot, step_name: str, text: str | None) -> Snapshot:
    """With no text, the draft stands. The later steps are drafted again from it."""
    step = due(scope)
    if step is None:
        raise ForgeError(f"no step of {scope.name} is due", f"To change one: git forge edit {scope.name} FILE")
    if step.name != step_name:
        hint = f"See it: git forge next {scope.name}\nTo change an earlier one: git forge edit {scope.name} FILE"
        raise ForgeError(f"the step that is due is {step.name}, and not {step_name}", hint)
    if text is not None:
        scope = editing.edit(pipeline.store, scope, step.output, text)
    scope = pipeline.resume(scope)
    settling = Draft(f"settle: {step.name}", {}, {names.SETTLED_TRAILER: step.name})
    return Branch(pipeline.store, scope.name).update(lambda _: [settling])
