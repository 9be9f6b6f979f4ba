"""A checked edit of one of a scope's files."""

from collections.abc import Sequence

from gitforge import secrets
from gitforge.drafting import staleness
from gitforge.drafting.pipeline import check_output, context_for
from gitforge.errors import ForgeError
from gitforge.model import contract, outline
from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, STEP_TRAILER
from gitforge.model.seal import Source
from gitforge.steps import DEFAULT_STEPS, Step
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, locate
from gitforge.survey import Survey
from gitforge.text import decode


def editable(scope: Snapshot, given: str) -> str:
    path = locate(scope, given)
    if path in ("scope.toml", "RUN", "CLOSED") or "/" in path:
        raise ForgeError(f"{path} is not for editing", f"To change a sealed run: git forge amend {scope.name}")
    return path


def draft_path(scope: Snapshot, path: str) -> str:
    """Where an edit lies until it is committed."""
    return scope.git.local_path("edits", scope.name, path)


def _check(scope: Snapshot, path: str, text: str, step: Step | None) -> None:
    secrets.refuse(path, text)
    source = Source(path, text)
    if path == outline.FILE:
        outline.extract(text)
    elif path.startswith("contract."):
        contract.validate(contract.Contract, source.data(), path)
    elif path.startswith("plan."):
        contract.validate(contract.Plan, source.data(), path)
    elif step and staleness.has_steps(scope):
        check_output(step, text, context_for(step, scope, Survey(scope.git, scope.header.base)))
    elif not text.strip():
        raise ForgeError(f"{path}:1: the file is empty", "Write something in it.")


def edit(store: Store, scope: Snapshot, given: str, text: str, steps: Sequence[Step] = DEFAULT_STEPS) -> Snapshot:
    """Commits `text` as the file. What others wrote to it since `scope` was read is merged, not lost."""
    path = editable(scope, given)
    text = decode(text.encode(errors="surrogateescape"), path)
    step = next((step for step in steps if path == step.output or path in step.data), None)
    branch = Branch(store, scope.name)

    def change(now: Snapshot) -> list[Draft]:
        current = now.text(path) or ""
        merged = branch.objects.merge(scope.text(path) or "", text, current)
        if merged is None:
            raise ForgeError(f"{path} was changed by another command during this edit", "Edit it again.")
        _check(now, path, merged, step)
        trailers = ({STEP_TRAILER: step.name} if step else {}) | {AUTHOR_TRAILER: BY_HAND}
        return [Draft(f"edit: {path}", {path: merged}, trailers)] if merged != current else []

    return branch.update(change)
