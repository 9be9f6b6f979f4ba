"""`git forge adopt`"""

from typing import Annotated

from typer import Option

from gitforge.cli import drafting
from gitforge.cli.options import Json, Name, NoInput, Prompt, opened
from gitforge.drafting import adopting

Base = Annotated[str | None, Option(metavar="REV", help="What the branch builds on. By default the trunk.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Seal it and bind this branch, without being asked.")]


def command(
    prompt: Prompt = None,
    name: Name = None,
    base: Base = None,
    yes: Yes = False,
    no_input: NoInput = False,
    as_json: Json = False,
) -> int:
    """Make a scope of this branch's commits. None is rewritten."""
    store, terminal = opened(as_json, no_input or yes)
    pipeline = drafting.pipeline_for(store, terminal, model=None, agent=None, offline=True)
    return drafting.present(pipeline, terminal, adopting.adopt(pipeline, prompt or "", name, base), yes)
