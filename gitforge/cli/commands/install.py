"""`git forge install`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from gitforge.cli.options import (
    Json,
    opened,
)
from gitforge.errors import ForgeError
from gitforge.install import agents, home, hooks

ForAgents = Annotated[bool, Option("--agent", help="Also write the coding agents' skill, guard and stop hook.")]


def command(agent: ForAgents = False, as_json: Json = False) -> int:
    """Install the hooks, the manual page and completion. In a bare repository: pre-receive."""
    store, terminal = opened(as_json)
    top = store.git.layout.top
    written = []
    if agent:
        if top is None:
            raise ForgeError("a bare repository has no place for a skill", "Run this in a work tree.")
        written = agents.install(Path(top))
    where = hooks.install(store.git)
    terminal.say(f"Hooks installed in {where}", "good")
    result = {"hooks": where, "files": written}
    if top is None:
        return terminal.finish(result, "git config forge.protect main")
    home.install()
    terminal.say(f"Manual page and completion installed in {home.data_home()}")
    terminal.say(f"For zsh, add before compinit: fpath+=({home.data_home()}/zsh/site-functions)", "dim")
    terminal.field("Wrote", written)
    if agent:
        terminal.say("Commit these on the trunk: in a scope's work they would be strays.", "dim")
        terminal.say("Restart your agent, and trust the hooks if it asks.", "dim")
    return terminal.finish(result, 'git forge "<prompt>"')
