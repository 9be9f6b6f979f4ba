"""Commands that connect a repository to its remotes, its hooks and its agents."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gitforge.cli.options import Json, opened
from gitforge.errors import ForgeError
from gitforge.install import home, hooks, skill
from gitforge.text import some


def sync(
    remote: Annotated[str | None, Argument(help="By default the one that git push would use.")] = None,
    scope: Annotated[
        str | None, Option(metavar="SCOPE", help="Only this scope, even if it is an unsealed draft.")
    ] = None,
    keep: Annotated[Literal["ours", "theirs"] | None, Option(help="Whose edits win where they are rivals.")] = None,
    fetch_only: Annotated[bool, Option("--fetch-only", help="Push nothing.")] = False,
    as_json: Json = False,
) -> int:
    """Fetch, merge and push scopes."""
    from gitforge.store import sync as syncing

    store, terminal = opened(as_json)
    result = syncing.sync(store, remote, scope, keep, push=not fetch_only)
    terminal.field("Received", [some(result.received, 10)] * bool(result.received))
    terminal.field(
        "Renamed",
        (f"{old} is now {new}: {result.remote} has another of that name" for old, new in result.renamed.items()),
        "wait",
    )
    terminal.field("Sent", [some(result.sent, 10)] * bool(result.sent))
    kept = (f"{name} is a draft; to send it: git forge sync --scope {name}" for name in result.drafts)
    terminal.field("Kept", kept, most=5)
    for name, problem in result.problems.items():
        terminal.note(f"git forge: {name}: {problem}", None)
    if not result.problems:
        terminal.say(f"Fetched from {result.remote}" if fetch_only else f"In step with {result.remote}", "good")
    return terminal.finish(result, None if result.problems else "git forge list", passed=not result.problems)


def install(
    agent: Annotated[
        bool, Option("--agent", help="Also write a skill for coding agents, and Claude Code's pre-edit hook.")
    ] = False,
    as_json: Json = False,
) -> int:
    """Install the hooks, the manual page and completion. In a bare repository: pre-receive."""
    store, terminal = opened(as_json)
    top = store.git.layout.top
    if agent and top is None:
        raise ForgeError("a bare repository has no place for a skill", "Run this in a work tree.")
    written = skill.install(Path(top)) if agent and top else []
    where = hooks.install(store.git)
    terminal.say(f"Hooks installed in {where}", "good")
    if top:
        home.install()
        terminal.say(f"Manual page and completion installed in {home.data_home()}")
        terminal.say(f"For zsh, add before compinit: fpath+=({home.data_home()}/zsh/site-functions)", "dim")
    terminal.field("Wrote", written)
    return terminal.finish(
        {"hooks": where, "files": written}, 'git forge "<prompt>"' if top else "git config forge.protect main"
    )


def uninstall(
    agent: Annotated[bool, Option("--agent", help="Also remove the skill and the pre-edit hook.")] = False,
    as_json: Json = False,
) -> int:
    """Remove what install added, and restore the hooks that it displaced. Scopes stay."""
    store, terminal = opened(as_json)
    if top := store.git.layout.top:
        home.uninstall()
        if agent:
            skill.uninstall(Path(top))
    hooks.uninstall(store.git)
    terminal.say("Uninstalled")
    return terminal.finish({"hooks": None})


def mcp() -> int:
    """Serve coding agents over MCP, on stdio."""
    try:
        from gitforge.mcp import server
    except ImportError:
        raise ForgeError(
            "the MCP server needs the extra `mcp`", "Reinstall with it: uv tool install '.[mcp]'"
        ) from None
    server.run("stdio")
    return 0
