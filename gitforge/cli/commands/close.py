"""`git forge close`"""

from gitforge.cli.options import Json, Scope, scoped
from gitforge.scope import close


def command(scope: Scope = None, as_json: Json = False) -> int:
    """Hide a finished scope. Its prompt, given again, reopens it."""
    store, terminal, snapshot = scoped(scope, as_json)
    close(store, snapshot)
    terminal.say(f"Closed {snapshot.name}")
    return terminal.finish({"scope": snapshot.name, "closed": True}, "git forge sync" if store.git.remotes else None)
