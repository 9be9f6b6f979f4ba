"""`git forge why`"""

from typing import Annotated

from typer import Argument

from gitforge.cli.options import Json, opened
from gitforge.specification.why import why
from gitforge.text import one_line, some

Line = Annotated[str, Argument(metavar="FILE:LINE", help="A line of the work tree.")]


def command(line: Line, as_json: Json = False) -> int:
    """Go from a line to the scope that wrote it, its requirement and its test."""
    store, terminal = opened(as_json)
    answer = why(store, line)
    terminal.say(f"{answer.scope}   {answer.commit[:8]}\n", "bold")
    terminal.row("Goal", answer.title)
    for reason in answer.requirements:
        terminal.row(reason.id, one_line(reason.text))
        terminal.field("Shown", reason.tests, most=3)
        terminal.row("Note", reason.superseded_by and f"{reason.superseded_by} has superseded it", "wait")
    terminal.row("Pinned", answer.pinned_by and f"{answer.pinned_by} failed when this line was broken")
    if answer.changed_since:
        terminal.row("Note", f"changed since, with no scope: {some(oid[:8] for oid in answer.changed_since)}", "wait")
    return terminal.finish(answer, f"git forge show {answer.scope}")
