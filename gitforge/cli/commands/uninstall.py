"""`git forge uninstall`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from gitforge.cli.options import (
    Json,
    opened,
)
from gitforge.install import agents, home, hooks

ForAgents = Annotated[bool, Option("--agent", help="Also remove the coding agents' skill, guard and stop hook.")]


def command(agent: ForAgents = False, as_json: Json = False) -> int:
    """Remove what install added, and restore the hooks that it displaced. Scopes stay."""
    store, terminal = opened(as_json)
    if top := store.git.layout.top:
        home.uninstall()
        if agent:
            agents.uninstall(Path(top))
    hooks.uninstall(store.git)
    terminal.say("Uninstalled")
    return terminal.finish({"hooks": None})
