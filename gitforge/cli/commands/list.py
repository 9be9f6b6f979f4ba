"""`git forge list`"""

from typing import Annotated

from typer import Option

from gitforge.cli.options import (
    Json,
    opened,
)
from gitforge.store.list_cache import Row
from gitforge.store.listing import listing, with_the_archive
from gitforge.text import harmless, one_line

All = Annotated[bool, Option("--all", help="Closed scopes too.")]


def command(everything: All = False, as_json: Json = False) -> int:
    """List the open scopes and their stages."""
    store, terminal = opened(as_json)
    rows = with_the_archive(store) if everything else [row for row in listing(store) if not row.closed]
    if as_json:
        return terminal.finish({"scopes": rows})
    if not rows:
        terminal.say("No open scopes.")
        return terminal.finish({}, 'git forge "<prompt>"')
    width = max(len(row.scope) for row in rows)
    lines = (f"{row.scope:{width}}  {_state(row):9}  {one_line(row.problem or row.title)}\n" for row in rows)
    terminal.page(harmless("".join(lines)))
    has_merged = any(row.is_merged and not row.closed for row in rows)
    terminal.note(f"\nNext: git forge {'close --merged' if has_merged else 'status SCOPE'}")
    return 0


def _state(row: Row) -> str:
    if row.problem:
        return "broken"
    return "closed" if row.closed else row.stage
