"""`git forge report`"""

import os
from typing import Annotated

from typer import Option

from gitforge.cli import proving
from gitforge.cli.options import (
    Json,
    Rev,
    Scope,
    opened,
)
from gitforge.files import write_file
from gitforge.gates import write_up
from gitforge.gates.run import Run
from gitforge.store.binding import Bindings
from gitforge.store.work import find_work

Output = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Where to write it; - is stdout. By default inside .git.")
]


def command(scope: Scope = None, output: Output = None, rev: Rev = None, as_json: Json = False) -> int:
    """Write the run up as one HTML page."""
    store, terminal = opened(as_json)
    bindings = Bindings(store)
    snapshot = bindings.scope_to_read(scope)
    run = Run.of(store, snapshot)
    page = write_up.page(run, find_work(bindings, snapshot, rev))
    if output == "-":
        terminal.say(page.rstrip())
        return terminal.finish(proving.result_of(run, {"html": page}))
    path = os.path.abspath(output or store.git.local_path("reports", f"{snapshot.name}.html"))
    write_file(path, page)
    terminal.say(path)
    return terminal.finish(proving.result_of(run, {"path": path}))
