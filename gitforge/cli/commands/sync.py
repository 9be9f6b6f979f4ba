"""`git forge sync`"""

from typing import Annotated

from typer import Argument, Option

from gitforge.cli.options import (
    Json,
    opened,
)
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.store import forks
from gitforge.store.merging import Side
from gitforge.store.sync import Synced, sync
from gitforge.text import some

Remote = Annotated[str | None, Argument(help="By default the one that git push would use.")]
Only = Annotated[str | None, Option(metavar="SCOPE", help="Only this scope, even if it is an unsealed draft.")]
Keep = Annotated[Side | None, Option(help="Whose edits win where they are rivals.")]
FetchOnly = Annotated[bool, Option("--fetch-only", help="Push nothing.")]
Fork = Annotated[
    str | None,
    Option(metavar="URL", help="Only take a stranger's scopes, without their evidence: those of HEAD's commits."),
]


def command(
    remote: Remote = None,
    scope: Only = None,
    keep: Keep = None,
    fetch_only: FetchOnly = False,
    fork: Fork = None,
    as_json: Json = False,
) -> int:
    """Fetch, merge and push scopes."""
    store, terminal = opened(as_json)
    if fork and (remote or keep):
        raise ForgeError("--fork takes no remote and no --keep", "Give one or the other.")
    if fork:
        return _finish_taking(terminal, forks.take(store, fork, scope))
    synced = sync(store, remote, scope, keep, push=not fetch_only)
    _show(terminal, synced)
    if synced.problems:
        return terminal.finish(synced, passed=False)
    terminal.say(f"Fetched from {synced.remote}" if fetch_only else f"In step with {synced.remote}", "good")
    return terminal.finish(synced, "git forge list")


def _show(terminal: Terminal, synced: Synced) -> None:
    renamed = (f"{old} is now {new}: {synced.remote} has another of that name" for old, new in synced.renamed.items())
    kept = (f"{name} is a draft; to send it: git forge sync --scope {name}" for name in synced.drafts)
    terminal.row("Received", some(synced.received, 10))
    terminal.field("Renamed", renamed, "wait")
    terminal.row("Sent", some(synced.sent, 10))
    terminal.row("Removed", some(synced.removed, 10))
    terminal.field("Kept", kept, most=5)
    _show_problems(terminal, synced.problems)


def _finish_taking(terminal: Terminal, taken: forks.Taken) -> int:
    terminal.say(f"Received {some(taken.received, 10)}" if taken.received else "The fork has no new scope for HEAD")
    terminal.field("Kept", (f"{name} as it is sealed here, not as the fork has it" for name in taken.ours), "wait")
    _show_problems(terminal, taken.problems)
    following = f"git forge validate {taken.received[0]} --rev HEAD" if taken.received else None
    return terminal.finish(taken, following, passed=not taken.problems)


def _show_problems(terminal: Terminal, problems: dict[str, str]) -> None:
    for name, problem in problems.items():
        terminal.note(f"git forge: {name}: {problem}", None)
