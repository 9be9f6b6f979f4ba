"""`git forge ask`"""

from typing import Annotated

from typer import Argument, Option

from gitforge.cli.options import Json, scoped
from gitforge.gates import asking

Why = Annotated[str, Argument(help="What you need, or why you are stuck.")]
Allow = Annotated[list[str] | None, Option(metavar="PATTERN", help="Ask for these paths. May be repeated.")]
Of = Annotated[str | None, Option(metavar="SCOPE", help="By default the current branch's scope.")]
Close = Annotated[bool, Option("--close", help="Close the open asks, and amend nothing.")]


def command(why: Why = "", allow: Allow = None, scope: Of = None, close: Close = False, as_json: Json = False) -> int:
    """Ask a person for wider bounds, or say that you are stuck."""
    store, terminal, snapshot = scoped(scope, as_json)
    name = snapshot.name
    if close:
        asking.withdraw(store, snapshot)
        terminal.say("No ask is open")
        return terminal.finish({"scope": name}, f"git forge status {name}")
    asked = asking.ask(store, snapshot, why, allow or ())
    terminal.say("Asked. Nothing is allowed until a person agrees, so stop and tell them.")
    answer = f"git forge amend {name}" if asked.allow else f"git forge status {name}"
    return terminal.finish({"scope": name, **asked._asdict()}, f"a person runs: {answer}")
