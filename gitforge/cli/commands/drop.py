"""`git forge drop`"""

from gitforge.cli.options import Json, Remote, Scope, scoped
from gitforge.store.binding import Bindings
from gitforge.store.dropping import drop
from gitforge.store.work import require_work
from gitforge.text import path_on_one_line


def command(scope: Scope = None, remote: Remote = None, as_json: Json = False) -> int:
    """Take strays that added a file or touched a denied path out of the unpushed commits. Your files stay."""
    store, terminal, snapshot = scoped(scope, as_json)
    dropped = drop(require_work(Bindings(store), snapshot), remote)
    terminal.field("Dropped", map(path_on_one_line, dropped.paths), most=20)
    terminal.field("Was", (f"{branch} at {tip[:12]}" for branch, tip in dropped.old_tips.items()))
    if not dropped.paths:
        terminal.say(f"No unpushed commit of {snapshot.name} has such a stray")
    return terminal.finish(dropped, f"git forge status {snapshot.name}")
