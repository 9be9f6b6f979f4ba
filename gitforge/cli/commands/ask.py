"""`git forge ask`"""

from typing import Annotated

from typer import Argument, Option

from gitforge.cli.options import Json, opened
from gitforge.gates import asking
from gitforge.store.binding import Bindings

_ASKED = "Asked. Nothing is allowed until a person agrees, so stop and tell them."

Why = Annotated[str, Argument(help="What you need, or why you are stuck.")]
Allow = Annotated[list[str] | None, Option(metavar="PATTERN", help="Ask for these paths. May be repeated.")]
Of = Annotated[str | None, Option(metavar="SCOPE", help="By default the current branch's scope.")]
Close = Annotated[bool, Option("--close", help="Close the open asks, and amend nothing.")]


def command(why: Why = "", allow: Allow = None, scope: Of = None, close: Close = False, as_json: Json = False) -> int:
    """Ask a person for wider bounds, or say that you are stuck."""
    store, terminal = opened(as_json)
    if not close and asking.must_leave_note(store.git):
        noted = asking.leave_note(store.git, why, allow or ())
        terminal.say(_ASKED)
        return terminal.finish({"scope": scope, **noted._asdict()})
    snapshot = Bindings(store).scope(scope)
    name = snapshot.name
    if close:
        asking.withdraw(store, snapshot)
        terminal.say("No ask is open")
        return terminal.finish({"scope": name}, f"git forge status {name}")
    asked = asking.ask(store, snapshot, why, allow or ())
    terminal.say(_ASKED)
    answer = asked.next_command(name)
    return terminal.finish({"scope": name, **asked._asdict()}, f"a person runs: {answer}")
