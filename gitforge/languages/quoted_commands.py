"""Which commands, quoted in a request or offered by an author, may be drafted as a proof.

A request is often pasted from a stranger's report, and a drafted proof is one "yes" away from running.
"""

import re
import shlex

from gitforge.languages.known import BUILD_TOOL, LANGUAGES, TASK_RUNNER, any_of
from gitforge.languages.language import Commands
from gitforge.model.proof_commands import PLACEHOLDERS


def _launcher(commands: Commands) -> str:
    return f"{any_of([commands.launchers])}(?: {any_of([commands.launcher_options])})?"


_COMMANDS = [language.commands for language in LANGUAGES]
_VARIABLE = any_of(["CI", *(commands.variables for commands in _COMMANDS)])
_LAUNCHER = any_of(map(_launcher, _COMMANDS))
_PROGRAM = any_of(
    [
        *(commands.tests for commands in _COMMANDS),
        *(commands.checks for commands in _COMMANDS),
        rf"{BUILD_TOOL} (?:test|check|verify|lint|build|vet|clippy)\S*",
        "cd",
    ]
)
_CHECKER = re.compile(rf"(?:{_VARIABLE}=\w[\w/]* )*(?:{_LAUNCHER} )?{_PROGRAM}(?: |$)")
_TAKES_TARGETS = re.compile(any_of([TASK_RUNNER, r"\./", *(commands.target_tools for commands in _COMMANDS)]))

# Options that only choose tests or shape the output. Others can run a program or empty a folder, as `go test -exec`
# and `pytest --basetemp` do.
_COMMON_OPTIONS = "-[qvxskmt]+|--|--(?:quiet|verbose|all|strict)"
_HARMLESS_OPTION = re.compile(any_of([_COMMON_OPTIONS, *(commands.options for commands in _COMMANDS)]))
_SHELL_SYNTAX = re.compile(r"[;&|<>`$\\\n]")
_TEST_NAME = re.compile(r"(?:\./)?[\w.][\w ./:,*\[\]-]*")


def _is_harmless_argument(word: str) -> bool:
    if word in PLACEHOLDERS or _HARMLESS_OPTION.fullmatch(word):
        return True
    return bool(_TEST_NAME.fullmatch(word)) and ".." not in word.split("/")


def _only_checks(command: str) -> bool:
    """A known test runner or linter, given nothing but tests of this repository."""
    program = _CHECKER.match(command)
    if program is None or _SHELL_SYNTAX.search(command):
        return False
    try:
        arguments = shlex.split(command[program.end() :])
    except ValueError:
        return False
    # To a build tool, a bare word is one more target: `make test deploy`.
    if _TAKES_TARGETS.match(command) and any(not word.startswith("-") for word in arguments):
        return False
    return all(map(_is_harmless_argument, arguments))


def may_draft(command: str, maybe_pasted: bool) -> bool:
    """Known checks may be chained. Any other command must stand alone, in words that are surely the user's own."""
    if all(_only_checks(part.strip()) for part in command.split("&&")):
        return True
    alone = re.sub(r"^cd [\w/-]+ && ", "", command)
    return not maybe_pasted and not _SHELL_SYNTAX.search(alone)
