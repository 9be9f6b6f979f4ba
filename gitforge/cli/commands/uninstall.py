"""`git forge uninstall`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from gitforge.cli.options import (
    Json,
    opened,
)
from gitforge.install import home, hooks, skill

ForAgents = Annotated[bool, Option("--agent", help="Also remove the skill and the pre-edit hook.")]


def command(agent: ForAgents = False, as_json: Json = False) -> int:
    """Remove what install added, and restore the hooks that it displaced. Scopes stay."""
    store, terminal = opened(as_json)
    if top := store.git.layout.top:
        home.uninstall()
        if agent:
            skill.uninstall(Path(top))
    hooks.uninstall(store.git)
    terminal.say("Uninstalled")
    return terminal.finish({"hooks": None})
