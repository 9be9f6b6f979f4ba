"""Builds the typer application from the modules in `commands/`."""

import importlib
import keyword

import typer

COMMANDS = (
    *("new", "next", "continue", "edit", "research", "import", "adopt"),
    *("audit", "list", "status", "show", "verify", "check", "spec", "why"),
    *("run", "ask", "amend", "start", "drop", "close", "reopen"),
    *("council", "prove", "validate", "link", "publish", "report"),
    *("sync", "install", "uninstall", "mcp"),
)


def application(only: str | None = None) -> typer.Typer:
    """Each command is the function `command` of its module, whose name ends in `_` where Python owns the word."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help='Turn a sentence into a scope that git enforces: git forge "<prompt>"')(lambda: None)
    wanted = (only,) if only else COMMANDS
    for name in wanted:
        module = f"{name}_" if keyword.iskeyword(name) else name
        app.command(name)(importlib.import_module(f"gitforge.cli.commands.{module}").command)
    return app
