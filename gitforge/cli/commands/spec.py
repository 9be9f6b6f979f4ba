"""`git forge spec`"""

import os
from typing import Annotated

from typer import Argument, Option

from gitforge.cli.options import Json, opened
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.files import write_file
from gitforge.specification.promises import State
from gitforge.specification.spec import TONES, Spec, spec
from gitforge.text import count, one_line

Place = Annotated[str, Argument(metavar="[PATH]", help="Only what concerns this file or folder.")]
Check = Annotated[bool, Option("--check", help="Run their tests on the files as they are.")]
Markdown = Annotated[bool, Option("--markdown", help="Print it as Markdown.")]
Html = Annotated[str | None, Option(metavar="FILE", help="Also write it as a page.")]
Approve = Annotated[bool, Option("--yes", "-y", help="Also run the plans' commands that this clone has not approved.")]

MOST_TESTS = 3


def command(
    path: Place = "",
    check: Check = False,
    markdown: Markdown = False,
    html: Html = None,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """List the merged requirements, with the tests that showed them."""
    if markdown and as_json:
        raise ForgeError("--markdown and --json both print the result", "Give one of them.")
    store, terminal = opened(as_json)
    result = spec(store, path, check, yes, terminal.passing_progress)
    terminal.end_progress()
    if html:
        write_file(os.path.abspath(html), result.render("spec.html"))
    if markdown:
        terminal.say(result.render("spec.md").rstrip())
    elif not as_json:
        _show(terminal, result)
    return terminal.finish(result.data(), passed=result.passed)


def _show(terminal: Terminal, result: Spec) -> None:
    if not result.requirements and not result.superseded:
        where = f" for {result.path}" if result.path else ""
        terminal.say(f"No merged scope is here{where}. Others' come with: git forge sync")
        return
    for promises in result.by_scope:
        terminal.say(f"{promises[0].scope}   {promises[0].commit[:8]}", "bold")
        for promise in promises:
            terminal.row(promise.id, one_line(promise.text))
            terminal.field("", (test.id for test in promise.tests), "dim", MOST_TESTS)
            if promise.state and promise.state is not State.HOLDS:
                terminal.row("", f"{promise.state}: {promise.reason}", TONES[promise.state])
        if not promises[0].is_proven:
            terminal.row("", "no verdict on it has passed in this repository", "wait")
    superseded = f" ({count(len(result.superseded), 'other')} superseded)" if result.superseded else ""
    terminal.say(f"\n{result.totals}{superseded}", "good" if result.passed else "bad")
