"""`git forge status`"""

from gitforge.cli import fields
from gitforge.cli.options import Json, Scope, opened
from gitforge.cli.terminal import Terminal
from gitforge.store.binding import Bindings
from gitforge.store.work import Touched
from gitforge.text import path_on_one_line
from gitforge.views.status import status


def command(scope: Scope = None, as_json: Json = False) -> int:
    """Show a scope's stage, and what blocks the next."""
    store, terminal = opened(as_json)
    snapshot = Bindings(store).scope_to_read(scope)
    result = status(store, snapshot)
    heading = f"{result.scope}   {result.stage}"
    if result.run:
        heading += f", {result.run}"
    if snapshot.closed:
        heading += ", closed"
    terminal.say(f"{heading}\n", "bold")
    terminal.field("Goal", [result.title])
    terminal.row("Branch", result.branch)
    _show_files(terminal, result.files)
    fields.show_amendments(terminal, result.amendments)
    terminal.field(
        "Asked", (" ".join([each.why, *(f"[{path}]" for path in each.allow)]) for each in result.asks), "wait"
    )
    fields.show_overlaps(terminal, result.overlaps, most=5)
    terminal.field("Blocked", result.blockers, "wait")
    if result.branch:
        from gitforge.install import hooks  # only started work needs them

        if trouble := hooks.trouble(store.git):
            terminal.row("Hooks", f"{trouble}: git forge install", "bad")
    return terminal.finish(result, result.next)


def _show_files(terminal: Terminal, files: list[Touched]) -> None:
    inside = []
    strays = []
    for file in files:
        path = path_on_one_line(file.path)
        if file.objection:
            strays.append(f"{path}  {file.objection}")
        else:
            inside.append(f"{path}  +{file.added} -{file.deleted}")
    terminal.field("Files", inside, most=20)
    terminal.field("Strays", strays, "bad", most=20)
