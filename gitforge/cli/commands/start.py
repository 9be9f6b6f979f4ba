"""`git forge start`"""

from typing import Annotated

from typer import Option

from gitforge.cli import starting
from gitforge.cli.options import (
    Json,
    Scope,
    scoped,
)

Here = Annotated[bool, Option("--here", help="Bind the current branch.")]
Worktree = Annotated[str | None, Option(metavar="DIR", help="Work in a new linked worktree.")]


def command(scope: Scope = None, here: Here = False, worktree: Worktree = None, as_json: Json = False) -> int:
    """Create and bind work/<scope>, and install the hooks."""
    store, terminal, snapshot = scoped(scope, as_json)
    return starting.start(store, terminal, snapshot, here, worktree)
