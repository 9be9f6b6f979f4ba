"""The command line: typer commands and all terminal output. A command loads only the code that it uses."""

import importlib
import re

import typer

from gitforge.cli.terminal import print_json
from gitforge.errors import ForgeError

# Each command is the function of its name in one of these modules, with `_` added where Python owns the word.
COMMANDS = {
    "planning": ("new", "continue", "edit", "research", "import"),
    "looking": ("list", "status", "show", "verify", "check"),
    "sealing": ("run", "amend", "start", "drop", "close"),
    "proving": ("council", "prove", "validate", "publish", "report"),
    "setup": ("sync", "install", "uninstall", "mcp"),
}
NAMES = [name for names in COMMANDS.values() for name in names]


def application(only: str | None = None) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help='Turn a sentence into a scope that git enforces: git forge "<prompt>"')(lambda: None)
    for module, names in COMMANDS.items():
        for name in (name for name in names if only in (None, name)):
            functions = vars(importlib.import_module(f"gitforge.cli.{module}"))
            app.command(name)(functions.get(name) or functions[f"{name}_"])
    return app


def _with_command(arguments: list[str]) -> list[str]:
    """A prompt needs no `new` before it, but one plain word is a mistyped command."""
    # "--verbose is ignored" is a prompt, and no option.
    at = int(arguments[:1] in (["new"], ["research"]))
    if arguments[at:] and re.match(r"-[\w-]* ", arguments[at]):
        return [*(arguments[:at] or ["new"]), *arguments[at + 1 :], "--", arguments[at]]
    first = arguments[0] if arguments else "--help"
    if first in NAMES:
        return arguments
    if first in ("-h", "--help", "help"):
        return [*(word for word in arguments[1:2] if word in NAMES), "--help"]
    if re.fullmatch(r"[A-Za-z][A-Za-z-]*", first):
        import difflib

        close = difflib.get_close_matches(first.lower(), NAMES, 1)
        quoting = 'A prompt goes in quotes: git forge "Fix the typo in the README"'
        raise ForgeError(f"{first!r} is not a command", f"Did you mean: git forge {close[0]}" if close else quoting)
    return ["new", *arguments]


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["complete"]:
        from gitforge.cli import completion

        print("\n".join(completion.candidates(arguments[1:])))
        return 0
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(f"git-forge {version('git-forge')}")
        return 0
    try:
        arguments = _with_command(arguments)
        return _invoke(arguments)
    except ForgeError as error:
        if "--json" in arguments:
            print_json({"error": error.message, "hint": error.hint})
        raise


def _invoke(arguments: list[str]) -> int:
    command = typer.main.get_command(application(arguments[0] if arguments[0] in NAMES else None))
    try:
        # Not through `command.main`, which would turn Ctrl-C and a closed pipe into exits of its own.
        with command.make_context("git forge", list(arguments)) as context:
            return int(command.invoke(context) or 0)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        raise ForgeError(error.format_message(), f"See: git forge {arguments[0]} -h") from None
