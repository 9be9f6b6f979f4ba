"""`git forge show`"""

from typing import Annotated

from typer import Argument

from gitforge.cli.options import (
    Json,
    Scope,
    opened,
)
from gitforge.errors import ForgeError
from gitforge.model import names
from gitforge.store.binding import Bindings
from gitforge.store.snapshot import locate

File = Annotated[str | None, Argument(help="By default GOAL.md.")]


def command(scope: Scope = None, file: File = None, as_json: Json = False) -> int:
    """Print a file of a scope."""
    store, terminal = opened(as_json)
    bindings = Bindings(store)
    try:
        snapshot = bindings.scope_to_read(scope)
    except ForgeError:
        if file or not _may_be_a_file(bindings, scope):
            raise
        snapshot = bindings.scope_to_read(None)
        file = scope
    default = names.GOAL if snapshot.entry(names.GOAL) else names.HEADER
    path = locate(snapshot, file or default)
    if as_json:
        return terminal.finish({"scope": snapshot.name, "file": path, "text": snapshot.text(path)})
    terminal.page(snapshot.text(path) or "")
    return 0


def _may_be_a_file(bindings: Bindings, only_argument: str | None) -> bool:
    if not only_argument:
        return False
    return "." in only_argument or bindings.current() is not None
