"""`git forge continue`"""

from typing import Annotated

from typer import Option

from gitforge.cli import drafting
from gitforge.cli.options import (
    Agent,
    Json,
    Model,
    NoInput,
    Offline,
    Scope,
    Until,
    scoped,
)
from gitforge.drafting.step_commits import Conflict
from gitforge.errors import ForgeError

Keep = Annotated[bool, Option("--keep", help="Where an edit conflicts with a step's new output, keep the edit.")]
Regenerate = Annotated[bool, Option("--regenerate", help="Where they conflict, take the step's new output.")]


def command(
    scope: Scope = None,
    until: Until = None,
    keep: Keep = False,
    regenerate: Regenerate = False,
    no_input: NoInput = False,
    offline: Offline = False,
    model: Model = None,
    agent: Agent = None,
    as_json: Json = False,
) -> int:
    """Run the steps that are missing or stale."""
    conflict = _on_conflict(keep, regenerate)
    store, terminal, snapshot = scoped(scope, as_json, no_input)
    pipeline = drafting.pipeline_for(store, terminal, model, agent, offline)
    return drafting.present(pipeline, terminal, pipeline.resume(snapshot, until=until, conflict=conflict))


def _on_conflict(keep: bool, regenerate: bool) -> Conflict | None:
    if keep and regenerate:
        raise ForgeError("--keep and --regenerate exclude each other", "Give one of them.")
    if keep:
        return Conflict.KEEP
    return Conflict.REGENERATE if regenerate else None
