"""`git forge verify`"""

from typing import Annotated

from typer import Option

from gitforge.cli.options import (
    Json,
    Scope,
    opened,
)
from gitforge.store.binding import Bindings
from gitforge.store.verify import verify
from gitforge.text import count

All = Annotated[bool, Option("--all", help="Every scope, local, remote-tracking or archived.")]


def command(scope: Scope = None, everything: All = False, as_json: Json = False) -> int:
    """Recompute seals."""
    store, terminal = opened(as_json)
    rows = verify(store, None if everything else [Bindings(store).scope(scope)])
    broken = [row for row in rows if row.problem]
    for row in broken:
        terminal.say(f"{row.scope}: {row.problem}", "bad")
    runs = [run for row in rows for run in row.runs]
    summary = f"{count(len(runs), 'seal')} confirmed"
    if runs and not everything:
        summary += f": {' '.join(runs)}"
    terminal.say(summary, "good" if runs else None)
    result = {"passed": not broken, "scopes": rows}
    if broken:
        return terminal.finish(result, passed=False)
    return terminal.finish(result, "git forge list" if everything else f"git forge status {rows[0].scope}")
