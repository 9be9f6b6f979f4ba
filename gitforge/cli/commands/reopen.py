"""`git forge reopen`"""

from gitforge.cli.options import Json, Scope, scoped
from gitforge.store import closing


def command(scope: Scope = None, as_json: Json = False) -> int:
    """Give a closed scope its branch again."""
    store, terminal, snapshot = scoped(scope, as_json)
    closing.reopen(store, snapshot)
    terminal.say(f"{snapshot.name} is open")
    return terminal.finish({"scope": snapshot.name, "closed": False}, f"git forge status {snapshot.name}")
