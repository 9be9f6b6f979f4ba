"""A checked edit of one of a scope's files."""

import contextlib
from collections.abc import Sequence

from gitforge import secrets
from gitforge.drafting import staleness
from gitforge.drafting.pipeline import check_output, context_for
from gitforge.drafting.step_commits import by_hand
from gitforge.errors import ForgeError
from gitforge.model import brief, contract, names, outline
from gitforge.model.paths import stem_of
from gitforge.model.seal import Source, Trio
from gitforge.steps import DEFAULT_STEPS
from gitforge.steps.step import Step
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, locate
from gitforge.survey import Survey
from gitforge.text import decode


def editable(scope: Snapshot, given: str) -> str:
    """The path that `given` means, if a person may edit that file."""
    path = locate(scope, given)
    if path in (names.HEADER, names.RUN, names.CLOSED) or "/" in path:
        raise ForgeError(f"{path} is not for editing", f"To change a sealed run: git forge amend {scope.name}")
    return path


def draft_path(scope: Snapshot, path: str) -> str:
    """Where an edit lies until it is committed."""
    return scope.git.local_path("edits", scope.name, path)


def edit(store: Store, scope: Snapshot, given: str, text: str, steps: Sequence[Step] = DEFAULT_STEPS) -> Snapshot:
    """Commits `text` as the file. What others wrote to it since `scope` was read is merged, not lost."""
    path = editable(scope, given)
    text = decode(text.encode(errors="surrogateescape"), path)
    step = next((step for step in steps if path == step.output or path in step.data), None)
    trailers = by_hand(step) if step else {names.AUTHOR_TRAILER: names.BY_HAND}
    branch = Branch(store, scope.name)

    def change(now: Snapshot) -> list[Draft]:
        current = now.text(path) or ""
        merged = branch.objects.merge(scope.text(path) or "", text, current)
        if merged is None:
            raise ForgeError(f"{path} was changed by another command during this edit", "Edit it again.")
        _check(now, path, merged, step)
        if merged == current:
            return []
        return [Draft(f"edit: {path}", {path: merged} | _goal_following(now, path, merged), trailers)]

    return branch.update(change)


def _goal_following(scope: Snapshot, path: str, text: str) -> dict[str, str]:
    """The goal, if an edit of the contract or the plan changes it."""
    stem = path.partition(".")[0]
    if stem not in (names.CONTRACT_STEM, names.PLAN_STEM, stem_of(names.GOAL)) or path == names.OUTLINE:
        return {}
    trio = scope.trio()
    if path == names.GOAL:
        _refuse_disagreeing(scope, trio._replace(goal=text))
        return {}
    source = Source(path, text)
    edited = trio._replace(contract=source) if stem == names.CONTRACT_STEM else trio._replace(plan=source)
    with contextlib.suppress(ForgeError):  # the other of the two has yet to be mended
        return {names.GOAL: brief.in_step(edited).goal}
    return {}


def _refuse_disagreeing(scope: Snapshot, trio: Trio) -> None:
    if brief.in_step(trio).goal != trio.goal:
        sources = "prd.md or issues.md" if staleness.has_steps(scope) else "the contract or the plan"
        raise ForgeError(
            f"{names.GOAL} would then disagree with the contract or the plan",
            f"Change its requirements, bounds and units in {sources}; it follows them.",
        )


def _check(scope: Snapshot, path: str, text: str, step: Step | None) -> None:
    secrets.refuse(path, text)
    if path == names.OUTLINE:
        outline.extract(text)
    elif path.startswith(f"{names.CONTRACT_STEM}."):
        contract.validate(contract.Contract, Source(path, text).data(), path)
    elif path.startswith(f"{names.PLAN_STEM}."):
        contract.validate(contract.Plan, Source(path, text).data(), path)
    elif step and staleness.has_steps(scope):
        check_output(step, text, context_for(step, scope, Survey(scope.git, scope.header.base)))
    elif not text.strip():
        raise ForgeError(f"{path}:1: the file is empty", "Write something in it.")
