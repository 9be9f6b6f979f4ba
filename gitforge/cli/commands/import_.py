"""`git forge import`"""

from typing import Annotated

from typer import Argument

from gitforge.cli import drafting
from gitforge.cli.options import (
    Base,
    Json,
    Name,
    NoInput,
    opened,
)
from gitforge.drafting import importers

Spec = Annotated[str, Argument(help="A Spec Kit feature, an OpenSpec change, a Kiro spec or a Task Master tasks.json.")]


def command(path: Spec, name: Name = None, base: Base = None, no_input: NoInput = False, as_json: Json = False) -> int:
    """Adopt another tool's spec as a scope."""
    store, terminal = opened(as_json, no_input)
    pipeline = drafting.pipeline_for(store, terminal, model=None, agent=None, offline=True)
    return drafting.present(pipeline, terminal, importers.adopt(pipeline, path, name, base))
