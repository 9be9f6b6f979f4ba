"""`git forge close`"""

from typing import Annotated

from typer import Option

from gitforge.cli.options import Json, Scope, opened
from gitforge.errors import ForgeError
from gitforge.store import closing
from gitforge.store.binding import Bindings
from gitforge.text import some

Merged = Annotated[bool, Option("--merged", help="Every scope whose work has reached the trunk.")]


def command(scope: Scope = None, merged: Merged = False, as_json: Json = False) -> int:
    """Fold a scope into the archive, and remove its branches. Nothing is lost."""
    store, terminal = opened(as_json)
    if merged and scope:
        raise ForgeError("--merged takes no scope", "Give one or the other.")
    scopes = closing.merged_scopes(store) if merged else [Bindings(store).scope(scope)]
    closed = closing.close(store, scopes)
    terminal.say(f"Closed {some(closed.scopes, 10)}" if scopes else "No open scope is merged, as far as was fetched.")
    terminal.row("Removed", some(closed.removed, 10))
    terminal.field("Kept", (f"{branch} {why}" for branch, why in closed.kept.items()), "wait", most=10)
    result = closed._asdict() | {"closed": bool(scopes)}
    if not merged:
        result["scope"] = scopes[0].name
    return terminal.finish(result, "git forge sync" if store.git.remotes and scopes else None)
