"""Finds the command in the arguments, and runs it."""

import re

import typer

from gitforge.cli.application import COMMANDS, application
from gitforge.cli.terminal import print_json
from gitforge.errors import ForgeError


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
        return _invoke(with_command(arguments))
    except ForgeError as error:
        if "--json" in arguments:
            print_json({"error": error.message, "hint": error.hint})
        raise


def with_command(arguments: list[str]) -> list[str]:
    """A prompt needs no `new` before it, but one plain word is a mistyped command."""
    match arguments:
        case []:
            return ["--help"]
        case ["new" | "research" as command, prompt, *options] if _only_starts_like_an_option(prompt):
            return [command, *options, "--", prompt]
        case [prompt, *options] if _only_starts_like_an_option(prompt):
            return ["new", *options, "--", prompt]
        case [command, *_] if command in COMMANDS:
            return arguments
        case ["-h" | "--help" | "help", command, *_] if command in COMMANDS:
            return [command, "--help"]
        case ["-h" | "--help" | "help", *_]:
            return ["--help"]
        case [word, *_] if re.fullmatch(r"[A-Za-z][A-Za-z-]*", word):
            raise _no_such_command(word)
    return ["new", *arguments]


def _only_starts_like_an_option(argument: str) -> bool:
    """As the prompt "--verbose is ignored" does."""
    return re.match(r"-[\w-]* ", argument) is not None


def _no_such_command(word: str) -> ForgeError:
    import difflib

    hint = 'A prompt goes in quotes: git forge "Fix the typo in the README"'
    if similar := difflib.get_close_matches(word.lower(), COMMANDS, 1):
        hint = f"Did you mean: git forge {similar[0]}"
    return ForgeError(f"{word!r} is not a command", hint)


def _invoke(arguments: list[str]) -> int:
    name = arguments[0]
    command = typer.main.get_command(application(name if name in COMMANDS else None))
    try:
        # Not through `command.main`, which would turn Ctrl-C and a closed pipe into exits of its own.
        with command.make_context("git forge", list(arguments)) as context:
            return int(command.invoke(context) or 0)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        raise ForgeError(error.format_message(), f"See: git forge {name} -h") from None
